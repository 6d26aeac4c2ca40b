/** A host name as it is compared: lower case, with no final dot and no IPv6 brackets. */
export function canonicalHost(host: string): string {
  if (!/[^a-z\d.*-]|\.$/.test(host)) return host;
  return host
    .toLowerCase()
    .replace(/\.+$/, '')
    .replace(/^\[(.*)\]$/, '$1');
}

/**
 * The source of a regular expression for one host pattern. A leading `*.` stands for one or more
 * labels; any other `*` stays inside its label, as in `bedrock-runtime.*.amazonaws.com`.
 */
export function hostPatternSource(pattern: string): string {
  const host = canonicalHost(pattern);
  const deep = host.startsWith('*.');
  const rest = (deep ? host.slice(1) : host).replace(/[^\w*-]/g, '\\$&').replaceAll('*', '[^.]*');
  return deep ? `.+${rest}` : rest;
}

/** Whether some host may match both patterns. Two labels that each hold a `*` are taken to. */
export function patternsOverlap(one: string, other: string): boolean {
  const labelsOf = (pattern: string): string[] => canonicalHost(pattern).split('.').reverse();
  const [ours, theirs] = [labelsOf(one), labelsOf(other)];
  for (const [index, label] of ours.entries()) {
    const twin = theirs[index];
    if (twin === undefined) return false;
    if (label === '*' && index === ours.length - 1) return true;
    if (twin === '*' && index === theirs.length - 1) return true;
    const wild = label.includes('*') && twin.includes('*');
    if (!wild && !hostSet([label]).has(twin) && !hostSet([twin]).has(label)) return false;
  }
  return ours.length === theirs.length;
}

export interface HostSet {
  readonly patterns: readonly string[];
  has(host: string): boolean;
}

export function hostSet(patterns: readonly string[]): HostSet {
  const canonical = patterns.map(canonicalHost);
  const exact = new Set(canonical);
  const wild = canonical.filter((pattern) => pattern.includes('*')).map(hostPatternSource);
  const matcher = wild.length > 0 ? new RegExp(`^(?:${wild.join('|')})$`) : undefined;
  return {
    patterns: canonical,
    has(host) {
      const name = canonicalHost(host);
      return exact.has(name) || (matcher?.test(name) ?? false);
    },
  };
}
