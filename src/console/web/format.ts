const WHOLE = new Intl.NumberFormat('en');
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

function dateFormat(options: Intl.DateTimeFormatOptions): (time: number | string) => string {
  const format = new Intl.DateTimeFormat('en', { ...options, hourCycle: 'h23' });
  return (time) => format.format(new Date(time));
}

const DAY = { month: 'short', day: 'numeric' } as const;
const MINUTE = { hour: '2-digit', minute: '2-digit' } as const;
const SECOND = { ...MINUTE, second: '2-digit' } as const;

export const day = dateFormat(DAY);
export const date = dateFormat({ ...DAY, year: 'numeric' });
export const minute = dateFormat(MINUTE);
export const second = dateFormat(SECOND);
export const dayAndMinute = dateFormat({ ...DAY, ...MINUTE });
export const moment = dateFormat({ ...DAY, ...SECOND, year: 'numeric', timeZoneName: 'short' });

export const whole = (count: number): string => WHOLE.format(count);
export const compact = (count: number): string => COMPACT.format(count);
export const figure = (count: number): string => (count < 100_000 ? whole(count) : compact(count));

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** A share that is not nothing is never shown as 0%. */
export function percent(part: number, all: number): string {
  const share = all === 0 ? 0 : (100 * part) / all;
  return share > 0 && share < 0.1 ? '<0.1%' : `${Number(share.toFixed(1))}%`;
}

export function size(bytes: number): string {
  if (bytes < 1024) return counted(bytes, 'byte');
  const [unit, name] = bytes < 2 ** 20 ? [2 ** 10, 'KiB'] : [2 ** 20, 'MiB'];
  return `${Number((bytes / unit).toFixed(1))} ${name}`;
}

export function duration(ms: number): string {
  if (ms % 86_400_000 === 0) return counted(ms / 86_400_000, 'day');
  if (ms % 3_600_000 === 0) return counted(ms / 3_600_000, 'hour');
  return ms % 60_000 === 0 ? counted(ms / 60_000, 'minute') : counted(ms / 1000, 'second');
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
