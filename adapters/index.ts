import type { Adapter } from '../src/normalize/kit.js';
import { connectRpc } from './connect-rpc.js';

/** Where two serve one host, the first with a matching route takes the message. */
export const ADAPTERS: readonly Adapter[] = [connectRpc];
