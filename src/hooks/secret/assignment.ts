import { asWords, codeAt, holdsAt, matchAt, tailStart } from '../words.js';
import { cases, type Place, type SecretRule } from './rule.js';
import { isStandIn, looksRandom } from './values.js';

const PASSWORDS =
  'pass(?:word|wd|phrase|code|wort)?|pwd|kennwort|contraseña|senha|wachtwoord|mot de passe|пароль|パスワード|密码|密碼';
const KEYWORD = `(?:${PASSWORDS}|secret|token|credentials?|key)`;
/** What may follow the word in a name that still holds the secret itself. */
const SUFFIX = String.raw`(?:[_-]?(?:value|base|prod|production|dev|live|staging|\d{1,2}))?`;
const TYPE = String.raw`(?:: ?&?(?:str|string)(?= ?=))?`;
const NAME_END = String.raw`(?:\\?["']\]?|\*\*)?${TYPE}[ \t]{0,24}`;
const OPERATOR = [
  String.raw`${NAME_END}(?::=|=>|=(?!=)|:(?!:)(?:\*\*)?)`, // code, settings and Markdown
  String.raw`${NAME_END}(?:(?<= )(?:is|ist|es|est):? |[是は])`, // the password is …
  String.raw` (?:for|of|to)(?: [\w.@'-]{1,32}){1,3}(?: is:?|:) `, // the password for the shop is …
  '>', // an XML element
  String.raw`(?<=--[\w-]{1,40}) `, // a command's flag
].join('|');
const OPENING = String.raw`${KEYWORD}${SUFFIX}(?<operator>${OPERATOR})(?<space>[ \t]{0,24})`;
const QUOTED = String.raw`(?<quote>\\?["'\`])(?<quoted>(?:(?!\k<quote>)(?:\\.|[^\n\\])){6,512})\k<quote>`;
const BARE = String.raw`(?<bare>[^\s"'\`<>\\\u3000-\uffff]{6,512})`;
const ASSIGNMENT = new RegExp(`${OPENING}(?:${QUOTED}|${BARE})`, 'iy');
const OPEN_QUOTE = new RegExp(
  String.raw`(?<=${OPENING})(?<quote>\\?["'\`])(?:(?!\k<quote>)(?:\\.|[^\n\\])){0,512}\\?$`,
  'gi',
);
const LETTER_K = 0x6b;
const LETTER_Y = 0x79;
const NAME_START = /(?<=([\w.-]{0,48}))/y;
const IN_BADGE = /(?<=\.svg\?)/y;
const IN_QUERY = /(?<=[?&][\w-]{0,48})/y;

const PASSWORD_NAME = new RegExp(`(?:^| |db|pg|user|admin|root|[^ -~])(?:${PASSWORDS})$`);
const KINDS_OF_KEY =
  'api|secret|private|access|auth|signing|encryption|master|account|licen[sc]e|app|application|client|subscription|service|admin|hmac|aes';
const KEY_NAME = new RegExp(`(?:secret|token|credentials?|(?:${KINDS_OF_KEY}) ?key)$`);
/** Most keys in code are those of maps and caches. */
const AFTER_KIND = new RegExp(`(?<=(?:${KINDS_OF_KEY})[_.-]?)`, 'iy');
/** Tokens and keys that point to something, or are meant to be seen. */
const HARMLESS_NAME =
  /\b(?:page|paging|pagination|next|prev|previous|continuation|cursor|sync|resume|cancel|cancellation|idempotency|request|csrf|xsrf|public|publishable|cache|partition|sort|primary|foreign|storage|gpg|site) ?(?:\w+ )?(?:token|key)$/;

const LOCATION =
  /^(?:[a-z+]+:\/\/|[.~]{0,2}\/[\w.-]+(?:\/|$)|[A-Z]:\\|arn:|urn:)|\.(?:pem|key|json|txt|js|ts)$/;
/** A member, a call, an index or a type. */
const CODE =
  /^[!&*(@]{0,2}[A-Za-z_$][\w$]*(?:[?!]?\.[A-Za-z_$#][\w$]*(?![\w$-])|[([]|::|->|[?&|]{2}|[)}\]]|&\d+\?|[,;:=?][!\w$({[])|^[[{(/]|^![01]\W|^\d+(?:[,;)}]|===)|[({[]$/;
/** Most of what stands after such a name in code, told apart before any dearer test. */
const VARIABLE = /^(?=[\w.]{0,40}[a-z]{5})[A-Za-z_.]+(?:[([]|[,;)]*$)/;
/** It has a digit and then a symbol that no expression would have there. */
const GENERATED = /^\w*\d[^.]*\w(?:[@#%^]|!\w)[^.]*$/;
const CONSTANT = /^[A-Z]+(?:_[A-Z\d]+)+$/;
const ABOUT_PASSWORDS = /pass|pwd|secret|token|credential/i;
const NOT_A_VALUE =
  /^(?:true|false|null|none|nil|undefined|string|required|optional|hidden|include|text|empty|unknown|default|base64|utf-?8|u?int\d*\w*|0x[\da-f]{1,8})$/i;

/** How sure the syntax is that the value is data: in code, a bare word is a variable. */
type Syntax = 'environment' | 'literal' | 'bare';

function isPassword(value: string, syntax: Syntax): boolean {
  if (NOT_A_VALUE.test(value) || CONSTANT.test(value) || value.length < 6) return false;
  if (/[^\p{Script=Latin}\p{ASCII}]/u.test(value) && !/\d/.test(value)) return false;
  // Labels, messages and the names of fields speak of passwords; real ones add digits.
  if (ABOUT_PASSWORDS.test(value) && !/\d\d|\d\w|[!@#$%]/.test(value)) return false;
  if (value.includes(' '))
    return /^(?:[a-z]{3,} ){3,}[a-z]{3,}$|^(?=.*\d)(?!.*[a-z] [a-z]+ [a-z])/.test(value);
  if (syntax !== 'bare') return !/^\p{Lu}\p{Ll}+:?$/u.test(value);
  return !/^\d+[.-][\d.-]+$/.test(value) && (/\d|\w[!@#$%^&*]/.test(value) || looksRandom(value));
}

function isKey(value: string, syntax: Syntax): boolean {
  if (value.length < 10 || !/^[!-~]+$/.test(value) || CONSTANT.test(value)) return false;
  if (/^pk_(?:live|test)_/.test(value)) return false;
  if (looksRandom(value)) return true;
  if (!/[a-z]/i.test(value) || new Set(value).size < 8) return false;
  if (syntax === 'environment') return /\d/.test(value) || !value.includes('_');
  return (syntax === 'literal' ? /\d{3}/ : /\d{4}/).test(value);
}

function isSecret(name: string, value: string, syntax: Syntax): boolean {
  const words = asWords(name.replaceAll('.', ' ')).replace(
    / ?(?:value|base|prod|production|dev|live|staging|\d+)$/,
    '',
  );
  if (HARMLESS_NAME.test(words) || isStandIn(value) || LOCATION.test(value)) return false;
  if (PASSWORD_NAME.test(words)) {
    // By itself, `pass` is as often a test's result or a compiler's stage.
    return isPassword(value, words === 'pass' ? 'bare' : syntax);
  }
  if (KEY_NAME.test(words)) return isKey(value, syntax);
  return (
    /(?:^|_)KEY$/.test(name) && value.length >= 16 && looksRandom(value) && isKey(value, 'bare')
  );
}

function upTo(text: string, stop: RegExp): string {
  const end = text.search(stop);
  return end < 0 ? text : text.slice(0, end);
}

/** Cuts off what ends the statement, the sentence or the field. */
function bareValue(bare: string, inQuery: boolean): string {
  const field = inQuery ? upTo(bare, /[&#)\]]/) : bare;
  const value = upTo(field, /[;&,](?=[\w-]{1,40}=)|;(?=[A-Z][a-z]+$)|&(?:quot|[lg]t|#\w+);/);
  const closers = /[([{]/.test(value) ? '.,;:?' : '.,;:?)]}';
  let end = value.length;
  while (end > 0 && closers.includes(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}

function assignedAt(text: string, at: number): Place | undefined {
  const plainKey = (codeAt(text, at) | 0x20) === LETTER_K && codeAt(text, at + 2) === LETTER_Y;
  if (plainKey && !holdsAt(AFTER_KIND, text, at)) return undefined;
  const found = matchAt(ASSIGNMENT, text, at);
  if (!found?.groups || holdsAt(IN_BADGE, text, at)) return undefined;
  const { operator = '', space = '', quote = '', quoted, bare = '' } = found.groups;
  if ((operator !== '=' || space !== '') && VARIABLE.test(bare)) return undefined;
  const written = quoted === undefined ? bare : quote + quoted + quote;
  const valueAt = at + found[0].length - written.length;
  const nameEnd = valueAt - space.length - operator.length;
  const name = (matchAt(NAME_START, text, at)?.[1] ?? '') + text.slice(at, nameEnd);
  if (quoted !== undefined) {
    const start = valueAt + quote.length;
    return isSecret(name, quoted, 'literal') ? { start, end: start + quoted.length } : undefined;
  }
  const value = bareValue(bare, holdsAt(IN_QUERY, text, at));
  const inEnvironment = operator === '=' && space === '' && /^[A-Z][A-Z\d_]*$/.test(name);
  const generated = (inEnvironment ? /\d/ : GENERATED).test(value);
  if (CODE.test(value) && !generated) return undefined;
  if (/^\[?REDACTED|^LCN-/.test(bare)) return undefined;
  const secret = isSecret(name, value, inEnvironment ? 'environment' : 'bare');
  return secret ? { start: valueAt, end: valueAt + value.length } : undefined;
}

export const NAMED_SECRET: SecretRule = {
  name: 'named_secret',
  triggers: [
    ...cases('pass', 'pwd', 'secret', 'token', 'credential', 'key'),
    ...cases('kennwort', 'contraseña', 'senha', 'wachtwoord', 'mot de passe', 'пароль'),
    'パスワード',
    ...['密码', '密碼'].flatMap((word) => Array.from(':=是 "', (next) => word + next)),
  ],
  precise: false,
  confirm: assignedAt,
};

const MENTIONS_SECRET = new RegExp(KEYWORD, 'i');

/** The whole text, if it is a secret by the key that it stands under. */
export function secretUnderKey(text: string, key: string): Place | undefined {
  if (text.length > 512 || key.length > 100 || !MENTIONS_SECRET.test(key)) return undefined;
  const value = text.trim();
  const start = text.indexOf(value);
  const secret = !value.includes('\n') && isSecret(key, value, 'literal');
  return secret ? { start, end: start + value.length } : undefined;
}

/** Where the value starts whose closing quote has not come yet. */
export function openAssignment(text: string): number {
  return tailStart(text, OPEN_QUOTE, 1030);
}
