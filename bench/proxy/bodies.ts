import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

export const MAIL = 'jane.doe@corp-mail.com';

/** Declarations and their prose, from a package that is already installed. */
const CORPUS = readFileSync(
  createRequire(import.meta.url).resolve('typescript/lib/lib.dom.d.ts'),
  'utf8',
);

let serial = 0;

/** Prose and code that no earlier call has returned, so no cache knows it. */
export function freshText(length: number): string {
  const from = (++serial * 104_729) % (CORPUS.length / 2);
  const text = CORPUS.slice(from, from + length).padEnd(length, CORPUS);
  return `Note ${serial}. ${text}`;
}

export function chat(content: string): Buffer {
  const messages = [
    { role: 'system', content: 'You are a helpful assistant.' },
    { role: 'user', content },
  ];
  return Buffer.from(JSON.stringify({ model: 'm', messages }));
}

export function freshChat(size: number): Buffer {
  return chat(`${freshText(size / 2)}\nWrite to ${MAIL} about it.\n${freshText(size / 2 - 200)}`);
}

/** After this many new messages the history is cut back, so that a quick proxy gets no larger bodies than a slow one. */
const MOST_ADDED = 50;

/** A conversation of about 1 MB, in 400 messages, that is one new message longer on each call. */
export function growingHistory(): () => Buffer {
  const turn = (n: number, size: number) => [
    {
      role: 'assistant',
      content: freshText(200),
      tool_calls: [
        {
          id: `call_${n}`,
          type: 'function',
          function: { name: 'read', arguments: `{"path":"src/file${n}.ts"}` },
        },
      ],
    },
    { role: 'tool', tool_call_id: `call_${n}`, content: freshText(size) },
  ];
  const first = [{ role: 'user', content: `Fix the bug that ${MAIL} reported.` }];
  const messages = [...first, ...Array.from({ length: 200 }, (_, n) => turn(n, 4500)).flat()];
  const start = Buffer.from(JSON.stringify({ model: 'm', messages }));
  let body = start;
  let calls = 0;
  return () => {
    if (calls++ % MOST_ADDED === 0) body = start;
    const added = JSON.stringify({ role: 'user', content: freshText(200) });
    body = Buffer.concat([body.subarray(0, -2), Buffer.from(`,${added}]}`)]);
    return body;
  };
}
