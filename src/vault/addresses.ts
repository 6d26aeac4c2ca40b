import { parse } from 'tldts';

/** Where a value stands in a web address or a host name, if it does. */
export interface Place {
  /** The origins of the http(s) addresses that it is a part of. There are two when one holds another. */
  origins: string[];
  inHost: boolean;
  /** More text could change the answer. */
  open: boolean;
}

/** White space, quotes, and the punctuation of scripts that are written without spaces. */
const BREAK = /[\s"'`<>\u3000-\u303f\uff01-\uff20]/;
const ADDRESS_START = /([a-z][a-z\d+.-]{0,20}):\/\/|(?<=^|[(=])\/\/(?=[\w-]{1,63}\.)|\b(?=www\.)/gi;
const WEB_SCHEME = /(?:http|ws)s?$/i;
const AUTHORITY_END = /[\s"'`<>/?#)\\]/;
const LONGEST_AUTHORITY = 300;
/** How far back the start of an address is looked for. A longer run is shortened by `addressLead`. */
const LONGEST_RUN = 8192;

function runBefore(text: string, end: number): string {
  let start = end;
  while (start > 0 && end - start < LONGEST_RUN && !BREAK.test(text.charAt(start - 1))) start--;
  return text.slice(start, end);
}

function originOf(scheme: string, authority: string): string {
  const url = `${scheme}://${authority.slice(authority.lastIndexOf('@') + 1)}`;
  return URL.canParse(url) ? new URL(url).origin : url;
}

/** `TOKEN.example.com` is a host name. `TOKEN.txt` and a sentence's full stop are not. */
function beginsHost(after: string): boolean {
  const name = /^[\w-]*((?:\.[a-z\d-]+)+)/i.exec(after)?.[1];
  if (name === undefined) return false;
  return (
    name.lastIndexOf('.') > 0 || (name === name.toLowerCase() && parse(`a${name}`).isIcann === true)
  );
}

export function placeOf(text: string, start: number, end: number): Place {
  const run = runBefore(text, start);
  const after = text.slice(end, end + LONGEST_AUTHORITY);
  const atEnd = end + LONGEST_AUTHORITY > text.length;
  const open = atEnd && /^[\w.-]*$/.test(after);
  // An address that began out of sight has an origin that no value was found in.
  const place: Place = {
    origins: run.length < LONGEST_RUN ? [] : [''],
    inHost: beginsHost(after),
    open,
  };
  for (const match of run.includes('//') || /www\./i.test(run) ? run.matchAll(ADDRESS_START) : []) {
    const rest = run.slice(match.index + match[0].length);
    const closed = rest.search(/[/?#]/);
    let authority = rest.slice(0, closed);
    if (closed < 0) {
      const length = after.search(AUTHORITY_END);
      authority = length < 0 ? after : after.slice(0, length);
      place.open ||= atEnd && length < 0;
      place.inHost = !authority.includes('@');
    }
    const scheme = match[1] === undefined ? 'https' : WEB_SCHEME.exec(match[1])?.[0];
    if (scheme !== undefined) place.origins.push(originOf(scheme, authority));
  }
  return place;
}

/** What has to be kept of the text before a cut, so that `placeOf` still sees the address that is open. */
export function addressLead(before: string): string {
  const run = runBefore(before, before.length);
  if (run.length === LONGEST_RUN) return 'https://-/';
  const first = run.search(ADDRESS_START);
  return first < 0 ? run.slice(-32) : run.slice(first);
}
