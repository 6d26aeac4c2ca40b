import type { WireNode } from '../../src/normalize/kit.js';

function field(message: WireNode, number: number, repeated: boolean): readonly WireNode[] {
  if (message.kind !== 'array') return message.all(String(number));
  // A sparse array ends in an object that holds its later fields by number.
  const last = message.members.at(-1);
  const sparse = last?.kind === 'object' ? last : undefined;
  const value = sparse?.member(String(number)) ?? message.members[number - 1];
  if (!value || value === sparse || value.kind === 'literal') return [];
  return repeated && value.kind === 'array' ? value.members : [value];
}

/**
 * The nodes at a path of field numbers, such as `5[].2`, where `[]` marks a repeated field. Gemini
 * sends the same messages as protobuf and as JSON arrays, in which field n is at position n - 1.
 */
export function fields(message: WireNode | undefined, path: string): WireNode[] {
  let nodes = message ? [message] : [];
  for (const step of path.split('.')) {
    nodes = nodes.flatMap((node) => field(node, parseInt(step), step.endsWith('[]')));
  }
  return nodes;
}

/** The first node at a path. */
export function first(message: WireNode | undefined, path: string): WireNode | undefined {
  return fields(message, path)[0];
}
