import { spliceInPlace, type Container } from '../container.js';
import { WireNode } from '../node.js';
import { looseBase64 } from './radix.js';

const PREFIX = /^data:([\w.+/-]{0,127})(?:;[\w.+=-]{1,127}){0,4};base64,/i;

/** A `data:` URL in base64 (RFC 2397). */
const dataUrl: Container = {
  id: 'data-url',
  parse(layer) {
    const { source } = layer;
    const [prefix, type = ''] = PREFIX.exec(source.toString('latin1', 0, 700)) ?? [];
    if (prefix === undefined) return undefined;
    const root = new WireNode(layer, undefined, 'object', 0, source.length);
    root.add(type.toLowerCase(), 'bytes', prefix.length, source.length);
    return root;
  },
  splice: spliceInPlace,
};

/** The file in a leaf that holds a data URL. */
export function openDataUrl(
  leaf: WireNode | undefined,
): { node: WireNode; mediaType: string } | undefined {
  if (!leaf?.isText || !/^data:/i.test(leaf.text)) return undefined;
  const [data] = leaf.open(dataUrl)?.members ?? [];
  const node = data?.open(looseBase64);
  return data && node && { node, mediaType: data.key };
}
