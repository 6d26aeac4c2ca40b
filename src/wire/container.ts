import type { Budget } from './budget.js';
import type { WireNode } from './node.js';
import { shifted, type Patch } from './patch.js';

/** Patches of a node's content, which is its bytes with the container's escaping undone. */
export interface Edit {
  node: WireNode;
  patches: readonly Patch[];
  /** The node's whole text once they are made, where that is at hand. It spares reading it back as bytes. */
  text?: string;
}

/** An encoding. It knows no vendor. */
export interface Container {
  readonly id: string;
  /**
   * Builds the tree of `layer.source` and returns its root. It returns undefined for bytes of
   * another kind, and throws an UnreadableError for bytes of this kind that are broken.
   */
  parse(layer: Layer): WireNode | undefined;
  /** Turns edits, in the order of their nodes, into patches of the source, lengths included. */
  splice(edits: readonly Edit[], layer: Layer): Patch[];
  /** The content of a node that the container marked `escaped`. */
  unescape?(node: WireNode): Buffer | string;
  /** Lengthens an edited source to the size that was declared for it, where the format has room. */
  pad?(source: Buffer, length: number): Buffer | undefined;
  /** A `bytes` node may hold the same encoding again, and a path opens it on the way down. */
  readonly nests?: boolean;
}

/** A stretch of a node's text. */
export interface Piece {
  node: WireNode;
  from: number;
  to: number;
  /** Where it begins in the joined text. */
  at: number;
}

/** One opening of some bytes by a container. */
export interface Layer {
  readonly container: Container;
  readonly source: Buffer;
  readonly budget: Budget;
  /** The depth of its root. */
  readonly depth: number;
  /** The node whose content is the source. The parts of a message, and joined texts, have none. */
  readonly host?: WireNode;
  /** Where a joined text came from. */
  readonly pieces?: readonly Piece[];
  /** Set when the source is read back after an edit. */
  readonly before?: Before;
}

/** A layer as it was before an edit. A container may leave out the insides of what is still the same. */
export interface Before {
  readonly root: WireNode;
  /** The nodes that an edit reached, with all above them. */
  readonly edited: ReadonlySet<WireNode>;
}

/** The splice of a container whose nodes stand in the source as they are, with no length. */
export function spliceInPlace(edits: readonly Edit[]): Patch[] {
  return spliceEach(edits, ({ node, patches }) => shifted(patches, node.start));
}

/** The patches of all the edits. `flatMap` costs several times as much, in each edited frame. */
export function spliceEach(edits: readonly Edit[], splice: (edit: Edit) => Patch[]): Patch[] {
  const patches: Patch[] = [];
  for (const edit of edits) for (const patch of splice(edit)) patches.push(patch);
  return patches;
}
