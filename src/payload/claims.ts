import type { WireNode } from '../wire/node.js';

/** Marks a node as labelled by `owner`, so that it is not residue, and its ancestors as entered. */
export function claim(node: WireNode, owner: object): void {
  node.claimedBy = owner;
  enter(node, owner);
}

function enter(start: WireNode, owner: object): void {
  let node: WireNode | undefined = start;
  while (node && node.enteredBy !== owner) {
    node.enteredBy = owner;
    // The pieces of a joined text are spoken for once anything in it is.
    if (!node.parent) for (const piece of node.layer.pieces ?? []) claim(piece.node, owner);
    node = node.parent ?? node.layer.host;
  }
}

interface Visitor {
  leaf(node: WireNode): void;
  /** A member with a key and no label in it. */
  member?: (node: WireNode) => void;
  /** A member with a key that has a label, or holds one. */
  passed?: (node: WireNode) => void;
}

/** Visits the strings and numbers of a tree that `owner` has not labelled, and the members above them. */
export function unclaimedLeaves(node: WireNode, owner: object, visit: Visitor): void {
  const entered = node.enteredBy === owner;
  if (node.keyEnd > node.keyStart) (entered ? visit.passed : visit.member)?.(node);
  if (node.claimedBy === owner) return;
  if (node.children) for (const child of node.children) unclaimedLeaves(child, owner, visit);
  else if (entered && node.inner) unclaimedLeaves(node.inner, owner, visit);
  else if (node.kind !== 'literal') visit.leaf(node);
}

/** The nearest name above a leaf that says what it is, which an index or a field number does not. */
export function keyOf(leaf: WireNode): string | undefined {
  let node = leaf;
  while (node.parent?.kind === 'array') node = node.parent;
  return node.keyEnd > node.keyStart ? node.key : undefined;
}
