import { randomUUID } from 'node:crypto';
import type { Inspector } from '../../inspect/inspector.js';
import { toBuffer } from '../../normalize/describe.js';
import type { HeaderList } from '../../wire/headers.js';
import type { Failure, Reply, SocketMessage, SocketSession, SocketStep } from '../exchange.js';
import { Follower } from './follower.js';
import { toReply, UnavailableError, type Visit } from './visit.js';

/** Decides the messages of one WebSocket, one by one, in both directions. */
class InspectedSocket implements SocketSession {
  readonly target: string;
  readonly headers: HeaderList;
  private follower: Follower | undefined;
  private followed: Inspector | undefined;
  /** Whether each message that the editor holds is binary. */
  private readonly held: boolean[] = [];

  constructor(
    private readonly visit: Visit,
    { target, headers }: { target: string; headers: HeaderList },
  ) {
    this.target = target;
    this.headers = headers;
  }

  async fromClient(message: SocketMessage): Promise<SocketStep> {
    const { visit } = this;
    if (visit.destination.pass !== undefined) return { forward: [message] };
    this.follower?.takeUsage();
    let verdict;
    try {
      verdict = await visit.inspectMessage(message.data, { meta: { ...visit.meta, socket: true } });
    } catch (error) {
      if (!(error instanceof UnavailableError)) throw error;
      visit.record.outcome('failed', error.message);
      return { forward: [], close: 'the proxy cannot record or store just now' };
    }
    if (verdict.action === 'forward') return { forward: [message] };
    if (verdict.action === 'rewrite') {
      return { forward: [{ ...message, data: toBuffer(verdict.outgoing.body) }] };
    }
    const { body, headers } = verdict.reply;
    const reply = body.length > 0 ? [{ data: toBuffer(body), binary: false }] : [];
    // A client whose protocol we cannot speak would wait for its answer for ever.
    const understood =
      verdict.outcome === 'dropped' || (verdict.format !== undefined && reply.length > 0);
    const close = understood
      ? undefined
      : `blocked by policy, event ${headers['x-lacuna-event'] ?? ''}`;
    return { forward: [], reply, close };
  }

  async fromUpstream(message: SocketMessage): Promise<SocketStep> {
    const follower = await this.currentFollower();
    if (!follower) return { forward: [message] };
    const { stream } = follower;
    this.held.push(message.binary);
    const forward = this.messages(await stream.message(message.data));
    follower.reportMessage();
    if (stream.stopped === undefined) return { forward };
    const refusal = this.visit.stopAnswer(stream.stopped);
    const data = stream.abort(refusal);
    const close = `blocked by policy, event ${refusal.eventId}`;
    return { forward: data?.length ? [{ data, binary: false }] : [], close };
  }

  async drain(): Promise<SocketMessage[]> {
    return this.messages((await this.follower?.stream.end()) ?? []);
  }

  closed({ status, failure }: { status?: number; failure?: Failure }): void {
    const { record } = this.visit;
    record.event.status = status;
    if (failure && status === undefined) record.outcome('failed', failure.cause);
    else record.reason(failure?.cause);
    // A socket's answers are not captured, so there is nothing to wait for.
    void this.follower?.finish();
    record.close();
  }

  /** A socket may live for hours, so between two answers it takes up a policy that has been reloaded. */
  private async currentFollower(): Promise<Follower | undefined> {
    const { visit, follower } = this;
    const inspector = visit.services.inspection.current();
    if (follower && (this.followed === inspector || !follower.stream.editor.idle)) return follower;
    await follower?.finish();
    this.followed = visit.inspector = inspector;
    return (this.follower = this.follow());
  }

  private follow(): Follower | undefined {
    const { visit } = this;
    const meta = visit.answerMeta({}, true);
    const stream = visit.destination.pass === undefined ? visit.openAnswer(meta) : undefined;
    return stream && new Follower(visit, stream, meta);
  }

  private messages(released: readonly Buffer[]): SocketMessage[] {
    return released.map((data) => ({ data, binary: this.held.shift() ?? false }));
  }
}

export async function openSocket(visit: Visit): Promise<SocketSession | Reply> {
  const { record, destination } = visit;
  record.event.connection = randomUUID();
  const verdict = destination.pass === undefined ? await visit.inspect(Buffer.alloc(0)) : undefined;
  if (verdict?.action === 'answer') return toReply(verdict.reply);
  if (!verdict) record.outcome('uninspected', destination.pass);
  record.open();
  return new InspectedSocket(visit, visit.outgoing(verdict));
}
