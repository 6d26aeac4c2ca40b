const ENTITIES = new Map([
  ['lt', '<'],
  ['gt', '>'],
  ['amp', '&'],
  ['quot', '"'],
  ['apos', "'"],
]);
const ESCAPES = new Map([...ENTITIES].map(([name, char]) => [char, `&${name};`]));

/** The last is how Office writes a control character, which XML cannot hold (ECMA-376, ST_Xstring). */
const ESCAPE =
  /<!\[CDATA\[(.*?)\]\]>|&(\w{2,4});|&#(\d{1,7}|x[\da-fA-F]{1,6});|(?<!_x005F)_x(00[01][\dA-Fa-f])_/gs;

/** Character data or an attribute's value, as a parser hands it on. */
export function unescapeXml(raw: string): string {
  return raw
    .replace(/\r\n?/g, '\n')
    .replace(ESCAPE, (whole, data?: string, name?: string, number?: string, control?: string) => {
      if (data !== undefined) return data;
      if (name !== undefined) return ENTITIES.get(name) ?? whole;
      const code = Number(control === undefined ? `0${number ?? ''}` : `0x${control}`);
      return code <= 0x10ffff ? String.fromCodePoint(code) : whole;
    });
}

export function escapeXml(text: string, inAttribute: boolean): string {
  // eslint-disable-next-line no-control-regex
  return text.replace(inAttribute ? /[<>&"'\0-\x1f]/g : /[<>&\0-\x08\x0b-\x1f]/g, (char) => {
    const code = char.charCodeAt(0);
    if ('\t\n\r'.includes(char)) return `&#${code};`;
    return ESCAPES.get(char) ?? `_x${code.toString(16).toUpperCase().padStart(4, '0')}_`;
  });
}
