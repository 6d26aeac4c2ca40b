import { z } from 'zod';

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;
const EXPECTED = 'expected a duration with its unit, such as 500ms, 2s, 10m, 12h or 30d';

/** A duration as people write it, read as milliseconds. */
export const duration = z
  .string(EXPECTED)
  .regex(DURATION, EXPECTED)
  .transform((text) => parseFloat(text) * UNIT_MS[text.replace(DURATION, '$2') as 'ms'])
  .refine((ms) => ms > 0, 'a duration must be more than zero');
