import fc from 'fast-check';
import { expect, it } from 'vitest';
import { provenanceOf } from '../../src/console/web/drawer/provenance.js';
import { percent } from '../../src/console/web/format.js';
import { marksIn, piecesOf } from '../../src/console/web/parts/pieces.js';
import { formatToken } from '../../src/vault/token.js';

it("marks masks, tokens and a hook's own replacement", () => {
  const token = formatToken('email', 'bcdfghjklmnpqr');
  const text = `${token}, [REDACTED_IBAN] (a.b) (axb) [REDACTED] LCN-1`;
  expect(piecesOf(text, marksIn(text, ['(a.b)'])).filter(({ kind }) => kind)).toEqual([
    { kind: 'token', text: token },
    { kind: 'mask', text: '[REDACTED_IBAN]' },
    { kind: 'mask', text: '(a.b)' },
    { kind: 'mask', text: '[REDACTED]' },
  ]);
});

it('neither loses nor repeats text, however marks overlap', () => {
  const mark = fc
    .tuple(fc.nat(20), fc.nat(8))
    .map(([start, length]) => ({ start, end: start + length, kind: 'value' as const }));
  const whole = fc.property(fc.string(), fc.array(mark), (text, marks) => {
    expect(
      piecesOf(text, marks)
        .map((piece) => piece.text)
        .join(''),
    ).toBe(text);
  });
  fc.assert(whole, { seed: 1 });
});

it.each([
  [{ detectedSpec: 'openai-chat', confidence: 0.95 }, 'openai-chat · confidence 0.95'],
  [
    { detectedSpec: 'claude-web', confidence: 0.6, selectionEvidence: 'host' },
    'claude-web · host-matched',
  ],
  [{ detectedSpec: 'generic-http', confidence: 1 }, 'Structural'],
] as const)('gives the provenance of %j', (payload, label) => {
  expect(provenanceOf(payload).label).toBe(label);
});

it('never rounds a share down to nothing', () => {
  expect([percent(0, 0), percent(1, 1e6), percent(1, 3)]).toEqual(['0%', '<0.1%', '33.3%']);
});
