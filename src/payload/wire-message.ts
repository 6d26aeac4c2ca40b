import type { Budget } from '../wire/budget.js';
import { form } from '../wire/containers/form.js';
import type { HeaderMap } from '../wire/headers.js';
import { WireNode } from '../wire/node.js';
import type { Rebuilt } from '../wire/rebuild.js';
import { verifiedBytes } from '../wire/verify.js';

/** A message as it would be sent. */
export interface Outgoing {
  body: Buffer;
  /** The path and query. */
  target: string;
  /** Only the headers that changed. */
  headers: Record<string, string>;
}

/** The parts of an HTTP message that can hold text, each as a node. */
export class WireMessage {
  readonly body: WireNode;
  readonly path: WireNode;
  private readonly queryString: WireNode | undefined;
  private readonly mirrored = new Map<string, WireNode>();

  constructor(
    body: Buffer,
    target: string,
    private readonly headers: HeaderMap,
    readonly budget: Budget,
  ) {
    const mark = target.indexOf('?');
    const node = (text: string): WireNode => WireNode.of(Buffer.from(text), budget);
    this.body = WireNode.of(body, budget);
    this.path = node(mark < 0 ? target : target.slice(0, mark));
    this.queryString = mark < 0 ? undefined : node(target.slice(mark + 1));
  }

  /** The query's parameters by name. */
  get query(): WireNode | undefined {
    return this.queryString?.open(form);
  }

  /** A header as a leaf, for a protocol that mirrors the body's text into one. */
  header(name: string): WireNode | undefined {
    const value = this.headers[name];
    if (value !== undefined && !this.mirrored.has(name)) {
      this.mirrored.set(name, WireNode.of(Buffer.from(value, 'latin1'), this.budget));
    }
    return this.mirrored.get(name);
  }

  /** The message with its edits made, and read back. */
  outgoing(rebuilt: Rebuilt): Outgoing {
    const text = (node: WireNode): string => verifiedBytes(node, rebuilt).toString();
    const headers: Record<string, string> = {};
    for (const [name, node] of this.mirrored) {
      if (rebuilt.patches.has(node))
        headers[name] = verifiedBytes(node, rebuilt).toString('latin1');
    }
    const query = this.queryString ? `?${text(this.queryString)}` : '';
    return { body: verifiedBytes(this.body, rebuilt), target: text(this.path) + query, headers };
  }
}
