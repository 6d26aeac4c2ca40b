import { UnreadableError } from '../errors.js';

/** One member, as the four stretches of the archive that describe it (PKWARE's APPNOTE, 4.3). */
export interface Entry {
  /** Its record in the central directory. */
  record: Buffer;
  header: Buffer;
  data: Buffer;
  /** Empty, unless the sizes follow the data. */
  descriptor: Buffer;
  /** Where its header stood when it was read. */
  offset: number;
}

export interface Directory {
  /** In the order of the central directory. */
  entries: Entry[];
  /** The record that ends the archive, with the comment. */
  end: Buffer;
}

export const STORED = 0;
export const DEFLATED = 8;

/** The fields of a record. In a local header, those from `flags` to `nameLength` stand 2 earlier. */
const RECORD = {
  flags: 8,
  method: 10,
  crc: 16,
  dataSize: 20,
  size: 24,
  nameLength: 28,
  extraLength: 30,
  commentLength: 32,
  offset: 42,
  name: 46,
};
const HEADER = { nameLength: 26, extraLength: 28, name: 30, shift: 2 };
const END = { disks: 4, count: 10, size: 12, offset: 16, commentLength: 20, comment: 22 };
const ENCRYPTED = 0x41;
const HAS_DESCRIPTOR = 0x08;
/** The checksum and the two sizes. A descriptor may have a signature before them. */
const SUMS = 12;
const NOTHING = Buffer.alloc(0);

const broken = (cause: string): Error => new UnreadableError(`a zip file is broken (${cause})`);
const zip64 = (): Error => new UnreadableError('a zip file is in the zip64 format');

export const methodOf = (entry: Entry): number => entry.record.readUInt16LE(RECORD.method);
export const crcOf = (entry: Entry): number => entry.record.readUInt32LE(RECORD.crc);
export const sizeOf = (entry: Entry): number => entry.record.readUInt32LE(RECORD.size);

export function nameOf({ record }: Pick<Entry, 'record'>): Buffer {
  return record.subarray(RECORD.name, RECORD.name + record.readUInt16LE(RECORD.nameLength));
}

export function commentsOf({ entries, end }: Directory): Buffer[] {
  const own = entries.map(({ record }) =>
    record.subarray(record.length - record.readUInt16LE(RECORD.commentLength)),
  );
  return [...own, end.subarray(END.comment)];
}

/** Where the record that ends an archive stands, or -1. */
export function findEnd(source: Buffer): number {
  const first = Math.max(source.length - END.comment - 0xffff, 0);
  for (let at = source.length - END.comment; at >= first; at--) {
    if (source[at] !== 0x50 || source.readUInt32BE(at) !== 0x504b0506) continue;
    if (at + END.comment + source.readUInt16LE(at + END.commentLength) <= source.length) return at;
  }
  return -1;
}

/** The stretch at `start` with this signature, whose fixed part ends in the lengths of the rest. */
function stretch(
  source: Buffer,
  start: number,
  signature: number,
  fixed: number,
  at: number[],
): Buffer {
  if (start + fixed > source.length || source.readUInt32BE(start) !== signature) {
    throw broken('its directory does not match its members');
  }
  const length = at.reduce((sum, field) => sum + source.readUInt16LE(start + field), fixed);
  if (start + length > source.length) throw broken('a header is cut short');
  return source.subarray(start, start + length);
}

function readEntry(source: Buffer, at: number): Entry {
  const lengths = [RECORD.nameLength, RECORD.extraLength, RECORD.commentLength];
  const record = stretch(source, at, 0x504b0102, RECORD.name, lengths);
  if (record.readUInt16LE(RECORD.flags) & ENCRYPTED) {
    throw new UnreadableError('a zip file is encrypted');
  }
  const dataSize = record.readUInt32LE(RECORD.dataSize);
  const offset = record.readUInt32LE(RECORD.offset);
  if ([dataSize, offset, record.readUInt32LE(RECORD.size)].includes(0xffffffff)) throw zip64();
  const local = [HEADER.nameLength, HEADER.extraLength];
  const header = stretch(source, offset, 0x504b0304, HEADER.name, local);
  if (header.readUInt32LE(RECORD.size - HEADER.shift) === 0xffffffff) throw zip64();
  const name = header.subarray(HEADER.name, HEADER.name + header.readUInt16LE(HEADER.nameLength));
  if (!name.equals(nameOf({ record }))) throw broken('a member has two names');
  const start = offset + header.length;
  if (start + dataSize > source.length) throw broken('a member is cut short');
  const data = source.subarray(start, start + dataSize);
  return { record, header, data, descriptor: NOTHING, offset };
}

export function inFileOrder(entries: readonly Entry[]): Entry[] {
  return entries.toSorted((a, b) => a.offset - b.offset);
}

/** Members must fill the archive exactly: bytes that the directory leaves out would leave unscanned. */
function readDescriptors(source: Buffer, entries: readonly Entry[], directoryAt: number): void {
  let next = directoryAt;
  for (const entry of inFileOrder(entries).reverse()) {
    const end = entry.offset + entry.header.length + entry.data.length;
    if (end > next) throw broken('its members overlap');
    // Some writers set the flag in the local header alone.
    const flags = entry.header.readUInt16LE(RECORD.flags - HEADER.shift);
    const described = (flags & HAS_DESCRIPTOR) !== 0;
    if (described && next - end === 2 * SUMS) throw zip64();
    if (!(described ? [0, SUMS, SUMS + 4] : [0]).includes(next - end)) break;
    entry.descriptor = source.subarray(end, next);
    next = entry.offset;
  }
  if (next !== 0) throw broken('it holds bytes that its directory does not list');
}

export function readDirectory(source: Buffer): Directory {
  const endAt = findEnd(source);
  if (endAt < 0) throw broken('its end is missing');
  const end = source.subarray(endAt);
  const last = END.comment + end.readUInt16LE(END.commentLength);
  if (end.subarray(last).some((byte) => byte !== 0)) throw broken('other bytes follow its end');
  if (endAt >= 20 && source.readUInt32BE(endAt - 20) === 0x504b0607) throw zip64();
  if (end.readUInt32LE(END.disks) !== 0) throw broken('it is one part of a split archive');
  const directoryAt = end.readUInt32LE(END.offset);
  const entries: Entry[] = [];
  let at = directoryAt;
  for (let count = end.readUInt16LE(END.count); count > 0; count--) {
    const entry = readEntry(source, at);
    entries.push(entry);
    at += entry.record.length;
  }
  if (at !== endAt) throw broken('its directory does not match its members');
  readDescriptors(source, entries, directoryAt);
  return { entries, end };
}

export function writeDirectory({ entries, end }: Directory): Buffer {
  const chunks: Buffer[] = [];
  const offsets = new Map<Entry, number>();
  let at = 0;
  for (const entry of inFileOrder(entries)) {
    offsets.set(entry, at);
    chunks.push(entry.header, entry.data, entry.descriptor);
    at += entry.header.length + entry.data.length + entry.descriptor.length;
  }
  const records = entries.map((entry) => {
    const record = Buffer.from(entry.record);
    record.writeUInt32LE(offsets.get(entry) ?? 0, RECORD.offset);
    return record;
  });
  const directory = Buffer.concat(records);
  const last = Buffer.from(end);
  last.writeUInt32LE(directory.length, END.size);
  last.writeUInt32LE(at, END.offset);
  return Buffer.concat([...chunks, directory, last]);
}

/** An entry with other data. Its checksum and sizes are written wherever it had them. */
export function withData(
  entry: Entry,
  data: Buffer,
  { crc = crcOf(entry), size = sizeOf(entry), method = methodOf(entry) } = {},
): Entry {
  const record = Buffer.from(entry.record);
  const header = Buffer.from(entry.header);
  const descriptor = Buffer.from(entry.descriptor);
  record.writeUInt16LE(method, RECORD.method);
  record.writeUInt32LE(crc, RECORD.crc);
  record.writeUInt32LE(data.length, RECORD.dataSize);
  record.writeUInt32LE(size, RECORD.size);
  header.writeUInt16LE(method, RECORD.method - HEADER.shift);
  const sums = record.subarray(RECORD.crc, RECORD.crc + SUMS);
  const inHeader = RECORD.crc - HEADER.shift;
  if (descriptor.length === 0) sums.copy(header, inHeader);
  else {
    header.fill(0, inHeader, inHeader + SUMS);
    sums.copy(descriptor, descriptor.length - SUMS);
  }
  return { ...entry, record, header, data, descriptor };
}

/** An entry without what readers do not need: its descriptor and the extra fields of its header. */
export function bare(entry: Entry): Entry {
  const record = Buffer.from(entry.record);
  const header = Buffer.from(entry.header.subarray(0, HEADER.name + nameOf(entry).length));
  const flags = record.readUInt16LE(RECORD.flags) & ~HAS_DESCRIPTOR;
  record.writeUInt16LE(flags, RECORD.flags);
  header.writeUInt16LE(flags, RECORD.flags - HEADER.shift);
  header.writeUInt16LE(0, HEADER.extraLength);
  return withData({ ...entry, record, header, descriptor: NOTHING }, entry.data);
}

/** The end record with spaces added to its comment, where a comment can be that long. */
export function withLongerComment(end: Buffer, by: number): Buffer | undefined {
  const length = end.length - END.comment + by;
  if (length > 0xffff) return undefined;
  const longer = Buffer.concat([end, Buffer.alloc(by, ' ')]);
  longer.writeUInt16LE(length, END.commentLength);
  return longer;
}
