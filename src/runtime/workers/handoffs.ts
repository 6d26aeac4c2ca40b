import type { ChildProcess } from 'node:child_process';

/** The part of node:cluster's own messages that hands a connection to a worker. */
interface Handoff {
  act?: string;
  seq?: number;
  ack?: number;
  accepted?: boolean;
}

/**
 * node:cluster keeps a connection open in the primary until a worker has accepted it. When that
 * worker dies or has just stopped listening, it may keep it for ever, and the client hangs where it
 * should fail and try again. This closes such connections. It reads Node's internal messages, and
 * does nothing should they change.
 */
export function closeStrandedConnections(child: ChildProcess): void {
  const underWay = new Map<number | undefined, { close(): void }>();
  const send = child.send.bind(child) as (...args: unknown[]) => boolean;
  const noting = (message: Handoff, handle: { close(): void }, ...rest: unknown[]) => {
    if (message.act === 'newconn') underWay.set(message.seq, handle);
    return send(message, handle, ...rest);
  };
  Object.assign(child, { send: noting });
  child.prependListener('internalMessage', (reply: Handoff) => {
    // The primary closes its copy of a connection that was accepted.
    if (underWay.delete(reply.ack)) reply.accepted = true;
  });
  child.once('close', () => underWay.forEach((handle) => handle.close()));
}
