import type { Socket } from 'node:net';

/** Takes the next bytes from a socket, and leaves it paused for its next reader. */
export function take(socket: Socket, timeoutMs: number): Promise<Buffer | 'closed' | 'timeout'> {
  if (socket.destroyed || socket.readableEnded) return Promise.resolve('closed');
  return new Promise((resolve) => {
    const done = (result: Buffer | 'closed' | 'timeout'): void => {
      clearTimeout(timer);
      socket.pause().off('data', done).off('end', closed).off('close', closed);
      resolve(result);
    };
    const closed = (): void => done('closed');
    const timer = setTimeout(() => done('timeout'), timeoutMs);
    socket.on('data', done).on('end', closed).on('close', closed).resume();
  });
}
