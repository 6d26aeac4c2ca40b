const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

export const RANGES = [
  { id: '15m', name: 'Last 15 minutes', ms: 15 * MINUTE },
  { id: '1h', name: 'Last hour', ms: 60 * MINUTE },
  { id: '24h', name: 'Last 24 hours', ms: DAY },
  { id: '7d', name: 'Last 7 days', ms: 7 * DAY },
  { id: '30d', name: 'Last 30 days', ms: 30 * DAY },
  { id: '90d', name: 'Last 90 days', ms: 90 * DAY },
] as const;

export type Range = (typeof RANGES)[number];

export function rangeOf(id: string | undefined): Range | undefined {
  return RANGES.find((range) => range.id === id);
}

/** On a whole minute, as the overview counts, so that its figures and the traffic list agree. */
export function startOf({ ms }: Range): number {
  return (Math.floor(Date.now() / MINUTE) + 1) * MINUTE - ms;
}
