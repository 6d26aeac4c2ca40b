import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { MAIL, startLacuna } from '../support/lacuna.js';
import { openaiChunk, typed } from '../support/streams.js';
import { startUpstream } from '../support/upstream.js';

const SECRETS = [
  ['AKIA', 'Q3EGRIB7', 'ZT5XK2WM'].join(''),
  ['s3cr', 'Et-Pw', '91xQ'].join(''),
  ['Zx9', 'kQ2v', 'Lm8Rt4Wb'].join(''),
  [
    '-----BEGIN ',
    'PRIVATE KEY-----\n',
    `${'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC'.repeat(2)}\n`.repeat(3),
    '-----END ',
    'PRIVATE KEY-----',
  ].join(''),
  MAIL,
];
const ENV = `AWS_ACCESS_KEY_ID=${SECRETS[0]}\nDATABASE_URL=postgres://app:${SECRETS[1]}@db.internal/app\nSMTP_PASSWORD="${SECRETS[2]}"\nKEY="${SECRETS[3]}"\nOWNER=${MAIL}\nPORT=1\n`;

/** The model: it reads the file, writes it with a change, does both again, and sums up. */
function model(turn: number, lastResult: string) {
  const text = `Step ${turn}. I could ask helpdesk@made-up-by-model.com.`;
  if (turn === 4) return { text: `Done. It held ${JSON.stringify(lastResult)}` };
  if (turn % 2 === 0) return { text, name: 'read', input: {} };
  return {
    text,
    name: 'write',
    input: { content: lastResult.replace(/PORT=\d/, `PORT=${turn + 1}`) },
  };
}

const pieces = (text) => text.match(/[^]{1,9}/g);
const wrote = [];

function serve(request, response) {
  const { messages } = JSON.parse(request.body);
  const turn = messages.filter(({ role }) => role === 'assistant').length;
  const last = messages.at(-1).content;
  const step = model(turn, last[0].content ?? last);
  const { text, name, input } = step;
  const id = `call_${turn}`;
  wrote.push(step);
  const frames = request.url.includes('messages')
    ? [
        {
          type: 'message_start',
          message: { id: 'msg', role: 'assistant', model: 'm', content: [], usage: {} },
        },
        { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
        ...pieces(text).map((text) => ({
          type: 'content_block_delta',
          index: 0,
          delta: { type: 'text_delta', text },
        })),
        { type: 'content_block_stop', index: 0 },
        ...(name
          ? [
              {
                type: 'content_block_start',
                index: 1,
                content_block: { type: 'tool_use', id, name, input: {} },
              },
              ...pieces(JSON.stringify(input)).map((partial_json) => ({
                type: 'content_block_delta',
                index: 1,
                delta: { type: 'input_json_delta', partial_json },
              })),
              { type: 'content_block_stop', index: 1 },
            ]
          : []),
        { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 1 } },
        { type: 'message_stop' },
      ].map(typed)
    : [
        ...pieces(text).map((content) => openaiChunk({ role: 'assistant', content })),
        ...(name ? pieces(JSON.stringify(input)) : []).map((piece, at) =>
          openaiChunk({
            tool_calls: [
              {
                index: 0,
                ...(at === 0 && { id, type: 'function' }),
                function: { ...(at === 0 && { name }), arguments: piece },
              },
            ],
          }),
        ),
        openaiChunk({}, 'stop'),
        'data: [DONE]\n\n',
      ];
  response.setHeader('content-type', 'text/event-stream');
  for (const frame of frames) response.write(frame);
  response.end();
}

let upstream, proxy, folder;
beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'lacuna-agent-'));
  upstream = await startUpstream(serve);
  proxy = await startLacuna({ upstream });
});
afterAll(async () => {
  await proxy.close();
  await upstream.close();
  rmSync(folder, { recursive: true });
});

const AGENTS = {
  Anthropic: {
    async turn(messages, runTool) {
      const sdk = new Anthropic({
        apiKey: 'test',
        baseURL: 'https://api.anthropic.com',
        fetch: proxy.client.fetch,
      });
      const { content } = await sdk.messages
        .stream({ model: 'm', max_tokens: 9, messages })
        .finalMessage();
      messages.push({ role: 'assistant', content });
      const call = content.find(({ type }) => type === 'tool_use');
      if (call)
        messages.push({
          role: 'user',
          content: [
            { type: 'tool_result', tool_use_id: call.id, content: runTool(call.name, call.input) },
          ],
        });
    },
    stepOf: ({ content: [{ text }, { name, input }] }) => ({ text, name, input }),
  },
  OpenAI: {
    async turn(messages, runTool) {
      const sdk = new OpenAI({
        apiKey: 'test',
        baseURL: 'https://api.openai.com/v1',
        fetch: proxy.client.fetch,
      });
      const { content, tool_calls } = await sdk.chat.completions
        .stream({ model: 'm', messages })
        .finalMessage();
      messages.push({ role: 'assistant', content, tool_calls });
      for (const { id, function: call } of tool_calls ?? []) {
        messages.push({
          role: 'tool',
          tool_call_id: id,
          content: runTool(call.name, JSON.parse(call.arguments)),
        });
      }
    },
    stepOf: ({ content, tool_calls: [{ function: call }] }) => ({
      text: content,
      name: call.name,
      input: JSON.parse(call.arguments),
    }),
  },
};

it.each(Object.entries(AGENTS))(
  'an agent on the %s SDK edits a .env file that the vendor never sees',
  async (name, agent) => {
    const file = join(folder, `${name}.env`);
    writeFileSync(file, ENV);
    upstream.requests.length = wrote.length = 0;
    const messages = [{ role: 'user', content: `Change the port, for ${MAIL}` }];
    for (let turn = 0; turn < 5; turn++) {
      await agent.turn(messages, (tool, input) => {
        if (tool === 'write') writeFileSync(file, input.content);
        return readFileSync(file, 'utf8');
      });
    }

    expect(readFileSync(file, 'utf8')).toBe(ENV.replace('PORT=1', 'PORT=4'));
    const bodies = upstream.requests.map(({ body }) => body.toString());
    expect(bodies).toHaveLength(5);
    for (const secret of SECRETS)
      expect(bodies.join()).not.toContain(secret.split('\n').at(-2) ?? secret);
    for (const [turn, body] of bodies.slice(0, -1).entries()) {
      const history = body.slice(0, body.lastIndexOf(']'));
      expect(bodies[turn + 1].slice(0, history.length)).toBe(history);
    }
    const replayed = JSON.parse(bodies[4]).messages.filter(({ role }) => role === 'assistant');
    expect(replayed.map(agent.stepOf)).toEqual(wrote.slice(0, 4));
    const audited = await proxy.event(
      ({ adapter, findings }) =>
        adapter === name.toLowerCase() && findings.some(({ action }) => action === 'restore'),
    );
    expect(audited.findings.filter(({ action }) => action === 'restore')).toHaveLength(
      SECRETS.length,
    );
  },
);
