import type { HeaderList } from '../wire/headers.js';
import { RefusedDestinationError, type Reply } from './exchange.js';
import { messageOf } from '../wire/errors.js';

/** An answer that the transport gives by itself. The reason quotes nothing that a client sent. */
export class Refusal {
  constructor(
    readonly status: number,
    readonly reason: string,
    readonly headers: HeaderList = [],
  ) {}

  static forUpstream(error: unknown): Refusal {
    return new Refusal(error instanceof RefusedDestinationError ? 403 : 502, messageOf(error));
  }

  get outcome(): 'denied' | 'failed' {
    return [400, 408, 431, 500, 501, 502].includes(this.status) ? 'failed' : 'denied';
  }

  get reply(): Reply & { body: Buffer } {
    return {
      status: this.status,
      headers: [['content-type', 'text/plain; charset=utf-8'], ...this.headers],
      body: Buffer.from(`Lacuna: ${this.reason}\n`),
    };
  }
}

export const INTERNAL_ERROR = new Refusal(500, 'an internal error; the log has the cause');
