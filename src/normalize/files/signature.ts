export type FileKind = 'image' | 'audio' | 'video' | 'pdf' | 'zip' | 'utf-16';

/** How many of a file's first bytes `fileKind` looks at. */
export const SIGNATURE_BYTES = 64;

/* eslint-disable no-control-regex */
/** Each needs a byte that no text has, so that a note which begins with "GIF89a" stays a note. */
const SIGNATURES: readonly [FileKind, RegExp][] = [
  ['image', /^(?:\x89PNG\r\n|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a.{0,6}\0|BM.{4}\0{4})/s],
  ['image', /^(?:RIFF.{4}WEBPVP8.{4}\0|\0\0.{2}ftyp(?:avif|hei[cx]|mif1))/s],
  ['audio', /^(?:ID3[\x02-\x04]\0|\xff[\xe3\xf1-\xf3\xf9-\xfb]|OggS\0|fLaC[\0\x80]\0)/],
  ['audio', /^(?:RIFF.{4}WAVE.{7}\0|\0\0.{2}ftypM4A)/s],
  ['video', /^(?:\0\0.{2}ftyp|\x1a\x45\xdf\xa3|RIFF.{4}AVI LIST.{3}\0)/s],
  ['pdf', /^%PDF-\d/],
  ['zip', /^PK(?:\x03\x04|\x05\x06)/],
  ['utf-16', /^(?:\xff\xfe|\xfe\xff)/],
];
/* eslint-enable no-control-regex */

/** What a file is by its first bytes, whatever it is declared to be. */
export function fileKind(bytes: Buffer): FileKind | undefined {
  if (bytes.length < 4) return undefined;
  const head = bytes.toString('latin1', 0, SIGNATURE_BYTES);
  return SIGNATURES.find(([, signature]) => signature.test(head))?.[0];
}

export function isMedia(kind: FileKind | undefined): kind is 'image' | 'audio' | 'video' {
  return kind === 'image' || kind === 'audio' || kind === 'video';
}
