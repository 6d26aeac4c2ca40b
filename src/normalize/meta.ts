import type { Meta } from './format.js';

/** The path as a service reads it, so that `/api/auth/../chat` is not taken for a sign-in route. */
export function splitTarget(target: string): Pick<Meta, 'path' | 'query'> {
  const mark = target.indexOf('?');
  const written = mark < 0 ? target : target.slice(0, mark);
  const dotted = written.startsWith('/') && /\/(?:\.|%2e)/i.test(written);
  return {
    path: dotted ? new URL(`http://host${written}`).pathname : written,
    query: mark < 0 ? '' : target.slice(mark + 1),
  };
}
