import { useState } from 'preact/hooks';
import { counted } from '../format.js';
import { useStatus } from '../status.js';
import { marksIn, piecesOf, type Mark } from './pieces.js';

/** A browser lays out a megabyte of text slowly, so a long one is shown in growing parts. */
const FIRST_PART = 6000;
const GROWTH = 8;

const MEANINGS: Record<Mark['kind'], string> = {
  mask: 'A mask, in place of a value',
  token: 'A token, which stands for a value',
  value: 'A finding',
};

interface TextProps {
  text: string;
  code?: boolean;
  /** By default, the masks and tokens in the text. */
  marks?: readonly Mark[];
}

/** Someone else's text. It is only ever put into text nodes. */
export function Text({ text, code, marks }: TextProps) {
  const [length, setLength] = useState(FIRST_PART);
  const replacements = useStatus()?.replacements ?? [];
  const shown = text.slice(0, length);
  return (
    <div class={code ? 'text code' : 'text'} dir={code ? 'ltr' : 'auto'}>
      {piecesOf(shown, marks ?? marksIn(shown, replacements)).map(({ text, kind }) =>
        kind ? (
          <mark class={kind} title={MEANINGS[kind]}>
            {text}
          </mark>
        ) : (
          text
        ),
      )}
      {text.length > length && (
        <button class="more" onClick={() => setLength(length * GROWTH)}>
          Show more ({counted(text.length - length, 'character')} left)
        </button>
      )}
    </div>
  );
}

export function Json({ value }: { value: unknown }) {
  return (
    <Text code text={typeof value === 'string' ? value : JSON.stringify(value ?? null, null, 2)} />
  );
}
