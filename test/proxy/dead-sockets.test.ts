import { once } from 'node:events';
import net from 'node:net';
import { expect, it } from 'vitest';
import { closeWhenDead } from '../../src/proxy/dead-sockets.js';
import { listening, until } from './rig.js';

it('closes a socket that was reset while nobody read it, and spares a quiet one', async () => {
  const server = net.createServer({ pauseOnConnect: true });
  const port = await listening(server);
  async function pair() {
    const peer = net.connect(port, '127.0.0.1').on('error', () => {});
    const [[socket]] = await Promise.all([once(server, 'connection'), once(peer, 'connect')]);
    closeWhenDead(socket);
    return { peer, socket };
  }
  const quiet = await pair();
  const reset = await pair();
  reset.peer.resetAndDestroy();
  await until(() => expect(reset.socket.errored?.message).toBe('the connection was reset'));
  expect(quiet.socket.destroyed).toBe(false);
});
