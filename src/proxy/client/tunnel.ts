import type { Socket } from 'node:net';
import type { Connection } from './connection.js';

/** We cannot see where a tunnel's exchanges end, so on shutdown this much silence stands for it. */
const QUIET_MS = 2000;

/** Joins a client to a service, byte for byte. Either may stop sending and go on reading. */
export function splice(connection: Connection, upstream: Socket): void {
  const client = connection.socket;
  if (client.destroyed) {
    upstream.destroy();
    return;
  }
  upstream.allowHalfOpen = true;
  for (const [from, to] of [
    [client, upstream],
    [upstream, client],
  ] as const) {
    from.pipe(to);
    from.on('close', () => (from.readableEnded ? to.destroySoon() : to.destroy()));
  }
  connection.onDrain = () => {
    if (upstream.bytesRead + upstream.bytesWritten === 0) connection.destroy();
    else client.setTimeout(QUIET_MS, () => client.destroySoon());
  };
}
