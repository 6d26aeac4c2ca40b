import { readdirSync, readFileSync } from 'node:fs';

const FOLDER = new URL('../fixtures/services/', import.meta.url);

export interface ServiceCase {
  name: string;
  wire: Buffer;
  method: string;
  url: string;
  headers: Record<string, string>;
  direction: 'request' | 'response';
  expectText: string[];
  expectAbsent?: string[];
  keepIntact?: string[];
  /** The site hashes the body, so an edit has to be refused. */
  sealed?: boolean;
  note: string;
}

export function serviceCase(name: string): ServiceCase {
  const file = (base: string) => readFileSync(new URL(`${name}/${base}`, FOLDER));
  return { name, wire: file('wire'), ...JSON.parse(file('meta.json').toString()) };
}

export const SERVICE_CASES = readdirSync(FOLDER).map(serviceCase);
