import { Budget, MESSAGE_LIMITS } from '../../wire/budget.js';
import { json, jsonValue } from '../../wire/containers/json.js';
import { UnreadableError } from '../../wire/errors.js';
import { WireNode } from '../../wire/node.js';

/** How much of a body with no known shape is kept. */
export const RAW_LIMIT = 20_000;
const WALK_DEPTH = 12;

export type Fields = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {};
}

export function objectsIn(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** The value of a JSON text. Undefined is for any other text, and for one past a message's limits. */
export function parseJson(bytes: Buffer): unknown {
  try {
    const root = WireNode.of(bytes, new Budget(MESSAGE_LIMITS)).open(json);
    return root && jsonValue(root);
  } catch (error) {
    if (error instanceof UnreadableError || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** A string as it is, nothing as the empty string, and any other value as JSON. */
export function stringOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

const MARKERS = new Map([
  ['image_url', '[image]'],
  ['image', '[image]'],
  ['input_image', '[image]'],
  ['input_audio', '[audio]'],
  ['audio', '[audio]'],
  ['file', '[file]'],
]);

function partText(part: unknown): string {
  if (!isObject(part)) return typeof part === 'string' ? part : '';
  if ('text' in part) return stringOf(part.text);
  if (part.type === 'tool_result') return textOf(part.content);
  if (part.type !== 'tool_use') return MARKERS.get(stringOf(part.type)) ?? '';
  return `[tool_use ${stringOf(part.name)}] ${JSON.stringify(part.input ?? {})}`;
}

export function lines(texts: readonly string[], separator = '\n'): string {
  return texts.filter((text) => text !== '').join(separator);
}

/** A string, a part or a list of parts, as one text. */
export function textOf(content: unknown): string {
  return Array.isArray(content) ? lines(content.map(partText)) : partText(content);
}

/** A chat message's content, then a line for each of its calls. */
export function messageText(message: Fields): string {
  const calls = objectsIn(message.tool_calls).map((call) => {
    const called = fieldsOf(call.function);
    return `[tool_call ${stringOf(called.name)}] ${stringOf(called.arguments)}`;
  });
  return lines([textOf(message.content), ...calls]);
}

/** Every string of a document, a line each. */
export function allStrings(value: unknown, depth = 0): string {
  if (depth > WALK_DEPTH || typeof value !== 'object' || value === null) {
    return depth <= WALK_DEPTH && typeof value === 'string' ? value : '';
  }
  return lines(Object.values(value).map((inner) => allStrings(inner, depth + 1)));
}

/** The summary counts characters as code points, so a cut never halves one. */
export function cut(text: string, characters: number): string {
  return Array.from(text.slice(0, characters * 2))
    .slice(0, characters)
    .join('');
}

export function countCharacters(text: string): number {
  return text.replace(/[\ud800-\udbff][\udc00-\udfff]/g, '.').length;
}
