import {
  allStrings,
  countCharacters,
  cut,
  fieldsOf,
  isObject,
  lines,
  messageText,
  objectsIn,
  parseJson,
  RAW_LIMIT,
  stringOf,
  textOf,
  type Fields,
} from './flatten.js';

export type Endpoint =
  'chat' | 'responses' | 'messages' | 'embeddings' | 'completion' | 'gemini' | 'other';

export interface SummaryMessage {
  role: string;
  content: string;
  name?: string;
}

/** A request as flat text, for people to read. It leaves things out, so hooks never see it. */
export interface RequestSummary {
  provider: string;
  endpoint: Endpoint;
  model: string;
  stream: boolean;
  system: string;
  messages: SummaryMessage[];
  tools: { name: string; description: string }[];
  extra: Record<string, unknown>;
  prompt_text: string;
  last_user_message: string;
  preview: string;
  message_count: number;
  char_count: number;
}

const PREVIEW_LIMIT = 480;

const ENDPOINTS: readonly [RegExp, Endpoint][] = [
  [/chat\/completions/, 'chat'],
  [/\/responses|responses$/, 'responses'],
  [/\/messages|messages$/, 'messages'],
  [/embed/, 'embeddings'],
  [/completions|generate$/, 'completion'],
  [/generatecontent/, 'gemini'],
];

const TAKES_INPUT: readonly Endpoint[] = ['responses', 'embeddings', 'other'];

const EXTRA = new Set([
  'tool_choice',
  'temperature',
  'max_tokens',
  'max_completion_tokens',
  'top_p',
  'n',
  'user',
  'metadata',
  'response_format',
]);

/** `system` is the text that stands outside the messages. */
interface Conversation {
  system?: string;
  messages: SummaryMessage[];
}

function detectEndpoint(path: string, body: Fields): Endpoint {
  const byPath = ENDPOINTS.find(([pattern]) => pattern.test(path.toLowerCase()));
  if (byPath) return byPath[1];
  if ('messages' in body) return 'chat';
  return 'prompt' in body ? 'completion' : 'other';
}

function fromUser(content: string): SummaryMessage[] {
  return content === '' ? [] : [{ role: 'user', content }];
}

function roleOf(entry: Fields): string {
  return stringOf(entry.role) || 'user';
}

function chatMessage(entry: Fields): SummaryMessage {
  const name = stringOf(entry.name);
  return { role: roleOf(entry), content: messageText(entry), ...(name !== '' && { name }) };
}

function conversationOf(body: Fields, endpoint: Endpoint): Conversation {
  if (Array.isArray(body.messages)) {
    return { system: textOf(body.system), messages: objectsIn(body.messages).map(chatMessage) };
  }
  if (typeof body.prompt === 'string' || Array.isArray(body.prompt)) {
    return { messages: fromUser([body.prompt].flat().map(stringOf).join('\n')) };
  }
  if ('input' in body && TAKES_INPUT.includes(endpoint)) {
    const items = objectsIn(body.input);
    const listed = items.some((item) => 'role' in item);
    const messages = listed ? items.map(chatMessage) : fromUser(textOf(body.input));
    return { system: textOf(body.instructions), messages };
  }
  if (Array.isArray(body.contents)) {
    const messages = objectsIn(body.contents).map((entry) => ({
      role: roleOf(entry),
      content: textOf(entry.parts),
    }));
    return { system: textOf(fieldsOf(body.systemInstruction).parts), messages };
  }
  if (typeof body.message !== 'string') return { messages: [] };
  const history = objectsIn(body.chat_history).map((entry) => ({
    role: roleOf(entry).toLowerCase(),
    content: stringOf(entry.message),
  }));
  return { messages: [...history, ...fromUser(body.message)] };
}

function toolOf(entry: Fields): RequestSummary['tools'][number] {
  const { name, description } = isObject(entry.function) ? entry.function : entry;
  return {
    name: stringOf(name) || stringOf(entry.type) || 'tool',
    description: stringOf(description),
  };
}

function isSystem({ role }: SummaryMessage): boolean {
  return role === 'system' || role === 'developer';
}

export function summarize(path: string, bytes: Buffer, provider: string): RequestSummary {
  const document = parseJson(bytes);
  const body = fieldsOf(document);
  const endpoint = detectEndpoint(path, body);
  const { system: instructions = '', messages } = conversationOf(body, endpoint);
  if (messages.length === 0 && instructions === '') {
    const raw = document === undefined;
    messages.push(...fromUser(raw ? bytes.toString('utf8', 0, RAW_LIMIT) : allStrings(document)));
  }

  const contents = (list: SummaryMessage[]): string[] => list.map(({ content }) => content);
  const system = lines([instructions, ...contents(messages.filter(isSystem))]);
  const spoken = contents(messages.filter((message) => !isSystem(message)));
  const promptText = lines([system, ...spoken], '\n\n');
  const lastUser = messages.findLast(({ role }) => role === 'user')?.content ?? '';
  return {
    provider,
    endpoint,
    model: stringOf(body.model),
    stream: Boolean(body.stream),
    system,
    messages,
    tools: objectsIn(body.tools).map(toolOf),
    extra: Object.fromEntries(Object.entries(body).filter(([key]) => EXTRA.has(key))),
    prompt_text: promptText,
    last_user_message: lastUser,
    preview: cut((lastUser || promptText).trim(), PREVIEW_LIMIT).replaceAll('\n', ' '),
    message_count: messages.length,
    char_count: countCharacters(promptText),
  };
}
