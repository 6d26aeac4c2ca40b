import {
  allStrings,
  cut,
  fieldsOf,
  isObject,
  lines,
  messageText,
  objectsIn,
  parseJson,
  RAW_LIMIT,
  textOf,
  type Fields,
} from './flatten.js';

const DATA = 'data:';

function eventText(event: Fields): string {
  if (event.type === 'content_block_delta') return textOf(fieldsOf(event.delta).text);
  if (event.type === 'response.output_text.delta') return textOf(event.delta);
  return objectsIn(event.choices)
    .map((choice) => textOf(fieldsOf(choice.delta).content) + textOf(choice.text))
    .join('');
}

function documentText(body: Fields): string {
  const each = (list: unknown, read: (entry: Fields) => string): string =>
    lines(objectsIn(list).map(read));
  if (Array.isArray(body.choices)) {
    return each(body.choices, ({ message, text }) =>
      lines([messageText(fieldsOf(message)), textOf(text)]),
    );
  }
  if (Array.isArray(body.content)) return textOf(body.content);
  if (Array.isArray(body.output)) return each(body.output, (item) => textOf(item.content));
  if (typeof body.output_text === 'string') return body.output_text;
  if (Array.isArray(body.candidates)) {
    return each(body.candidates, ({ content }) => textOf(fieldsOf(content).parts));
  }
  if (isObject(body.message)) return textOf(body.message.content);
  if (typeof body.response === 'string') return body.response;
  return typeof body.text === 'string' ? body.text : cut(allStrings(body), RAW_LIMIT);
}

export function responseText(bytes: Buffer): string {
  const text = new TextDecoder().decode(bytes);
  const events = text.split(/\r\n?|\n/).filter((line) => line.startsWith(DATA));
  if (events.length > 0) {
    const parsed = events.map((line) => parseJson(Buffer.from(line.slice(DATA.length))));
    return parsed.map((event) => eventText(fieldsOf(event))).join('');
  }
  const document = parseJson(bytes);
  return isObject(document) ? documentText(document) : cut(text, RAW_LIMIT);
}
