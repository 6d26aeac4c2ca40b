import { listOf, type Nodes } from '../payload/passage.js';
import { json, jsonValue } from '../wire/containers/json.js';
import { jsonValues } from '../wire/framings/json-values.js';
import type { Answer } from './answer.js';
import { scoreDocument } from './confidence.js';
import type { AnswerFormat, Format } from './format.js';
import { stringsIn } from './schemaless.js';

/** Each such text is a channel of its own, whichever answer it is in. */
let asides = 0;

/** Reports every string in the nodes as a text that is shown beside the answer, such as a title. */
export function aside(out: Answer, nodes: Nodes): void {
  for (const node of listOf(nodes).flatMap(stringsIn))
    out.whole({ id: `aside-${asides++}`, hidden: true }, node);
}

/** A JSON answer that a page shows, such as a list of chats. It is known by a text at these paths. */
export function shownAnswer(...paths: string[]): AnswerFormat {
  return {
    page: true,
    framings: () => [jsonValues],
    reader: (out) => (frame) => {
      const texts = paths.flatMap((path) => frame.data.all(path));
      if (texts.length === 0) return false;
      out.describe({ kind: 'http-json' });
      aside(out, texts);
      return true;
    },
  };
}

/**
 * A JSON request that is no turn of a conversation, such as a title or a setting. It is known by one
 * of the keys in `text`. Every string in it is content, but for those under the keys in `opaque`.
 */
export function typedFields(keys: { text: string; opaque?: string }): Format['request'] {
  return (body, out) => {
    const document = body.open(json);
    if (!document?.get(keys.text)) return undefined;
    const optional = keys.opaque?.split('|') ?? [];
    out.kind = 'http-json';
    out.view = () => ({ json: jsonValue(document) });
    out.opaque(document.members.filter(({ key }) => optional.includes(key)));
    out.content(document, { role: 'user' });
    return scoreDocument(document, { required: [keys.text], optional });
  };
}
