import { pino, type DestinationStream, type Logger } from 'pino';

/** JSON lines, on standard error unless told otherwise. */
export function createLog(
  destination: DestinationStream = pino.destination({ dest: 2, sync: true }),
): Logger {
  const formatters = { level: (level: string) => ({ level }) };
  const options = { base: undefined, timestamp: pino.stdTimeFunctions.isoTime, formatters };
  return pino(options, destination);
}
