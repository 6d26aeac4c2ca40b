import { crc32 } from 'node:zlib';
import protobufjs from 'protobufjs';

/**
 * Each service's way of streaming a text, with a reader that shares no code with the proxy. `write`
 * returns the frames, and `read` the text as that service's client would end up showing it.
 */
export interface StreamFormat {
  url: string;
  type: string;
  request(prompt: string): { headers: Record<string, string>; body: string | Buffer };
  write(pieces: string[]): (string | Buffer)[];
  read(body: Buffer): string;
  /** Protobuf strings cannot hold half a character. */
  wholeCharacters?: boolean;
}

export const sse = (data, event?) =>
  `${event ? `event: ${event}\n` : ''}data: ${JSON.stringify(data)}\n\n`;
export const typed = (data) => sse(data, data.type);
export const sseData = (body: Buffer | string) =>
  [...String(body).matchAll(/^data: (\{.*)$/gm)].map((match) => JSON.parse(match[1]));
export const jsonRequest = (value) => ({
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(value),
});
export const chat = (content, extra = {}) =>
  jsonRequest({ model: 'm', max_tokens: 9, messages: [{ role: 'user', content }], ...extra });

export function field(path: number[], value: string | Uint8Array) {
  return path.reduceRight(
    (inner, number) =>
      Buffer.from(
        protobufjs.Writer.create()
          .uint32((number << 3) | 2)
          .bytes(inner)
          .finish(),
      ),
    Buffer.from(value),
  );
}

export function fieldAt(path: number[], message: Uint8Array): Buffer | undefined {
  if (path.length === 0) return Buffer.from(message);
  const reader = protobufjs.Reader.create(message);
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    if (tag === ((path[0] << 3) | 2)) return fieldAt(path.slice(1), reader.bytes());
    reader.skipType(tag & 7);
  }
}

export function envelope(payload: Buffer | string, flags = 0) {
  const head = Buffer.of(flags, 0, 0, 0, 0);
  head.writeUInt32BE(Buffer.byteLength(payload), 1);
  return Buffer.concat([head, Buffer.from(payload)]);
}

export function unenvelope(body: Buffer) {
  const frames = [];
  for (let at = 0; at < body.length; at += 5 + body.readUInt32BE(at + 1)) {
    frames.push({
      flags: body[at],
      payload: body.subarray(at + 5, at + 5 + body.readUInt32BE(at + 1)),
    });
  }
  return frames;
}

function awsFrame(event: string, data: object) {
  const header = Buffer.from(`\x0b:event-type\x07\x00${String.fromCharCode(event.length)}${event}`);
  const frame = Buffer.concat([
    Buffer.alloc(12),
    header,
    Buffer.from(JSON.stringify(data)),
    Buffer.alloc(4),
  ]);
  frame.writeUInt32BE(frame.length);
  frame.writeUInt32BE(header.length, 4);
  frame.writeUInt32BE(crc32(frame.subarray(0, 8)), 8);
  frame.writeUInt32BE(crc32(frame.subarray(0, -4)), frame.length - 4);
  return frame;
}

function awsPayloads(body: Buffer) {
  const payloads = [];
  for (let at = 0; at < body.length; at += body.readUInt32BE(at)) {
    const frame = body.subarray(at, at + body.readUInt32BE(at));
    if (crc32(frame.subarray(0, -4)) !== frame.readUInt32BE(frame.length - 4))
      throw new Error('bad checksum');
    payloads.push(JSON.parse(frame.subarray(12 + frame.readUInt32BE(4), -4).toString()));
  }
  return payloads;
}

const prefixes = (pieces: string[]) => pieces.map((_, at) => pieces.slice(0, at + 1).join(''));
const geminiChunk = (text, last) => ({
  candidates: [
    { content: { role: 'model', parts: [{ text }] }, ...(last && { finishReason: 'STOP' }) },
  ],
  modelVersion: 'm',
});
const geminiChunks = (pieces) =>
  pieces.map((text, at) => geminiChunk(text, at === pieces.length - 1));
const geminiText = (chunks) =>
  chunks.map((chunk) => chunk.candidates[0].content.parts[0].text).join('');
const geminiRequest = (text) => jsonRequest({ contents: [{ role: 'user', parts: [{ text }] }] });
export const openaiChunk = (delta, finish_reason = null) =>
  sse({
    id: 'chatcmpl-1',
    object: 'chat.completion.chunk',
    model: 'm',
    choices: [{ index: 0, delta, finish_reason }],
  });

export function responsesEvents(pieces: string[]) {
  const text = pieces.join('');
  const at = { item_id: 'msg_1', output_index: 0, content_index: 0 };
  const part = { type: 'output_text', text };
  const item = { id: 'msg_1', type: 'message', role: 'assistant', content: [part] };
  const response = { id: 'resp_1', object: 'response', model: 'm' };
  const usage = { input_tokens: 3, output_tokens: 4 };
  return [
    { type: 'response.created', response: { ...response, output: [] } },
    ...pieces.map((delta) => ({ type: 'response.output_text.delta', ...at, delta })),
    { type: 'response.output_text.done', ...at, text },
    { type: 'response.content_part.done', ...at, part },
    { type: 'response.output_item.done', output_index: 0, item },
    {
      type: 'response.completed',
      response: { ...response, status: 'completed', output: [item], usage },
    },
  ];
}

export function responsesText(events) {
  const text = events.map((event) => event.delta ?? '').join('');
  const [done, part, item, completed] = events.slice(-4);
  const repeats = [
    done.text,
    part.part.text,
    item.item.content[0].text,
    completed.response.output[0].content[0].text,
  ];
  if (repeats.some((repeat) => repeat !== text))
    throw new Error(`closing events differ: ${[text, ...repeats]}`);
  return text;
}

export const STREAMS: Record<string, StreamFormat> = {
  'OpenAI chat': {
    url: 'https://api.openai.com/v1/chat/completions',
    type: 'text/event-stream',
    request: chat,
    write: (pieces) => [
      ...pieces.map((content) => openaiChunk({ content })),
      openaiChunk({}, 'stop'),
      'data: [DONE]\n\n',
    ],
    read: (body) =>
      sseData(body)
        .map((chunk) => chunk.choices[0].delta.content ?? '')
        .join(''),
  },
  'OpenAI Responses': {
    url: 'https://api.openai.com/v1/responses',
    type: 'text/event-stream',
    request: (input) => jsonRequest({ model: 'm', input }),
    write: (pieces) => responsesEvents(pieces).map(typed),
    read: (body) => responsesText(sseData(body)),
  },
  Anthropic: {
    url: 'https://api.anthropic.com/v1/messages',
    type: 'text/event-stream',
    request: chat,
    write: (pieces) =>
      [
        { type: 'message_start', message: { model: 'm', role: 'assistant', content: [] } },
        { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
        ...pieces.flatMap((text) => [
          { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } },
          { type: 'ping' },
        ]),
        { type: 'content_block_stop', index: 0 },
        { type: 'message_stop' },
      ].map(typed),
    read: (body) =>
      sseData(body)
        .map((event) => event.delta?.text ?? '')
        .join(''),
  },
  'Gemini events': {
    url: 'https://generativelanguage.googleapis.com/v1beta/models/m:streamGenerateContent?alt=sse',
    type: 'text/event-stream',
    request: geminiRequest,
    write: (pieces) =>
      geminiChunks(pieces).map((chunk) => `data: ${JSON.stringify(chunk)}\r\n\r\n`),
    read: (body) => geminiText(sseData(body)),
  },
  'Gemini array': {
    url: 'https://generativelanguage.googleapis.com/v1beta/models/m:streamGenerateContent',
    type: 'application/json',
    request: geminiRequest,
    write: (pieces) => [
      ...geminiChunks(pieces).map(
        (chunk, at) => (at ? '\n,\r\n' : '[') + JSON.stringify(chunk, null, 2),
      ),
      '\n]',
    ],
    read: (body) => geminiText(JSON.parse(body.toString())),
  },
  Ollama: {
    url: 'https://ollama.com/api/chat',
    type: 'application/x-ndjson',
    request: chat,
    write: (pieces) =>
      [...pieces, ''].map(
        (content, at) =>
          `${JSON.stringify({ model: 'm', message: { role: 'assistant', content }, done: at === pieces.length })}\n`,
      ),
    read: (body) =>
      body
        .toString()
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line).message.content)
        .join(''),
  },
  'Cohere v2': {
    url: 'https://api.cohere.com/v2/chat',
    type: 'text/event-stream',
    request: chat,
    write: (pieces) =>
      [
        ...pieces.map((text) => ({
          type: 'content-delta',
          index: 0,
          delta: { message: { content: { text } } },
        })),
        { type: 'content-end', index: 0 },
      ].map(typed),
    read: (body) =>
      sseData(body)
        .map((event) => event.delta?.message.content.text ?? '')
        .join(''),
  },
  'Bedrock Converse': {
    url: 'https://bedrock-runtime.us-east-1.amazonaws.com/model/m/converse-stream',
    type: 'application/vnd.amazon.eventstream',
    request: (text) => jsonRequest({ messages: [{ role: 'user', content: [{ text }] }] }),
    write: (pieces) => [
      ...pieces.map((text) =>
        awsFrame('contentBlockDelta', { contentBlockIndex: 0, delta: { text } }),
      ),
      awsFrame('contentBlockStop', { contentBlockIndex: 0 }),
    ],
    read: (body) =>
      awsPayloads(body)
        .map((payload) => payload.delta?.text ?? '')
        .join(''),
  },
  ChatGPT: {
    url: 'https://chatgpt.com/backend-api/f/conversation',
    type: 'text/event-stream',
    request: (text) =>
      jsonRequest({
        action: 'next',
        messages: [{ author: { role: 'user' }, content: { content_type: 'text', parts: [text] } }],
      }),
    write: ([first, ...rest]) => {
      const content = { content_type: 'text', parts: [first] };
      const message = { id: 'a', author: { role: 'assistant' }, content, recipient: 'all' };
      return [
        sse({ p: '', o: 'add', v: { message, conversation_id: 'c' }, c: 0 }, 'delta'),
        ...rest.map((v, at) =>
          sse(at ? { v } : { p: '/message/content/parts/0', o: 'append', v }, 'delta'),
        ),
        'data: [DONE]\n\n',
      ];
    },
    read: (body) =>
      sseData(body)
        .map(({ v }) => v.message?.content.parts[0] ?? v)
        .join(''),
  },
  'Gemini snapshots': {
    url: 'https://gemini.google.com/_/BardChatUi/data/assistant.lamda.BardFrontendService/StreamGenerate',
    type: 'application/json',
    request: (text) => ({
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
      body: `f.req=${encodeURIComponent(JSON.stringify([null, JSON.stringify([[text]])]))}`,
    }),
    write: (pieces) => [
      ")]}'\n\n",
      ...prefixes(pieces).map((text) => {
        const rows = JSON.stringify([
          ['wrb.fr', null, JSON.stringify([null, ['c_1', 'r_1'], null, null, [['rc_1', [text]]]])],
        ]);
        return `${rows.length + 2}\n${rows}\n`;
      }),
    ],
    read(body) {
      const frames = [...body.toString().matchAll(/^(\d+)\n([^\n]*)\n/gm)];
      if (frames.some(([, count, rows]) => Number(count) !== rows.length + 2))
        throw new Error('bad count');
      return JSON.parse(JSON.parse(frames.at(-1)[2])[0][2])[4][0][1][0];
    },
  },
  Cursor: {
    url: 'https://agent.api5.cursor.sh/agent.v1.AgentService/Run',
    type: 'application/connect+proto',
    wholeCharacters: true,
    request: (text) => ({
      headers: { 'content-type': 'application/connect+proto' },
      body: envelope(field([1, 2, 1, 1, 1], text)),
    }),
    write: (pieces) => [
      ...pieces.map((text) => envelope(field([1, 1, 1], text))),
      envelope('{}', 2),
    ],
    read: (body) =>
      unenvelope(body)
        .map(({ flags, payload }) => (flags ? '' : fieldAt([1, 1, 1], payload)))
        .join(''),
  },
};
