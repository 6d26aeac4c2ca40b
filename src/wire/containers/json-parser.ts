import type { Layer } from '../container.js';
import { WireNode, type NodeKind } from '../node.js';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const LITERALS = ['true', 'false', 'null'].map((word) => Buffer.from(word));

function table(test: (byte: number) => boolean): Uint8Array {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(test(byte)));
}
const among = (chars: string): Uint8Array => table((b) => chars.includes(String.fromCharCode(b)));

const ORDINARY = table((byte) => byte >= 0x20 && byte !== QUOTE && byte !== BACKSLASH);
const DIGIT = among('0123456789');
const SPACE = among(' \t\r\n');

/** Beyond this many bytes of a string, the regex engine gets through it faster than a loop does. */
const SHORT_STRING = 24;
/* eslint-disable no-control-regex */
const PLAIN_RUN = /[^"\\\x00-\x1f]*/y;
/** Bounded, because each repeat takes room on the engine's stack. */
const ESCAPED_RUN = /(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\x00-\x1f]*){0,512}/y;
/* eslint-enable no-control-regex */

function past(run: RegExp, units: string, at: number): number {
  run.lastIndex = at;
  return run.test(units) ? run.lastIndex : at;
}

/** Keys repeat, and turning bytes into a string costs more than comparing them with one. */
const recentKeys = new Array<string>(1024).fill('');

/** Validates a JSON document and finds the byte offsets of its values, in one pass. */
export class JsonParser {
  private at = 0;
  private escaped = false;
  private readonly source: Buffer;
  /** The source with a character for each byte, for regexes. */
  private units: string | undefined;

  constructor(private readonly layer: Layer) {
    this.source = layer.source;
  }

  document(): WireNode | undefined {
    const { source } = this;
    if (source[0] === 0xef && source[1] === 0xbb && source[2] === 0xbf) this.at = 3;
    const root = this.value(undefined);
    return this.peek() === undefined ? root : undefined;
  }

  /** The next byte that is not white space. */
  private peek(): number | undefined {
    this.skip(SPACE);
    return this.at < this.source.length ? this.source[this.at] : undefined;
  }

  private skip(allowed: Uint8Array): boolean {
    const { source, at: start } = this;
    const { length } = source;
    let at = start;
    while (at < length && allowed[source[at] as number] === 1) at++;
    this.at = at;
    return at > start;
  }

  private take(byte: number): boolean {
    if (this.source[this.at] !== byte) return false;
    this.at++;
    return true;
  }

  private value(parent: WireNode | undefined): WireNode | undefined {
    const first = this.peek();
    const start = this.at;
    if (first === 0x7b) return this.composite(parent, 'object', 0x7d);
    if (first === 0x5b) return this.composite(parent, 'array', 0x5d);
    if (first === QUOTE) {
      if (!this.string()) return undefined;
      const node = new WireNode(this.layer, parent, 'text', start + 1, this.at - 1);
      node.escaped = this.escaped;
      return node;
    }
    const literal = LITERALS.find((word) => word[0] === first);
    if (!(literal ? literal.every((byte) => this.take(byte)) : this.number())) return undefined;
    return new WireNode(this.layer, parent, literal ? 'literal' : 'number', start, this.at);
  }

  private composite(
    parent: WireNode | undefined,
    kind: NodeKind,
    close: number,
  ): WireNode | undefined {
    const node = new WireNode(this.layer, parent, kind, this.at, ++this.at);
    const children = node.children ?? [];
    if (this.peek() !== close) {
      do {
        const child = kind === 'object' ? this.member(node) : this.value(node);
        if (!child) return undefined;
        if (kind === 'array') child.key = String(children.length);
        children.push(child);
        this.peek();
      } while (this.take(0x2c));
    }
    if (!this.take(close)) return undefined;
    node.end = this.at;
    return node;
  }

  private member(parent: WireNode): WireNode | undefined {
    if (this.peek() !== QUOTE) return undefined;
    const keyStart = this.at + 1;
    if (!this.string()) return undefined;
    const keyEnd = this.at - 1;
    const key = this.escaped
      ? stringAt(this.source, keyStart, keyEnd)
      : this.plainKey(keyStart, keyEnd);
    this.peek();
    const child = this.take(0x3a) ? this.value(parent) : undefined;
    if (!child) return undefined;
    child.key = key;
    child.keyStart = keyStart;
    child.keyEnd = keyEnd;
    return child;
  }

  private plainKey(start: number, end: number): string {
    const { source } = this;
    const length = end - start;
    const slot = (length * 67 + (source[start] ?? 0) * 31 + (source[end - 1] ?? 0) * 7) & 1023;
    const recent = recentKeys[slot] ?? '';
    let same = 0;
    while (same < recent.length && recent.charCodeAt(same) === source[start + same]) same++;
    if (same === length && recent.length === length) return recent;
    const key = source.toString('utf8', start, end);
    if (length < 40 && key.length === length) recentKeys[slot] = key;
    return key;
  }

  private string(): boolean {
    const { source } = this;
    const short = Math.min(++this.at + SHORT_STRING, source.length);
    let { at } = this;
    while (at < short && ORDINARY[source[at] as number] === 1) at++;
    this.escaped = false;
    if (source[at] !== QUOTE) {
      const units = (this.units ??= source.toString('latin1'));
      at = past(PLAIN_RUN, units, at);
      this.escaped = source[at] === BACKSLASH;
      for (let before = -1; at > before && source[at] === BACKSLASH;) {
        before = at;
        at = past(ESCAPED_RUN, units, at);
      }
    }
    this.at = at;
    return this.take(QUOTE);
  }

  private number(): boolean {
    this.take(0x2d);
    if (!this.take(0x30) && !this.skip(DIGIT)) return false;
    if (this.take(0x2e) && !this.skip(DIGIT)) return false;
    if (!this.take(0x65) && !this.take(0x45)) return true;
    if (!this.take(0x2b)) this.take(0x2d);
    return this.skip(DIGIT);
  }
}

/** The value of a valid string, given the offsets between its quotes. */
export function stringAt(source: Buffer, start: number, end: number): string {
  return JSON.parse(source.toString('utf8', start - 1, end + 1)) as string;
}
