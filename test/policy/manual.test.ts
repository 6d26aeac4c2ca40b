import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { packageFile } from '../../src/package.js';
import { draft } from './drafts.js';

const page = readFileSync(packageFile('docs/policy.md'), 'utf8');
const examples = [...page.matchAll(/```yaml\n(?:version: 1\n)?([^`]+)```/g)].map(
  ([, text]) => text,
);

it.each(examples)('example %# of docs/policy.md is a valid policy', (text) => {
  expect(() => draft(text)).not.toThrow();
});
