// A process that writes to an audit store: recorder.mjs LOCATION AUDIT_LOG USER COUNT.
// With a count of 0 it leaves one exchange open and records until it is killed.
import process from 'node:process';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { openAudit } from '../../dist/src/audit/trail.js';
import { auditSchema } from '../../dist/src/policy/audit.js';

const [location, auditLog, user, count] = process.argv.slice(2);
const settings = auditSchema.parse({});
const audit = await openAudit({
  location: JSON.parse(location),
  masterKey: new Uint8Array(32).fill(7),
  settings: () => settings,
  auditLog,
  log: pino(process.stderr),
});

function event(n) {
  const time = new Date().toISOString();
  const path = `/${'x'.repeat(n % 10 === 0 ? 70_000 : 10)}`;
  const fixed = { version: 1, host: 'api.openai.com', outcome: 'forwarded', findings: [] };
  return { ...fixed, id: `${user}-${n}`, time, user, path };
}

audit.policyChanged({ hash: 'p1', file: 'policy.yaml' });
if (count === '0') audit.open(event(0));
for (let n = 1; count === '0' || n <= Number(count); n++) {
  audit.record(event(n));
  await sleep(5);
}
await audit.close();
