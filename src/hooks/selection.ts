/** The rules of the given names, in their own order. Names may be in any letter case. */
export function selectRules<Rule extends { name: string }>(
  rules: readonly Rule[],
  names: readonly string[],
  noun: string,
): Rule[] {
  const known = new Set(rules.map(({ name }) => name));
  const wanted = new Set(names.map((name) => name.trim().toLowerCase()));
  if (wanted.size === 0) throw new Error(`name at least one ${noun}`);
  for (const name of wanted) {
    if (!known.has(name)) {
      throw new Error(`unknown ${noun} "${name}"; use one of ${[...known].join(', ')}`);
    }
  }
  return rules.filter(({ name }) => wanted.has(name));
}
