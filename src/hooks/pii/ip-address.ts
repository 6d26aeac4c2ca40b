import ipaddr from 'ipaddr.js';
import { isIP } from 'node:net';
import { holdsAt } from '../words.js';
import type { TextRule } from './rule.js';

const V4 = String.raw`\d{1,3}(?:\.\d{1,3}){3}`;
const V6 = String.raw`(?:[\da-f]{0,4}:){2,7}(?:${V4}|[\da-f]{1,4}|(?<=::))`;
const ADDRESS = new RegExp(
  String.raw`(?:(?<![\w.])(?<!(?<!ip|ipv6|addr|address):)${V6}(?!:[\da-f:])|(?<!\w|\w\.)${V4}(?!-[a-z]))(?!\w|\.\d)`,
  'gi',
);
const VERSION_BEFORE =
  /(?<=(?:version|\bv|\bver|release|section|\boid)\W{0,4}|# \[?|[=~^<>]=|[a-z][/@-])/iy;
const URL_BEFORE = /(?<=\/\/(?:[\w.:-]{1,64}@)?|\b(?:root|admin|user|ubuntu)@)/y;
/** Slices, scopes and hardware addresses, such as `a[1::2]` and `Face::add`, are well-formed too. */
const CLEARLY_V6 =
  /\d\.\d|^(?=.*\d)(?:[\da-f]{4}:.*[\da-f]|(?=.*[\da-f]{3})(?:.*[\da-f]:){2}|::[\da-f]{4}:)|^f[cde][\da-f]\d::/i;
const NAMED_BEFORE = /(?<=\b(?:ip|ipv6|inet6)(?: address)?(?: is)?["']?[ :=]{1,3}["']?)/iy;
const NO_ONES = new Set(['loopback', 'unspecified']);

function isAddress(text: string, value: string, start: number): boolean {
  const family = isIP(value);
  if (family === 0 || NO_ONES.has(ipaddr.process(value).range()) || /^::1?$/.test(value))
    return false;
  if (family === 6) return CLEARLY_V6.test(value) || holdsAt(NAMED_BEFORE, text, start);
  return holdsAt(URL_BEFORE, text, start) || !holdsAt(VERSION_BEFORE, text, start);
}

export const IP_ADDRESS: TextRule = {
  name: 'ip_address',
  find(text, { precise, key = '' }, matches) {
    if (precise || /version/i.test(key)) return;
    for (const { 0: value, index: start } of text.matchAll(ADDRESS)) {
      if (isAddress(text, value, start)) {
        matches.push({ rule: 'ip_address', start, end: start + value.length });
      }
    }
  },
};
