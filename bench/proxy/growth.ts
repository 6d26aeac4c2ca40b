import { chat, freshChat, freshText } from './bodies.js';
import { percentile, table, timed } from './load.js';
import type { Mock } from './mock.js';
import { cpuMs, memoryMb, startLacuna } from './subjects.js';

let serial = 0;

const SHAPES: Record<string, (times: number) => Buffer> = {
  '3 MB of text': (times) => freshChat(3_000_000 * times),
  '3,000 messages': (times) => {
    const messages = Array.from({ length: 3000 * times }, () => ({
      role: 'user',
      content: freshText(300),
    }));
    return Buffer.from(JSON.stringify({ model: 'm', messages }));
  },
  '10,000 new addresses': (times) =>
    chat(
      Array.from(
        { length: 10_000 * times },
        () => `Write to person${serial++}@corp-mail.com.`,
      ).join('\n'),
    ),
};

/** What a body costs a fresh proxy: the median CPU of three, and the peak memory above the idle proxy's. */
async function measure(mock: Mock, make: () => Buffer): Promise<[cpu: number, memory: number]> {
  const lacuna = await startLacuna(mock);
  const dispatcher = lacuna.connect(1);
  try {
    await timed(lacuna, dispatcher, freshChat(400_000));
    const idle = memoryMb(lacuna, 'VmRSS');
    const costs = [];
    for (let run = 0; run < 3; run++) {
      const before = cpuMs(lacuna);
      await timed(lacuna, dispatcher, make());
      costs.push(cpuMs(lacuna) - before);
    }
    return [percentile(costs, 0.5), memoryMb(lacuna, 'VmHWM') - idle];
  } finally {
    await dispatcher.close();
    await lacuna.close();
  }
}

export async function growth(mock: Mock): Promise<void> {
  const rows: (string | number)[][] = [
    ['body', 'CPU ms', 'ten times it', 'ratio', 'MB', 'ten times it', 'ratio'],
  ];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const [cpu, memory] = await measure(mock, () => shape(1));
    const [cpuTen, memoryTen] = await measure(mock, () => shape(10));
    rows.push([name, cpu, cpuTen, cpuTen / cpu, memory, memoryTen, memoryTen / memory]);
  }
  if (mock.leaks > 0) throw new Error(`${mock.leaks} requests arrived with their address`);
  table(rows);
}
