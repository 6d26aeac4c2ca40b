import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { OUTCOMES } from '../audit/event.js';
import { hostPattern, role } from '../policy/values.js';
import { UsageError } from '../wire/errors.js';

const MAX_TEXT = 100_000;
const MAX_DRAFT = 250_000;
/** Both of the above fit, at the three bytes that a character takes at most in UTF-8. */
const MAX_BODY_MIB = 2;

export const limitBody = bodyLimit({
  maxSize: MAX_BODY_MIB * 1024 * 1024,
  onError: (c) => c.json({ error: `the limit of a request is ${MAX_BODY_MIB} MiB` }, 413),
});

const upTo = (limit: number) => z.string().max(limit, `the limit is ${limit} characters`);
const name = upTo(1000).trim();
const number = z
  .string()
  .regex(/^\d{1,15}$/, 'expected a whole number')
  .transform(Number);

export const rangeSchema = z.strictObject({ from: number, to: number }).partial();

export const listSchema = rangeSchema
  .extend({
    user: name,
    host: name,
    hook: name,
    outcome: z.enum(OUTCOMES),
    before: name,
    after: name,
    limit: number,
  })
  .partial();

export const trialSchema = z.strictObject({
  text: upTo(MAX_TEXT),
  draft: upTo(MAX_DRAFT).optional(),
  stage: z.enum(['request', 'response']).optional(),
  role: role.optional(),
  host: name.pipe(hostPattern).optional(),
  model: name.optional(),
  user: name.optional(),
  groups: z.array(name).max(100).optional(),
});

export function parsed<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new UsageError([issue?.path.join('.'), issue?.message].filter(Boolean).join(': '));
}
