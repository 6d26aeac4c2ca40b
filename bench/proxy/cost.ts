import { freshChat, growingHistory } from './bodies.js';
import { load, percentile, table } from './load.js';
import type { Mock } from './mock.js';
import { cpuMs, direct, memoryMb, startLacuna, startMitmdump, type Subject } from './subjects.js';

const WORKLOADS = {
  '2 KB chat': { bodies: () => () => freshChat(2048), clients: 16 },
  '64 KB fresh chat': { bodies: () => () => freshChat(64 * 1024), clients: 16 },
  '1 MB history': { bodies: growingHistory, clients: 2 },
};
/** V8 is still compiling for the first twelve seconds or so. */
const WARM_UP_MS = 15_000;
const ROUND_MS = 3000;
const ROUNDS = 5;

/** CPU per request, throughput, added latency and memory, beside mitmdump. Their rounds alternate. */
export async function cost(mock: Mock, only?: string): Promise<void> {
  const subjects: Subject[] = [await startLacuna(mock)];
  const rows: (string | number)[][] = [
    [
      'workload',
      'proxy',
      'CPU ms/req',
      'of peer',
      'req/s',
      'added p50 ms',
      'added p99 ms',
      'RSS MB',
    ],
  ];
  try {
    subjects.push(await startMitmdump(mock));
    for (const [name, { bodies, clients }] of Object.entries(WORKLOADS)) {
      if (only && !name.startsWith(only)) continue;
      const runs = [...subjects, direct(mock)].map((subject) => {
        return {
          subject,
          dispatcher: subject.connect(clients),
          next: bodies(),
          cpu: [],
          rate: [],
          alone: [],
        };
      });
      const proxied = runs.slice(0, -1);
      for (const run of proxied)
        await load(run.subject, run.dispatcher, run.next, clients, WARM_UP_MS);
      for (let round = 0; round < ROUNDS; round++) {
        for (const { subject, dispatcher, next, cpu, rate } of proxied) {
          const before = cpuMs(subject);
          const { length } = await load(subject, dispatcher, next, clients, ROUND_MS);
          cpu.push((cpuMs(subject) - before) / length);
          rate.push((length / ROUND_MS) * 1000);
        }
      }
      for (const run of proxied)
        run.alone = await load(run.subject, run.dispatcher, run.next, 1, ROUND_MS);
      if (mock.leaks > 0) throw new Error(`${mock.leaks} requests arrived with their address`);
      const [base] = runs.slice(-1);
      base.alone = await load(base.subject, base.dispatcher, base.next, 1, ROUND_MS);
      if (mock.leaks !== base.alone.length) throw new Error('the mock does not notice an address');
      mock.leaks = 0;
      const peer = percentile(proxied[1].cpu, 0.5);
      for (const { subject, cpu, rate, alone } of proxied) {
        const added = [0.5, 0.99].map(
          (share) => percentile(alone, share) - percentile(base.alone, share),
        );
        const median = percentile(cpu, 0.5);
        rows.push([
          name,
          subject.name,
          median,
          median / peer,
          percentile(rate, 0.5),
          ...added,
          memoryMb(subject, 'VmRSS'),
        ]);
      }
      for (const { dispatcher } of runs) await dispatcher.close();
    }
  } finally {
    for (const subject of subjects) await subject.close();
  }
  table(rows);
}
