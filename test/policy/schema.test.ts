import { format, resolveConfig } from 'prettier';
import { expect, it } from 'vitest';
import { policyJsonSchema } from '../../src/policy/schema.js';
import { packageFile } from '../../src/package.js';

it('policy.schema.json is current (npm run schema writes it)', async () => {
  const filepath = packageFile('policies/policy.schema.json');
  const options = { ...(await resolveConfig(filepath)), filepath };
  const json = await format(JSON.stringify(policyJsonSchema()), options);
  await expect(json).toMatchFileSnapshot(filepath);
});
