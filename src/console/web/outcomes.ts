import type { Outcome } from '../views.js';

export const OUTCOME_MEANINGS: Record<Outcome, string> = {
  forwarded: 'Inspected, with no finding.',
  flagged: 'There were findings, and the text went on unchanged.',
  redacted: 'Values were replaced before the text went on.',
  blocked: 'Lacuna stopped this exchange.',
  uninspected: 'This passed without being inspected in full.',
  dropped: 'A draft sent during typing, which Lacuna answered itself.',
  tunnelled: 'Relayed without being decrypted.',
  denied: 'Lacuna refused this connection or request.',
  failed: 'The exchange could not be completed.',
};
