import { mod97 } from './checksums.js';
import type { NumberRule } from './rule.js';

const COUNTRIES_BY_LENGTH: Record<number, string> = {
  15: 'NO',
  16: 'BE',
  18: 'DK FI FK FO GL NL SD',
  19: 'MK SI',
  20: 'AT BA EE KZ LT LU MN XK',
  21: 'CH HR LI LV',
  22: 'BG BH CR DE GB GE IE ME RS VA',
  23: 'AE GI IL IQ OM SO TL',
  24: 'AD CZ ES MD PK RO SA SE SK TN VG',
  25: 'LY PT ST',
  26: 'IS TR',
  27: 'BI DJ FR GR IT MC MR SM',
  28: 'AL AZ BY CY DO GT HN HU LB NI PL SV',
  29: 'BR EG PS QA UA',
  30: 'JO KW MU YE',
  31: 'MT SC',
  32: 'LC',
  33: 'RU',
};

const SHAPES = new Map(
  Object.entries(COUNTRIES_BY_LENGTH).flatMap(([length, countries]) => {
    const shape = new RegExp(`^(?:[ -]?[^ -]){${length}}`);
    return countries.split(' ').map((country) => [country, shape] as const);
  }),
);

export const IBAN: NumberRule = {
  name: 'iban',
  forms: [
    {
      pattern: /(?<=(?<lead>[a-z]{2}))\d\d(?:[ -]?[a-z\d]){11,29}/iy,
      letters: 2,
      digits: 2,
      trim: (value) => SHAPES.get(value.slice(0, 2).toUpperCase())?.exec(value)?.[0] ?? '',
      accepts({ value, digits, joined }) {
        // A random id passes the check one time in 97, but it mixes cases or has few digits.
        const mixed = /[a-z]/.test(value.slice(2)) && /[A-Z]/.test(value.slice(2));
        const compact = value.replace(/[ -]/g, '');
        if (mixed || digits.length < compact.length / 2) return false;
        if (joined && /^[a-f\d-]*$/.test(value)) return false;
        return mod97(compact.slice(4) + compact.slice(0, 4)) === 1;
      },
    },
  ],
};
