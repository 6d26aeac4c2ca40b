/** Headers as they travel: order, letter case and repeats survive. No HTTP/2 pseudo-headers. */
export type HeaderList = readonly (readonly [name: string, value: string])[];

/** Headers for reading: lower-case names, repeats joined by commas. */
export type HeaderMap = Readonly<Record<string, string | undefined>>;

export function headerMap(headers: HeaderList): HeaderMap {
  const map = Object.create(null) as Record<string, string | undefined>;
  for (const [name, value] of headers) {
    const key = name.toLowerCase();
    const earlier = map[key];
    map[key] = earlier === undefined ? value : `${earlier}, ${value}`;
  }
  return map;
}

/** Overwrites headers where they stand, appends new ones, and removes those set to undefined. */
export function withHeaders(headers: HeaderList, changes: HeaderMap): HeaderList {
  const pending = new Map(Object.keys(changes).map((name) => [name.toLowerCase(), name]));
  if (pending.size === 0) return headers;
  const changed = new Set(pending.keys());
  const result: (readonly [string, string])[] = [];
  const write = (name: string, key: string): void => {
    const given = pending.get(key);
    const value = given === undefined ? undefined : changes[given];
    if (value !== undefined) result.push([name, value]);
    pending.delete(key);
  };
  for (const header of headers) {
    const key = header[0].toLowerCase();
    if (changed.has(key)) write(header[0], key);
    else result.push(header);
  }
  for (const [key, name] of pending) write(name, key);
  return result;
}

/** The content type in lower case, without its parameters; empty when there is none. */
export function mediaType(headers: HeaderMap): string {
  return (headers['content-type']?.split(';', 1)[0] ?? '').trim().toLowerCase();
}
