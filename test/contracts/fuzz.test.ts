import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { applySpans, textProjection } from '../../src/index.js';
import { applied, CARD, MAIL, read, spansOf, texts } from '../payload/redact.js';
import { fixtureCases } from '../support/cases.js';
import { nestedBodies } from './nesting.js';
import { FUZZ_TIMEOUT, mutationsOf, runs } from './reference.js';

describe('encodings inside one another', FUZZ_TIMEOUT, () => {
  it('lose a planted value and nothing else, and are seldom refused', async () => {
    const counts = { all: 0, refused: 0 };
    const values = fc.constantFrom(MAIL, CARD, '078-05-1120');
    const property = fc.asyncProperty(nestedBodies, values, async ({ nest, headers }, value) => {
      const payload = await read(nest.write(value), { headers });
      const spans = spansOf(payload, value);
      expect(payload.unreadable).toBeUndefined();
      expect(spans).not.toHaveLength(0);
      const result = await applySpans(payload, spans);
      counts.all++;
      if (!result.ok) return void counts.refused++;
      // A mask is padded where the length has to stay.
      const text = (await nest.readBack(result.body)).replace(/\[GONE\] +>/, '[GONE]>');
      expect(text).toBe(nest.expected('[GONE]'));
    });
    await fc.assert(property, runs(600));
    expect(counts.refused / counts.all).toBeLessThan(0.02);
  });
});

const PLANTED = 'planted.value@corp-mail.com';

/** Every place in a JSON value, as the array or object that has it and its key. */
function placesOf(value: unknown): [Record<string, unknown>, string][] {
  if (typeof value !== 'object' || value === null) return [];
  const holder = value as Record<string, unknown>;
  return Object.keys(holder).flatMap((key) => [[holder, key], ...placesOf(holder[key])]) as never;
}

/** JSON as a site might send it after a change: some of its values are of another shape. */
function reshaped(text: string, changes: [number, unknown][]) {
  const document = JSON.parse(text);
  const places = placesOf(document);
  for (const [pick, value] of places.length > 0 ? changes : []) {
    const [holder, key] = places[pick % places.length];
    holder[key] = structuredClone(value);
  }
  return document;
}

const shapes = fc.constantFrom(
  null,
  true,
  -1,
  1e21,
  '',
  'text',
  '{"a":[',
  [],
  [[]],
  [null],
  {},
  { type: 'text' },
);
const changes = fc.array(fc.tuple(fc.nat(), shapes), { minLength: 1, maxLength: 3 });
/** A JSON document that fills its line or record, after any prefix of the framing. */
// eslint-disable-next-line no-control-regex
const DOCUMENT = /(?<=(?:^|[\n\x1e])(?:data: ?|\d+:)?)[{[][^\n\x1e]*/g;

function isJson(text: string) {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
}

describe.each(fixtureCases())('$name', FUZZ_TIMEOUT, ({ wire, url, headers, direction }) => {
  const options = { url, headers, direction };

  /** Redacts what can be seen of a value. It is then gone, or the edit was refused. */
  async function expectRedacts(body: Buffer | string, value: string) {
    const payload = await read(body, options);
    expect((await applied(payload, [])).body.equals(Buffer.from(body))).toBe(true);
    const result = await applySpans(payload, spansOf(payload, value));
    if (!result.ok || payload.unreadable) return { payload };
    const again = await read(result.body, { ...options, url: result.url });
    const left = textProjection(again).filter(({ text }) => text.includes(value));
    expect(left).toEqual([]);
    return { payload, sent: result.body };
  }

  it('is read with damaged bytes, and a value that is seen is removed', async () => {
    const property = fc.asyncProperty(mutationsOf(wire), async (body) => {
      await expectRedacts(body, MAIL);
    });
    await fc.assert(property, runs(12));
  });

  const documents = (String(wire).match(DOCUMENT) ?? []).filter(isJson);
  if (documents.length === 0 || !Buffer.from(String(wire)).equals(wire)) return;

  it('is read with values of other shapes, and a value in a new field never leaves', async () => {
    const property = fc.asyncProperty(
      fc.constantFrom(...documents),
      changes,
      async (text, list) => {
        const document = reshaped(text, list);
        const added = { novelField: [`to ${PLANTED}`], [PLANTED]: 'a key' };
        if (!Array.isArray(document)) Object.assign(document, added);
        const body = String(wire).replace(text, () => JSON.stringify(document));
        const { payload, sent } = await expectRedacts(body, PLANTED);
        if (Array.isArray(document) || payload.unreadable) return;
        expect(texts(payload).join()).toContain(PLANTED);
        expect(String(sent)).not.toContain(PLANTED);
      },
    );
    await fc.assert(property, runs(12));
  });
});
