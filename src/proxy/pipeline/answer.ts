import { FRAME_LIMITS } from '../../inspect/answer/editor.js';
import { Holding } from '../../inspect/answer/holding.js';
import { tooLarge } from '../../wire/budget.js';
import type { Refusal } from '../../normalize/format.js';
import { grpcStatus, rpcAbort, rpcProtocol } from '../../normalize/rpc.js';
import { UnreadableError } from '../../wire/errors.js';
import { envelopes } from '../../wire/framings/envelopes.js';
import { headerMap, mediaType, withHeaders, type HeaderList } from '../../wire/headers.js';
import type { Reply } from '../exchange.js';
import { Follower } from './follower.js';
import { inflaterFor } from './inflate.js';
import type { Visit } from './visit.js';

/** An answer that declares a length up to this is edited whole, and keeps its bytes if nothing changes. */
const LARGEST_WHOLE = 8 * 1024 * 1024;
const STREAM_TYPE = /event-?stream|ndjson|stream\+json|^application\/(?:connect\+|grpc)/;

/** They describe the bytes that the service sent. */
const OF_THE_ORIGINAL = {
  'content-length': undefined,
  'content-encoding': undefined,
  'content-md5': undefined,
  'content-digest': undefined,
  etag: undefined,
};

async function editWhole(
  visit: Visit,
  reply: Reply,
  follower: Follower,
  body: AsyncIterable<Buffer>,
): Promise<Reply> {
  const { stream } = follower;
  const chunks: Buffer[] = [];
  for await (const chunk of body) chunks.push(chunk);
  const original = Buffer.concat(chunks);
  const edited: Buffer[] = [];
  const holding = new Holding();
  let size = 0;
  try {
    for await (const piece of follower.edit([original])) {
      if (stream.done && !stream.editor.edited) break;
      size += piece.length;
      if (size > FRAME_LIMITS.bytes || !holding.set(size)) throw tooLarge(FRAME_LIMITS.bytes);
      edited.push(piece);
    }
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    stream.unreadable ??= error.message;
    if (!stream.editor.redacted && stream.stopped === undefined)
      return { ...reply, body: original };
    return visit.refuse(visit.stopAnswer(`the answer is unreadable: ${error.message}`));
  } finally {
    holding.set(0);
  }
  if (stream.stopped !== undefined) return visit.refuse(visit.stopAnswer(stream.stopped));
  if (!stream.editor.edited) return { ...reply, body: original };
  const bytes = Buffer.concat(edited);
  const headers = withHeaders(reply.headers, {
    ...OF_THE_ORIGINAL,
    'content-length': String(bytes.length),
  });
  return { ...reply, headers, body: bytes };
}

/** `eager` sends the head at once. Otherwise it waits for the first bytes, so that a block can still be an error status. */
async function editStream(
  visit: Visit,
  reply: Reply,
  follower: Follower,
  { body, eager }: { body: AsyncIterable<Buffer>; eager: boolean },
): Promise<Reply> {
  const { stream } = follower;
  const edited = follower.edit(body);
  const first = eager ? undefined : await edited.next();
  if (first?.done && stream.stopped !== undefined)
    return visit.refuse(visit.stopAnswer(stream.stopped));

  let refusal: Refusal | undefined;
  async function* send(): AsyncGenerator<Buffer> {
    try {
      if (first?.done === false) yield first.value;
      yield* edited;
    } catch (error) {
      if (!visit.refusal) throw error;
    }
    refusal = stream.stopped === undefined ? visit.refusal : visit.stopAnswer(stream.stopped);
    if (!refusal) return;
    const last = stream.abort(refusal) ?? rpcAbort(refusal, envelopes, visit.meta);
    if (!last) throw new Error('the answer was stopped');
    if (last.length > 0) yield last;
  }
  const grpc = rpcProtocol(visit.meta.headers) === 'grpc';
  const trailers = (): HeaderList =>
    refusal ? Object.entries(grpc ? grpcStatus(refusal) : {}) : (reply.trailers?.() ?? []);
  const headers = withHeaders(reply.headers, OF_THE_ORIGINAL);
  return { status: reply.status, headers, body: send(), trailers: reply.trailers && trailers };
}

/** Puts restoring and response hooks in the way of an answer, where they can apply to it. */
export async function relayAnswer(
  visit: Visit,
  reply: Reply,
  follow: (follower: Follower) => void,
): Promise<Reply> {
  const { body, status } = reply;
  const headers = headerMap(reply.headers);
  if (headers['cf-mitigated'] === 'challenge') visit.record.event.challenge = true;
  const readable = status < 300 && status !== 204 && status !== 206 && visit.meta.method !== 'HEAD';
  if (!readable || visit.destination.pass !== undefined || !body || Buffer.isBuffer(body))
    return reply;
  const meta = visit.answerMeta(headers);
  const stream = visit.openAnswer(meta);
  if (!stream) return reply;

  let follower: Follower;
  try {
    follower = new Follower(visit, stream, meta, inflaterFor(headers['content-encoding']));
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    stream.unreadable = error.message;
    follow(new Follower(visit, stream, meta));
    return stream.stopped === undefined ? reply : visit.refuse(visit.stopAnswer(stream.stopped));
  }
  follow(follower);
  if (!stream.edits) return { ...reply, body: follower.watch(body) };
  const streamed =
    STREAM_TYPE.test(mediaType(headers)) || visit.record.event.connection !== undefined;
  if (!streamed && Number(headers['content-length'] ?? NaN) <= LARGEST_WHOLE) {
    return editWhole(visit, reply, follower, body);
  }
  const eager = streamed || !stream.enforcing || !mediaType(headers).endsWith('json');
  return editStream(visit, reply, follower, { body, eager });
}
