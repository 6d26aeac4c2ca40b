import { describe, expect, it } from 'vitest';
import { textProjection } from '../../src/index.js';
import { hasRecorded, recordedCases } from '../support/cases.js';
import { payloadOf, shown } from './payloads.js';

const cases = recordedCases();

describe.skipIf(!hasRecorded)('recorded traffic', () => {
  it('is there', () => expect(cases.length).toBeGreaterThan(0));

  it.each(cases)('$name gives its text and usage', async (recorded) => {
    const payload = await payloadOf(recorded);
    expect(payload.unreadable).toBeUndefined();
    expect(payload.detectedSpec === 'generic-http').toBe(recorded.name.includes('error'));
    for (const text of recorded.expectText) expect(shown(payload)).toContain(text);
    for (const text of recorded.expectReasoning ?? []) {
      expect(shown(payload, 'reasoning')).toContain(text);
      expect(shown(payload, 'text')).not.toContain(text);
    }
    for (const text of recorded.expectToolText ?? []) {
      expect(shown(payload, 'tool_use')).toContain(text);
    }
    if (recorded.expectUsage) expect(payload.usage).toMatchObject(recorded.expectUsage);
    else expect(payload.usage).toBeUndefined();

    const editable = textProjection(payload).filter(({ policy }) => policy !== 'signed');
    for (const kept of recorded.expectUnchanged ?? []) {
      expect(editable.filter(({ text }) => text.includes(kept))).toEqual([]);
    }
  });
});
