const PREFIX = 'LCN-';
/** With no vowel and no digit an id spells no word and no number, so it matches no rule. */
const ALPHABET = 'bcdfghjklmnpqrstvwxz';
/** Fourteen of twenty letters hold 60 bits. */
const ID_LENGTH = 14;
const KIND_LENGTH = 40;
const LONGEST = PREFIX.length + KIND_LENGTH + 1 + ID_LENGTH;

const KIND = `[A-Z0-9-]{1,${KIND_LENGTH}}`;
const TOKEN = new RegExp(`${PREFIX}${KIND}-([${ALPHABET}]{${ID_LENGTH}})`, 'g');
const UNFINISHED = new RegExp(
  `L(?:C(?:N(?:-(?:${KIND}(?:-[${ALPHABET}]{0,${ID_LENGTH - 1}})?)?)?)?)?$`,
);

export interface TokenAt {
  start: number;
  end: number;
  id: string;
}

export function tokenId(digest: Buffer): string {
  let rest = digest.readBigUInt64BE();
  let id = '';
  for (; id.length < ID_LENGTH; rest /= 20n) id += ALPHABET.charAt(Number(rest % 20n));
  return id;
}

/**
 * `LCN-CREDIT-CARD-kqfxwmpbtdzrhs`. Letters, digits and hyphens come through HTML escaping, URL
 * encoding and Markdown as they are. The id is the only part in lower case, so its end is certain.
 */
export function formatToken(rule: string, id: string): string {
  const kind = rule
    .toUpperCase()
    .replace(/[^A-Z0-9]+/g, '-')
    .slice(0, KIND_LENGTH);
  return `${PREFIX}${kind.replace(/^-|-$/g, '') || 'VALUE'}-${id}`;
}

export function findTokens(text: string): TokenAt[] {
  if (!text.includes(PREFIX)) return [];
  return Array.from(text.matchAll(TOKEN), (match) => ({
    start: match.index,
    end: match.index + match[0].length,
    id: match[1] ?? '',
  }));
}

/** Where the text ends in what could be the start of a token; its length when it does not. */
export function unfinishedToken(text: string): number {
  const from = Math.max(text.length - LONGEST, 0);
  const found = text.includes('L', from) ? text.slice(from).search(UNFINISHED) : -1;
  return found < 0 ? text.length : from + found;
}
