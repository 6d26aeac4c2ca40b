import { hostAction } from '../../policy/host-action.js';
import { traceOf } from '../../wire/errors.js';
import {
  RefusedDestinationError,
  UpstreamError,
  type ClientRequest,
  type Failure,
  type Forward,
  type Handlers,
  type Reply,
} from '../exchange.js';
import { relayAnswer } from './answer.js';
import type { Follower } from './follower.js';
import { Intake } from './intake.js';
import { newEvent } from './record.js';
import { sendRequest } from './request.js';
import type { Services } from './services.js';
import { openSocket } from './socket.js';
import { UnavailableError, Visit } from './visit.js';

/** Whatever went wrong, nothing more is sent to the service. */
function failed(visit: Visit, error: unknown, clientFault: boolean): Reply {
  if (clientFault) return visit.fail(400, 'the client broke off its request');
  if (error instanceof RefusedDestinationError) return visit.fail(403, error.message);
  if (error instanceof UpstreamError) return visit.fail(502, error.message);
  if (error instanceof UnavailableError) return visit.fail(503, error.message);
  visit.services.log.error(
    { event: visit.record.event.id, trace: traceOf(error) },
    'inspection failed',
  );
  return visit.fail(500, 'the proxy failed while it inspected the exchange');
}

function serveRequest(
  services: Services,
  request: ClientRequest,
  forward: Forward,
): Promise<Reply> {
  const visit = new Visit(services, request);
  const { record } = visit;
  const intake = new Intake(request.body);
  let follower: Follower | undefined;
  let left = false;

  const serve = async (): Promise<Reply> => {
    let reply: Reply;
    try {
      const sent = await sendRequest(visit, request, intake, forward);
      reply =
        'local' in sent
          ? sent.local
          : await relayAnswer(visit, sent.upstream, (own) => (follower = own));
    } catch (error) {
      // A client that leaves while the service thinks has not undone what was sent.
      if (left && error instanceof UpstreamError)
        return { status: 499, headers: [], body: undefined };
      reply = failed(visit, error, Boolean(request.body?.errored) || (left && !intake.ended));
    }
    record.event.status = reply.status;
    return reply;
  };
  const served = serve();

  const finish = async (failure: Failure | undefined): Promise<void> => {
    left = failure?.side === 'client';
    await served;
    intake.discard();
    record.reason(failure?.cause);
    if (request.hasTrailers()) record.reason('its trailers were not scanned');
    try {
      await follower?.finish();
    } catch (error) {
      services.log.error(
        { event: record.event.id, trace: traceOf(error) },
        'an answer was not captured',
      );
    }
    record.close();
  };
  request.onClose((failure) => void finish(failure));
  return served;
}

/** What the proxy does with each exchange that the transport hands it. */
export function createHandlers(services: Services): Handlers {
  const { inspection, audit } = services;
  return {
    hostAction: (host) => hostAction(inspection.current(), host),
    halted: () => audit.halted(),
    request: (request, forward) => serveRequest(services, request, forward),
    async socket(head) {
      const visit = new Visit(services, head);
      const result = await openSocket(visit).catch((error: unknown) => failed(visit, error, false));
      if ('status' in result) {
        visit.record.event.status = result.status;
        visit.record.close();
      }
      return result;
    },
    connection({ peer, host, method, outcome, status, reason }) {
      const event = newEvent(inspection.current().policy, peer, { host, method, path: '' });
      audit.record({ ...event, outcome, status, reason });
    },
  };
}
