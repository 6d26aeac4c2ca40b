import { ending } from '../words.js';
import { digitCount, hasPossibleLength, isGivenOut } from './calling-codes.js';
import type { Candidate } from './candidate.js';
import { cues, type NumberRule } from './rule.js';

/** Words that name a phone number. With one of them, any seven digits or more are one. */
const NAMES = cues(
  '(?<!\\bi )(?:tele|cell)?phones?(?:number|no)?|tel|ph|mobile?|mob|cell|fax|landline|hotline|msisdn',
  'whats ?app|sms|tél|t[eé]l[eé]phone|tel[eé]fono?e?|telefon(?:nummer|u)?|telefoon(?:nummer)?|tlf',
  'handy(?:nummer)?|rufnummer|móvil|celular|cellulare|portable|телефон[а-я]*|тел',
  '电话|電話|手机|手機|携帯|전화|휴대폰',
);
/** Words of calling and writing. They are common in code too, so they need a sentence. */
const VERBS = cues(
  'call(?:s|ed|ing)?|dial(?:l?ed|l?ing)?|ring|reach(?:ed|able)?|contact(?:ed)?|text(?:s|ed|ing)?',
  'messag(?:e|es|ed|ing)|answer(?:s|ed|ing)?|voicemail|(?:my|his|her|our|their|your) (?:new )?number',
  'anrufen|ruf|erreichbar|appele[rz]|appelle|joindre|ll[aá]ma(?:r|me)?|ligue|chiama(?:re|mi)?|bel',
);
const leadsToNumber = ending(
  /(?<![a-z])(?:(?:me|us|him|her|them|back) (?:at|on)|call|dial|number is|number:) /,
);
const PLACE = '(?:office|home|work|desk|direct|main|business|contact)';
const namesPlace = ending(new RegExp(`(?<![a-z])(?:${PLACE}|[tmpf])["']? ?:[ "']*`));
const LABEL_AFTER = new RegExp(
  `^(?:[ -]{0,3}\\(?(?:${PLACE}|mobile|cell|fax|phone|tel)\\b(?! *[:=])(?! [a-z])| is my (?:phone|cell|mobile|number))`,
  'i',
);
/** What the nearest word says the number is instead. */
const namesOtherThing = ending(
  /(?<![a-z])(?:id|code|card|buffer|order|invoice|account|licen[sc]e|serial|imei|version|ticket|case|ref|zip|pin|time(?:stamp)?|bytes|size|length)(?: (?:number|no|is)){0,2}\W{0,4}/,
);

const OTHER_SHAPES = [
  /^(?:(?:19|20)\d\d [01]\d [0-3]\d|[0-3]\d [01]\d (?:19|20)\d\d)$/,
  // A postcode, and then a number with its trunk zero.
  /^[1-9]\d{3,4} 0(?:[ .-]?\d){9}/,
  /^(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d$/,
  /^\+?\d+\.\d+$/,
  /^\d{1,3}(?:\.\d{1,3}){3}$/,
  /\.\d+ |[ ]\d+\.\d+$| \d \d |\.\d(?!\d)/,
  /^\d{1,3}(?:[ .]000)+$/,
  /^\((?:19|20)\d\d\)/,
];
const NOT_A_PHONE = new RegExp(OTHER_SHAPES.map(({ source }) => source).join('|'));
const NORTH_AMERICAN =
  /^(?:(?:00)?1[-. ])?(?:[2-9]\d\d([-.])\d{3}\1|\(\d{3}\)[ -]?\d{3}[-. ]?)\d{4}$/;
const AREA_CODE = /^(?:\(0?\d{2,4}\) ?\d{3,5}[ -]?\d{3,4}|[2-9]\d\d [2-9]\d\d-\d{4})$/;
/** Ten or eleven digits in groups after a trunk zero, as most of the world writes them. */
const TRUNK = /^0[1-9]\d{0,3}(?:([ .-])\d{2,4}(?:\1\d{2,4}){1,3}|[ /-]\d{6,8})$/;
/** After another number, such as a postcode, only these show where a phone number starts. */
const CLEAR_START = /^(?:[0(]|\d+[-.]|1 \(|1 \d{3}[-.])/;
const UNIX_TIME = /^1[4-9]\d{8}$/;
const QUANTITY_FOLLOWS = / (?:is|are|was|of|in|by|for|than|about|ha[sd]|have) $/;
const IN_CODE = /(?:cell[([]|[^*:\s]\*)$/;
const EXTENSION = / ?(?:x|ext\.?|extension) ?\d{1,6}$/i;
const HAS_EXTENSION = /x/i;
const STREET_FOLLOWS = / \p{Lu}\p{Ll}/uy;
const UNIT_FOLLOWS = / ?(?:%|€|(?:ms|bytes|times|items|users|tokens|[kKMG]i?B)\b)|[:,]\d\d\d?\b/y;

/** Parts a number from its extension, and refuses what is some other thing by its shape. */
function numberOf(candidate: Candidate): { number: string; length: number } | undefined {
  if (candidate.precise) return undefined;
  const { value } = candidate;
  const number = HAS_EXTENSION.test(value) ? value.replace(EXTENSION, '') : value;
  const length = digitCount(number);
  if (length < 7 || length > 16) return undefined;
  if (number.includes('(') !== number.includes(')')) return undefined;
  return length < 10 && !number.includes('-') && candidate.followed(UNIT_FOLLOWS)
    ? undefined
    : { number, length };
}

function isLabelled(candidate: Candidate): boolean {
  return NAMES.test(candidate.before) || LABEL_AFTER.test(candidate.after);
}

function isInternational(candidate: Candidate): boolean {
  const { number, length } = numberOf(candidate) ?? { number: '', length: 0 };
  if (length === 0) return false;
  if (/^\+\d+\.\d+$/.test(number)) return isLabelled(candidate);
  if (hasPossibleLength(number)) {
    const grouped = /\d[ .()-]/.test(number);
    if (grouped || length > 10 || isGivenOut(number)) return true;
  }
  return isLabelled(candidate) || VERBS.test(candidate.before);
}

function isNational(candidate: Candidate): boolean {
  if (candidate.afterNumber && !CLEAR_START.test(candidate.value)) return false;
  const { number, length } = numberOf(candidate) ?? { number: '', length: 0 };
  const grouped = number.length > length;
  if (length === 0 || length > (grouped ? 14 : 13) || NOT_A_PHONE.test(number)) return false;
  const northAmerican = NORTH_AMERICAN.test(number) && !candidate.joined;
  if (candidate.afterNumber) return northAmerican || LABEL_AFTER.test(candidate.after);
  const { before } = candidate;
  if (namesOtherThing(before)) return false;
  if (northAmerican) return true;
  // A house number may follow a postcode, and then a street follows both.
  const mayBeAddress = /^\d+ \d+$/.test(number) && candidate.followed(STREET_FOLLOWS);
  if (LABEL_AFTER.test(candidate.after)) return true;
  if (NAMES.test(before)) return !(mayBeAddress && before.endsWith('\n')) && !IN_CODE.test(before);
  if (!candidate.alone || mayBeAddress || candidate.after.startsWith('%')) return false;
  if (AREA_CODE.test(number) || (TRUNK.test(number) && (length === 10 || length === 11)))
    return true;
  if (leadsToNumber(before)) return true;
  if (!grouped && (length < 10 || length > 11 || UNIX_TIME.test(number))) return false;
  if (namesPlace(before)) return grouped || /[a-z]{4}["']? ?:[ "']*$/.test(before);
  if (QUANTITY_FOLLOWS.test(before)) return false;
  return VERBS.test(before) && (grouped ? /[a-z][:?]? \(?$/ : / (?:at|on|to) $/).test(before);
}

/** Keeps the most groups that make a number of the country, since another number may follow. */
function upToPossible(value: string): string {
  if (HAS_EXTENSION.test(value)) return value;
  for (let end = value.length; end > 0; end = value.lastIndexOf(' ', end - 1)) {
    if (hasPossibleLength(value.slice(0, end))) {
      // After a short number, one more group is more likely a slip than something else.
      return end < 12 && /^ \d{2,4}$/.test(value.slice(end)) ? value : value.slice(0, end);
    }
  }
  return value;
}

const END = String.raw`(?: ?(?:x|ext\.?|extension) ?\d{1,6})?`;
const GROUPS = String.raw`(?:(?:[ ./-]| - | ?\(|\)[ .-]?)\d{1,10}){0,7}`;

const PLUS = String.raw`(?<=(?:^|[^\w)\]+]|\\[nrt])(\(\+(?=\d{1,4}\))|\+\(?|\+ (?=\d{1,3} \d)))`;

export const PHONE: NumberRule = {
  name: 'phone',
  forms: [
    {
      pattern: new RegExp(String.raw`${PLUS}[1-9]\d{0,14}${GROUPS}${END}`, 'iy'),
      lead: new RegExp(PLUS, 'y'),
      digits: 7,
      trim: upToPossible,
      accepts: isInternational,
    },
    // First the shape that needs no cue, so that a number right after it is not taken in.
    ...[
      String.raw`(?:(?:00)?1[-. ]\(?)?\d{3}(?:[-.]|\)[ -]?)\d{3}[-. ]\d{4}`,
      String.raw`\d{1,15}${GROUPS}`,
      String.raw`\d{1,15}(?:[.-]\d{1,10}){0,5}(?=[ /]\d{3})`,
    ].map((shape) => ({
      pattern: new RegExp(shape + END, 'iy'),
      lead: /(?<=(\())(?=\d{1,5}\))/y,
      digits: 7,
      accepts: isNational,
    })),
  ],
};
