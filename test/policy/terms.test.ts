import { expect, it } from 'vitest';
import { parseTerms } from '../../src/policy/terms.js';
import { draft, found } from './drafts.js';

const TERMS = ['Acme, Inc.', '#1 Plumbing', 'The "Big" Shop'];

it.each([
  ['t.txt', 'Acme, Inc.\n#1 Plumbing\nThe "Big" Shop'],
  ['t.txt', '\n  Acme, Inc.\u00a0\n\n#1 Plumbing\t\nThe "Big" Shop\n\n'],
  ['t.csv', '"Acme, Inc."\n#1 Plumbing\n"The ""Big"" Shop"\n'],
  ['t.csv', '"Acme, Inc.",,\n,,\n#1 Plumbing,,\n"The ""Big"" Shop",,\n'],
  ['t.csv', ';"Acme, Inc.";\n;#1 Plumbing;\n;"The ""Big"" Shop";\n'],
  ['t.csv', 'sep=;\nAcme, Inc.\n#1 Plumbing\n"The ""Big"" Shop"\n'],
  ['t.csv', 'Acme, Inc.;;\n#1 Plumbing;;\n"The ""Big"" Shop";;\n'],
])('reads %s holding %j', (file, text) => {
  expect(parseTerms(file, text)).toEqual(TERMS);
});

it('keeps a comma that only a few terms have', () => {
  expect(parseTerms('t.txt', '1,2-dioxane\nethanol\nphenol')).toContain('1,2-dioxane');
});

it.each([
  ['t.txt', 'Acme\nGlobex\tParis', '2:1: this looks like several columns'],
  ['t.txt', 'Acme,London\nGlobex,Paris', '1:1: this looks like several columns'],
  ['t.txt', 'a\nb\n"Acme, Inc.","London"', '3:1: this looks like several columns'],
  ['t.csv', 'Globex;\nAcme; London', '2:1: this looks like several columns'],
  ['t.csv', 'a\nb\nAcme,London', '3:1: this looks like several columns'],
  ['t.txt', '```\nAcme\n```', '1:1: this line is a Markdown fence'],
  ['t.csv', '"Acme\nLondon"', '1:1: a quote is not closed'],
  ['t.csv', '1.23457E+11', '1:1: a spreadsheet has rounded this number'],
  ['t.txt', 'Acm\ufffd', '1:1: a character was lost'],
  ['t.txt', 'Acme '.repeat(300), '1:1: a term has at most 1000'],
  ['t.txt', '\n \n', '1:1: the file holds no terms'],
])('refuses %s (%#), and quotes no term', (file, text, message) => {
  expect(() => parseTerms(file, text)).toThrow(`${file}:${message}`);
  expect(() => parseTerms(file, text)).not.toThrow('Acm');
});

it('joins a list saved on Windows to the keywords in the policy', () => {
  const text = 'hooks: [{ id: k, type: keyword, keywords: [Initech], keywordsFile: t.txt }]';
  const [hook] = draft(text, { 't.txt': '\ufeffAcme\r\nGlobex\r\n' }).hooks;
  expect(found(hook, 'acme, globex, initech')).toEqual(['acme', 'globex', 'initech']);
});
