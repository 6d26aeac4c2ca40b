import { isUtf8 } from 'node:buffer';
import { keyOf, unclaimedLeaves } from '../payload/claims.js';
import type { Label, Reading } from '../payload/reading.js';
import { sniffCoding } from '../wire/containers/coding.js';
import { openDataUrl } from '../wire/containers/data-url.js';
import { json, openJsonTree } from '../wire/containers/json.js';
import { protobuf } from '../wire/containers/protobuf.js';
import { base64, hex } from '../wire/containers/radix.js';
import { join } from '../wire/join.js';
import type { WireNode } from '../wire/node.js';
import { fileKind } from './files/signature.js';

/** A field's name, as programs write one. In a body that a codec claimed it is not anyone's text. */
const PLAIN_KEY = /^[a-z_$][a-zA-Z_.-]{0,39}\d{0,3}$/;
/** No rule or term is matched by a shorter number. */
const SHORTEST_NUMBER = 4;
const RADIX = /^[\w+/-]{11,}={0,2}$/;
/** A longer text that decodes to something readable is an encoding, and no value of its own. */
const LONGEST_VALUE = 512;
// eslint-disable-next-line no-control-regex
const CONTROL = /[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f]|\x1b(?![[\]])/;

export function looksLikeText(node: WireNode): boolean {
  return isUtf8(node.bytes) && !CONTROL.test(node.text);
}

/** The runs of printable characters in binary data, as one text. */
export function printableRuns(node: WireNode): WireNode | undefined {
  const runs = [...node.text.matchAll(/[\x20-\x7e]{6,}/g)].map((run) => {
    node.layer.budget.node();
    return { node, from: run.index, to: run.index + run[0].length };
  });
  return join(runs, '\n');
}

/** Hex and base64 are also plain text, so a leaf that was opened as one still has both readings. */
function isRadix({ layer }: WireNode): boolean {
  return layer.container === hex || layer.container === base64;
}

/** Forgets how a format that declined had opened a body. JSON is certain, and dear to parse again. */
export function reopen(body: WireNode): void {
  if (body.inner?.layer.container !== json || !body.inner.children) body.inner = undefined;
}

/** Gives an address to every leaf that has no label, opening whatever it turns out to hold. */
export class Sweep {
  constructor(
    private readonly reading: Reading,
    /** For every passage that it adds. */
    private readonly label: Label = { policy: 'residue' },
    private readonly options: { prefix?: string; allKeys?: boolean } = {},
  ) {}

  tree(root: WireNode | undefined, extra: Label = {}): void {
    if (!root) return;
    unclaimedLeaves(root, this.reading, {
      leaf: (node) => this.leaf(node, extra),
      member: ({ key, name }) => {
        if (name && (this.options.allKeys || !PLAIN_KEY.test(key))) this.add(name, extra);
      },
    });
  }

  /** `address` is for the leaf's own text, where it has a better one than the next number. */
  leaf(node: WireNode, extra: Label = {}, address?: string): void {
    const inProtobuf = node.layer.container === protobuf;
    if (node.kind === 'number') {
      if (!inProtobuf && node.text.length >= SHORTEST_NUMBER) this.add(node, extra);
    } else if (node.end === node.start) return;
    else if (node.inner && !inProtobuf && !isRadix(node.inner)) this.tree(node.inner, extra);
    else if (node.kind === 'bytes' && this.openBinary(node, extra)) return;
    else if (inProtobuf) this.field(node, extra);
    else if (node.kind === 'bytes' && node.bytes.includes(0)) this.binary(node, extra);
    else this.text(node, extra, address);
  }

  private openBinary(node: WireNode, extra: Label): boolean {
    const coding = sniffCoding(node.bytes);
    if (coding) this.tree(node.open(coding), extra);
    else if (fileKind(node.bytes)) this.reading.attach({ node });
    else return false;
    return true;
  }

  /** Protobuf does not say whether a field is a text or a message, and some fields are both. */
  private field(node: WireNode, extra: Label): void {
    const text = looksLikeText(node);
    const tree = text ? openJsonTree(node) : undefined;
    const message = tree ? undefined : node.open(protobuf);
    if (message && text) {
      const fixed: Label = { ...extra, fixedLength: 'bytes' };
      this.tree(message, fixed);
      this.text(node, fixed);
    } else if (message) this.tree(message, extra);
    else if (!isUtf8(node.bytes) || node.bytes.includes(0)) this.binary(node, extra);
    else this.text(node, extra);
  }

  private binary(node: WireNode, extra: Label): void {
    const runs = printableRuns(node);
    if (runs) this.add(runs, { ...extra, fixedLength: 'bytes' });
  }

  private text(node: WireNode, extra: Label, address?: string): void {
    const tree = openJsonTree(node);
    if (tree) return this.tree(tree, extra);
    const file = openDataUrl(node);
    if (file) return this.reading.attach(file);
    const encoded = RADIX.test(node.text) && this.openRadix(node, extra);
    if (!encoded || (node.text.length <= LONGEST_VALUE && encoded !== 'file')) {
      this.add(node, extra, address);
    }
  }

  private openRadix(node: WireNode, extra: Label): 'file' | boolean {
    const inner = node.open(hex) ?? node.open(base64);
    if (!inner) return false;
    if (this.openBinary(inner, extra)) return 'file';
    if (looksLikeText(inner) || inner.open(protobuf)) this.field(inner, extra);
    else return false;
    return true;
  }

  private add(node: WireNode, extra: Label, address?: string): void {
    const { reading } = this;
    if (node.text.trim() === '') return;
    const label = { key: keyOf(node), ...this.label, ...extra };
    reading.add(address ?? reading.next(this.options.prefix ?? 'residue'), node, label);
  }
}
