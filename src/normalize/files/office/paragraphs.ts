import type { Tag } from '../../../wire/containers/xml-tokens.js';
import type { Setting } from '../../../wire/containers/xml.js';
import { join, type Part } from '../../../wire/join.js';
import type { WireNode } from '../../../wire/node.js';

/** Deleted text and field codes stand between the runs of what is shown, and are no part of it. */
type Strand = 'shown' | 'deleted' | 'code';
type Strands = Record<Strand, Part[]>;

const RUNS = new Map<string, Strand>([
  ['t', 'shown'],
  ['delText', 'deleted'],
  ['instrText', 'code'],
  ['delInstrText', 'code'],
]);
const STRANDS: readonly Strand[] = ['shown', 'deleted', 'code'];
/** Elements whose text is read apart from the text around them. */
const PARAGRAPHS = new Set([
  ...['p', 'h'],
  // In a workbook: rich text, and a phonetic reading.
  ...['text', 'si', 'is', 'rPh'],
  // The number of a footnote in OpenDocument, and the old place of a tracked move in Word.
  ...['note-citation', 'moveFrom'],
]);
/** Elements that stand for a character. A symbol or a picture in the line parts words as a space does. */
const CHARACTERS = new Map([
  ['tab', '\t'],
  ['ptab', '\t'],
  ['br', '\n'],
  ['cr', '\n'],
  ['line-break', '\n'],
  ['s', ' '],
  ['sym', ' '],
  ['inline', ' '],
  ['noBreakHyphen', '-'],
]);

const SPACE_AT_END = /^\s|\s$/;

const noStrands = (): Strands => ({ shown: [], deleted: [], code: [] });

/** Word and Excel drop the spaces at the ends of a run, which an edit may leave there. */
export function keepingSpaces(tag: Tag): Setting | undefined {
  const drawing = tag.qualifiedName.startsWith('a:');
  return drawing ? undefined : { tag, name: 'xml:space', value: 'preserve', when: SPACE_AT_END };
}

/** OpenDocument has its text directly in paragraphs, spans and fields. */
function isOpenDocumentRun(path: readonly Tag[]): boolean {
  const around = path.findLast(({ qualifiedName: name }) => !/^text:(?![ph]$)/.test(name));
  return /^text:[ph]$/.test(around?.qualifiedName ?? '');
}

/** Joins the runs of a part, since an editor cuts a value wherever a spelling check or a style began. */
export class Paragraphs {
  private readonly done = noStrands();
  /** A text box is a paragraph inside a paragraph. */
  private readonly unfinished: Strands[] = [];

  open({ name }: Tag): void {
    const current = this.unfinished.at(-1);
    const character = CHARACTERS.get(name);
    if (PARAGRAPHS.has(name)) this.unfinished.push(noStrands());
    else if (name === 'fldChar' && current?.code.length) current.code.push('\n');
    else if (character !== undefined && current?.shown.length) current.shown.push(character);
  }

  close({ name }: Tag): void {
    const finished = PARAGRAPHS.has(name) ? this.unfinished.pop() : undefined;
    if (!finished) return;
    for (const strand of STRANDS) {
      const parts = finished[strand];
      if (parts.length > 0 && this.done[strand].length > 0) this.done[strand].push('\n');
      for (const part of parts) this.done[strand].push(part);
    }
  }

  /** Takes a text if it is a run. */
  text(tag: Tag, path: readonly Tag[], take: (setting?: Setting) => WireNode): boolean {
    const current = this.unfinished.at(-1);
    const strand = RUNS.get(tag.name);
    if (!current || !(strand ?? isOpenDocumentRun(path))) return false;
    current[strand ?? 'shown'].push(take(strand && keepingSpaces(tag)));
    // Two deletions with text between them were never one text.
    if (strand === 'shown' && typeof current.deleted.at(-1) === 'object') {
      current.deleted.push('\n');
    }
    return true;
  }

  get texts(): (WireNode | undefined)[] {
    return Object.values(this.done).map((parts) => join(parts));
  }
}
