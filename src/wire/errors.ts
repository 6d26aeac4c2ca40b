/** A wrong call, a bad policy or a missing file. The command line prints the message and exits 2. */
export class UsageError extends Error {}

/** Bytes that should be readable and are not. The message names the cause and quotes no content. */
export class UnreadableError extends Error {}

/** A message that is unreadable because it is past its budget. */
export class LimitError extends UnreadableError {}

/** An edit that the wire cannot carry. */
export class UnwritableError extends Error {}

/** An edit that would change a size that was declared in advance. */
export class SizeError extends UnwritableError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An error's message may quote what it failed on, so a log gets only its kind and its place. */
export function traceOf(error: unknown): string {
  if (!(error instanceof Error)) return 'unknown';
  const frames = (error.stack ?? '').split('\n').filter((line) => /^ {4}at .*\d\)?$/.test(line));
  return [error.name, ...frames].join('\n');
}
