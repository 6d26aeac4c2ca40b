import { json } from '../containers/json.js';
import { isSpace, type Framing, type Scanner } from '../framing.js';

const RECORD_SEPARATOR = 0x1e;

/**
 * Ends a frame where a JSON object or array closes, so that nothing waits for the separator behind
 * it. Other text runs to the end of its line.
 */
export function valueScanner(): Scanner {
  let depth = 0;
  let inString = false;
  let escaped = false;
  return (chunk, from) => {
    for (let at = from; at < chunk.length; at++) {
      const byte = chunk[at];
      if (inString) {
        inString = escaped || byte !== 0x22;
        escaped = !escaped && byte === 0x5c;
      } else if (byte === 0x7b || byte === 0x5b) depth++;
      else if (depth === 0) {
        if (byte === 0x0a) return at + 1;
      } else if (byte === 0x22) inString = true;
      else if ((byte === 0x7d || byte === 0x5d) && --depth === 0) return at + 1;
    }
    return -1;
  };
}

/** Each byte between two values is a frame of its own. */
function separated(isSeparator: (byte: number | undefined) => boolean): () => Scanner {
  return () => {
    const scanValue = valueScanner();
    let between = true;
    return (chunk, from) => {
      if (between && isSeparator(chunk[from])) return from + 1;
      const end = scanValue(chunk, from);
      between = end >= 0;
      return end;
    };
  };
}

const read: Framing['read'] = (frame) =>
  frame.bytes.length > 1 ? { data: frame.open(json) ?? frame } : undefined;

/** One JSON document, JSON lines, or SignalR's records. */
export const jsonValues: Framing = {
  id: 'json-values',
  opens: (byte) => byte === 0x7b || byte === 0x5b,
  scanner: separated((byte) => isSpace(byte) || byte === RECORD_SEPARATOR),
  read,
};

/** A frame for each element that stands `depth` arrays deep. */
function elements(id: string, depth: number): Framing {
  return {
    id,
    opens: (byte) => byte === 0x5b,
    scanner() {
      let opened = 0;
      return separated((byte) => {
        const opening = byte === 0x5b && opened < depth;
        if (opening) opened++;
        return opening || isSpace(byte) || byte === 0x2c || byte === 0x5d;
      })();
    },
    read,
  };
}

/** One JSON array that arrives piecemeal, with a frame for each element. */
export const jsonArray = elements('json-array', 1);

/** The same inside another array, which is how Google streams `application/json+protobuf`. */
export const nestedJsonArray = elements('nested-json-array', 2);
