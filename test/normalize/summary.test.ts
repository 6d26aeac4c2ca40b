import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { extractResponseText, summarizeRequest } from '../../src/index.js';

const summary = (path: string, body: unknown) => summarizeRequest(path, JSON.stringify(body));
const user = (content: unknown) => ({ role: 'user', content });

describe('summarizeRequest', () => {
  it('gives every field', async () => {
    const body = {
      model: 'm',
      system: 'Be terse.',
      max_tokens: 50,
      messages: [user('Sum\nthis ')],
    };
    expect(await summarizeRequest('v1/messages', JSON.stringify(body), 'acme')).toStrictEqual({
      provider: 'acme',
      endpoint: 'messages',
      model: 'm',
      stream: false,
      system: 'Be terse.',
      messages: [user('Sum\nthis ')],
      tools: [],
      extra: { max_tokens: 50 },
      prompt_text: 'Be terse.\n\nSum\nthis ',
      last_user_message: 'Sum\nthis ',
      preview: 'Sum this',
      message_count: 1,
      char_count: 20,
    });
  });

  it.each([
    ['V1/Chat/Completions', {}, 'chat'],
    ['responses', {}, 'responses'],
    ['v1/messages/count_tokens', {}, 'messages'],
    ['models/m:embedContent', {}, 'embeddings'],
    ['v1/completions', { messages: [] }, 'completion'],
    ['api/generate', {}, 'completion'],
    ['models/m:streamGenerateContent', {}, 'gemini'],
    ['go', { messages: [], prompt: '' }, 'chat'],
    ['go', { prompt: '' }, 'completion'],
    ['go', {}, 'other'],
  ])('takes %s with %j for %s', async (path, body, endpoint) => {
    expect((await summary(path, body)).endpoint).toBe(endpoint);
  });

  it('flattens parts, calls and tools', async () => {
    const parts = [
      { type: 'text', text: 'a' },
      ...['image_url', 'input_audio', 'file', 'novel'].map((type) => ({ type })),
      { type: 'tool_use', name: 'f', input: { n: 1 } },
      { type: 'tool_result', content: [{ text: 'b' }] },
    ];
    const call = { function: { name: 'f', arguments: '{}' } };
    const flat = 'a\n[image]\n[audio]\n[file]\n[tool_use f] {"n":1}\nb';
    expect(
      await summary('v1/chat/completions', {
        stream: true,
        messages: [
          { role: 'system', content: 'One' },
          { role: 'developer', content: 'Two' },
          { ...user(parts), name: 'dana' },
          { role: 'assistant', content: null, tool_calls: [call] },
        ],
        tools: [
          { function: { name: 'f', description: 'F' } },
          { name: 'g' },
          { type: 'search' },
          {},
        ],
      }),
    ).toMatchObject({
      stream: true,
      system: 'One\nTwo',
      messages: [{}, {}, { ...user(flat), name: 'dana' }, { content: '[tool_call f] {}' }],
      tools: [{ name: 'f', description: 'F' }, { name: 'g' }, { name: 'search' }, { name: 'tool' }],
      prompt_text: `One\nTwo\n\n${flat}\n\n[tool_call f] {}`,
      last_user_message: flat,
    });
  });

  it.each([
    ['v1/completions', { prompt: ['a', 'b'] }, '', [user('a\nb')]],
    ['v1/responses', { instructions: 's', input: 'a' }, 's', [user('a')]],
    ['v1/responses', { input: [user([{ type: 'input_text', text: 'a' }])] }, '', [user('a')]],
    ['v1/embeddings', { input: ['a', 'b'] }, '', [user('a\nb')]],
    [
      'models/m:generateContent',
      { systemInstruction: { parts: [{ text: 's' }] }, contents: [{ parts: [{ text: 'a' }] }] },
      's',
      [user('a')],
    ],
    [
      'v1/chat',
      { message: 'b', chat_history: [{ role: 'CHATBOT', message: 'a' }] },
      '',
      [{ role: 'chatbot', content: 'a' }, user('b')],
    ],
    ['go', { a: ['x', '', 1], b: { c: 'y' } }, '', [user('x\ny')]],
  ])('reads %s with %j', async (path, body, system, messages) => {
    expect(await summary(path, body)).toMatchObject({ system, messages, model: '' });
  });

  it('keeps to its limits, counting code points', async () => {
    const nested = (depth: number) => `${'['.repeat(depth)}"a"${']'.repeat(depth)}`;
    expect((await summarizeRequest('', nested(12))).prompt_text).toBe('a');
    expect((await summarizeRequest('', nested(13))).prompt_text).toBe('');
    expect((await summarizeRequest('', nested(100_000))).char_count).toBe(20_000);
    expect((await summarizeRequest('', Buffer.of(0x61, 0xff))).preview).toBe('a\ufffd');
    const long = await summary('', { prompt: '😀'.repeat(500) });
    expect(long).toMatchObject({ preview: '😀'.repeat(480), char_count: 500 });
  });
});

describe('extractResponseText', () => {
  const events = (...list: unknown[]) =>
    `${list.map((data) => `event: e\r\ndata: ${JSON.stringify(data)}\r\n\r\n`).join('')}data: [DONE]`;
  const call = { function: { name: 'f', arguments: '{}' } };

  it.each([
    ['', ''],
    [events({ choices: [{ delta: { content: 'a' } }] }, { choices: [{ text: 'b' }] }), 'ab'],
    [events({ type: 'content_block_delta', delta: { text: 'a' } }, { type: 'ping' }), 'a'],
    [events({ type: 'response.output_text.delta', delta: 'a' }, { delta: 'b' }), 'a'],
    [
      { choices: [{ message: { content: 'a', tool_calls: [call] } }, { text: 'b' }] },
      'a\n[tool_call f] {}\nb',
    ],
    [{ content: [{ text: 'a' }, { text: 'b' }], text: 'c' }, 'a\nb'],
    [{ output: [{ type: 'reasoning' }, { content: [{ text: 'a' }] }], output_text: 'b' }, 'a'],
    [{ output_text: 'a' }, 'a'],
    [{ candidates: [{ content: { parts: [{ text: 'a' }] } }] }, 'a'],
    [{ message: { content: 'a' } }, 'a'],
    [{ response: 'a', text: 'b' }, 'a'],
    [{ text: 'a', id: 'b' }, 'a'],
    [{ error: { message: 'a', type: 'b' } }, 'a\nb'],
    ['["a"]', '["a"]'],
  ])('reads %j', async (body, text) => {
    expect(await extractResponseText(typeof body === 'string' ? body : JSON.stringify(body))).toBe(
      text,
    );
  });

  it('cuts a body of no known shape', async () => {
    expect(await extractResponseText('a'.repeat(30_000))).toHaveLength(20_000);
    expect(await extractResponseText(`{"a":"${'a'.repeat(30_000)}"}`)).toHaveLength(20_000);
  });
});

it('reads any value under any known key without throwing', async () => {
  const keys =
    'messages prompt input contents message chat_history tools function system content parts text type role tool_calls choices output candidates model toString';
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(null, 1, true, 'a', 'tool_use', 'tool_result'),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom(...keys.split(' ')), tie('value'), { maxKeys: 4 }),
    ),
  }));
  const property = fc.asyncProperty(value, async (body) => {
    const { messages, message_count } = await summary('go', body);
    expect(messages.map(({ content }) => typeof content)).toEqual(
      Array(message_count).fill('string'),
    );
    expect(await extractResponseText(JSON.stringify(body))).toBeTypeOf('string');
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
