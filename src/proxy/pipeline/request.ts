import { randomUUID } from 'node:crypto';
import { toBuffer } from '../../normalize/describe.js';
import { fileKind, isMedia, SIGNATURE_BYTES } from '../../normalize/files/signature.js';
import { isEnveloped } from '../../normalize/rpc.js';
import { MESSAGE_LIMITS, tooLarge } from '../../wire/budget.js';
import { envelopes } from '../../wire/framings/envelopes.js';
import type { ClientRequest, Forward, Reply } from '../exchange.js';
import type { Intake } from './intake.js';
import { TwoWay } from './two-way.js';
import { toReply, type Visit } from './visit.js';

/** A call of envelopes that has not ended by then is taken to be a two-way stream. */
const TWO_WAY_AFTER_MS = 25;
/** A smaller file is gathered like any body, and keeps its retries. */
const STREAM_MEDIA_FROM = 1024 * 1024;

/** The service's answer, or the proxy's own. */
export type Sent = { upstream: Reply } | { local: Reply };

async function sendTwoWay(visit: Visit, intake: Intake, forward: Forward): Promise<Sent> {
  visit.record.event.connection = randomUUID();
  const head = await visit.inspect(Buffer.alloc(0));
  if (head.action === 'answer') return { local: toReply(head.reply) };
  const twoWay = new TwoWay(visit);
  const [first] = intake.bytes.length >= 5 ? [intake.bytes.readUInt32BE(1) + 5] : [];
  const waiting = first !== undefined && intake.size >= first;
  const frames = twoWay.decided(intake.stream());
  try {
    // A first message that is already here is decided before the service hears of the call.
    const opening = waiting ? await frames.next() : undefined;
    const body = (async function* () {
      if (opening?.done === false) yield opening.value;
      yield* frames;
    })();
    visit.record.open();
    return { upstream: await forward({ body, ...visit.outgoing(head) }) };
  } catch (error) {
    if (twoWay.blocked) return { local: toReply(twoWay.blocked.reply) };
    throw error;
  }
}

/** Gathers as much of a body as its verdict needs. It returns why that is not all of it, if it is not. */
async function gather(visit: Visit, intake: Intake): Promise<'media' | 'large' | undefined> {
  const { headers } = visit.meta;
  const declared = Number(headers['content-length'] ?? NaN);
  if (declared >= STREAM_MEDIA_FROM) await intake.beyond(SIGNATURE_BYTES);
  else await intake.beyond(STREAM_MEDIA_FROM);
  if (intake.ended) return undefined;
  if (headers['content-encoding'] === undefined && isMedia(fileKind(intake.bytes))) return 'media';
  if (declared > MESSAGE_LIMITS.bytes) return 'large';
  await intake.beyond(MESSAGE_LIMITS.bytes);
  if (intake.size > MESSAGE_LIMITS.bytes) return 'large';
  await intake.join();
  return undefined;
}

async function sendWhole(
  visit: Visit,
  intake: Intake,
  forward: Forward,
  hasBody: boolean,
): Promise<Sent> {
  const partial = await gather(visit, intake);
  const verdict =
    partial === 'large'
      ? await visit.inspect(Buffer.alloc(0), { unreadable: tooLarge(MESSAGE_LIMITS.bytes).message })
      : await visit.inspect(partial ? intake.bytes.subarray(0, SIGNATURE_BYTES) : intake.bytes, {
          partial: partial && true,
        });
  if (verdict.action === 'answer') return { local: toReply(verdict.reply) };
  visit.record.open();
  const whole = verdict.action === 'rewrite' ? toBuffer(verdict.outgoing.body) : intake.bytes;
  const body = partial ? intake.stream() : hasBody ? whole : undefined;
  if (!partial) intake.release();
  return { upstream: await forward({ body, ...visit.outgoing(verdict) }) };
}

/** Takes a request to its verdict, and sends on what that allows. */
export async function sendRequest(
  visit: Visit,
  { body }: ClientRequest,
  intake: Intake,
  forward: Forward,
): Promise<Sent> {
  const { headers } = visit.meta;
  const { pass } = visit.destination;
  if (pass !== undefined) {
    visit.record.outcome('uninspected', pass);
    visit.record.open();
    return { upstream: await forward({ body: body && intake.stream(), ...visit.outgoing() }) };
  }
  const open = headers['content-length'] === undefined && headers['content-encoding'] === undefined;
  if (body && open && isEnveloped(headers)) {
    await intake.during(TWO_WAY_AFTER_MS, STREAM_MEDIA_FROM);
    const framed = intake.size === 0 || envelopes.opens(intake.bytes.readUInt8(0));
    if (!intake.ended && framed) return sendTwoWay(visit, intake, forward);
  }
  return sendWhole(visit, intake, forward, body !== undefined);
}
