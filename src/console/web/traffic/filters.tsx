import { useEffect, useState } from 'preact/hooks';
import { capitalized, dayAndMinute } from '../format.js';
import { OUTCOME_MEANINGS } from '../outcomes.js';
import { RANGES } from '../ranges.js';
import { go, link, type Params } from '../route.js';
import { useStatus } from '../status.js';

interface FieldProps {
  label: string;
  value?: string;
  onChange: (value: string) => void;
}

/** It keeps what is being typed, which the list's refreshes would otherwise undo. */
function Search({ label, value = '', onChange }: FieldProps) {
  const [typed, setTyped] = useState(value);
  useEffect(() => setTyped(value), [value]);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      spellcheck={false}
      value={typed}
      onInput={(event) => setTyped(event.currentTarget.value)}
      onChange={(event) => onChange(event.currentTarget.value.trim())}
    />
  );
}

function Choice(props: FieldProps & { any: string; options: (readonly [string, string])[] }) {
  const { label, any, options, value = '', onChange } = props;
  // A link may name a hook that the policy in force no longer has.
  const listed = value === '' || options.some(([id]) => id === value);
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      <option value="">{any}</option>
      {options.map(([id, name]) => (
        <option value={id}>{name}</option>
      ))}
      {!listed && <option value={value}>{value}</option>}
    </select>
  );
}

/** The column of a chart that was clicked. */
function slotOf({ from = '', to = '' }: Params): string | undefined {
  if (![from, to].every((time) => /^\d{1,15}$/.test(time))) return undefined;
  return `${dayAndMinute(Number(from))} – ${dayAndMinute(Number(to))}`;
}

export function Filters({ filter, event }: { filter: Params; event?: string }) {
  const hooks = useStatus()?.hooks ?? [];
  const field = (name: string) => ({
    label: capitalized(name),
    value: filter[name],
    onChange: (value: string) => go('traffic', { ...filter, [name]: value }),
  });
  return (
    <div class="filters" role="search">
      <Choice
        label="Time range"
        any="Any time"
        options={RANGES.map(({ id, name }) => [id, name])}
        value={slotOf(filter) ?? filter.range}
        onChange={(range) => go('traffic', { ...filter, range, from: '', to: '' })}
      />
      <Choice
        {...field('outcome')}
        any="Any outcome"
        options={Object.keys(OUTCOME_MEANINGS).map((outcome) => [outcome, capitalized(outcome)])}
      />
      <Choice {...field('hook')} any="Any hook" options={hooks.map((id) => [id, id])} />
      <Search {...field('user')} />
      <Search {...field('host')} />
      {Object.values(filter).some(Boolean) && (
        <a class="button quiet" href={link('traffic')}>
          Clear
        </a>
      )}
      <Search {...field('event')} label="Open an event by its id" value={event} />
    </div>
  );
}
