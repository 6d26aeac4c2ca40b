import type { Claim } from '../access/admission.js';
import type { Origin, Peer, RequestHead } from '../exchange.js';
import { clientHeaders } from '../hop.js';
import { Refusal } from '../refusal.js';
import type { Connection, Subject } from './connection.js';
import { OWN_HOST } from './own-files.js';
import { targetOf, type Asked, type Target } from './target.js';

export interface Admitted {
  action: 'inspect' | 'tunnel';
  peer: Peer;
  claim: Claim;
}

export type Route = Admitted & Target & { head: RequestHead };

const BAD_CODING = new Refusal(501, 'chunked is the only transfer coding that is supported');

/** A 407 means nothing to a client that does not know that it is talking to a proxy. */
function loginRefusal(connection: Connection, refusal: Refusal): Refusal {
  if (refusal.status !== 407) return refusal;
  if (connection.tunnel) return new Refusal(403, refusal.reason);
  if (connection.mode === 'proxy') return refusal;
  return new Refusal(401, `${refusal.reason}: begin the base URL's path with /~NAME:TOKEN`);
}

function hostDecision(connection: Connection, origin: Origin): Admitted['action'] | Refusal {
  const { handlers, admission } = connection.transport;
  const halted = handlers.halted();
  if (halted !== undefined) return new Refusal(503, halted);
  if (origin.host === OWN_HOST) return new Refusal(404, 'only /ca.pem and /ca.crl are here');
  const action = handlers.hostAction(origin.host);
  if (action === 'deny') return new Refusal(403, `the policy denies ${origin.host}`);
  if (action === 'inspect') return action;
  if (connection.mode === 'gateway') {
    return new Refusal(403, `${origin.host} is not an inspected host, so the gateway refuses it`);
  }
  return admission.refusePort(origin.port) ?? action;
}

/** The checks that every CONNECT, request and WebSocket passes. A refusal is audited here. */
export function admit(
  connection: Connection,
  asked: Pick<Asked, 'method' | 'headers'>,
  target: Pick<Target, 'origin' | 'login'> | Refusal,
): Admitted | Refusal {
  const { admission } = connection.transport;
  const { place, tunnel } = connection;
  const known = target instanceof Refusal ? undefined : target;
  const claim = tunnel ? tunnel.claim : admission.claim(place, asked.headers, known?.login);
  const identity = admission.identify(place, claim);
  const peer = identity instanceof Refusal ? (tunnel?.peer ?? place.peer) : identity;
  const decision =
    admission.throttle(peer) ??
    (identity instanceof Refusal ? loginRefusal(connection, identity) : undefined) ??
    (target instanceof Refusal ? target : hostDecision(connection, target.origin));
  if (!(decision instanceof Refusal)) return { action: decision, peer, claim };
  const host = (known ?? tunnel)?.origin.host ?? '';
  connection.report({ peer, host, method: asked.method }, decision);
  return decision;
}

export function route(connection: Connection, asked: Asked): Route | Refusal {
  const coding = asked.headers['transfer-encoding'];
  const readable = coding === undefined || coding.toLowerCase() === 'chunked';
  const target = readable ? targetOf(connection, asked) : BAD_CODING;
  const admitted = admit(connection, asked, target);
  if (admitted instanceof Refusal) return admitted;
  if (target instanceof Refusal) return target;
  const { action, peer, claim } = admitted;
  const { origin, authority, prefix } = target;
  const headers = clientHeaders(asked.rawHeaders, connection.place.settings.identityHeader);
  const head = { peer, origin, method: asked.method, target: target.target, headers };
  return { action, peer, claim, origin, authority, prefix, target: head.target, head };
}

export function subjectOf({ peer, origin, method }: RequestHead): Subject {
  return { peer, host: origin.host, method };
}
