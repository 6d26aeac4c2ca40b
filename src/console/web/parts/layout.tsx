import type { ComponentChildren } from 'preact';
import type { Outcome } from '../../views.js';
import { capitalized } from '../format.js';
import { OUTCOME_MEANINGS } from '../outcomes.js';

interface Titled {
  title: string;
  about?: string;
  children?: ComponentChildren;
}

export function PageHead({ title, about, children }: Titled) {
  return (
    <header class="page-head">
      <div>
        <h1>{title}</h1>
        <p class="muted">{about}</p>
      </div>
      {children}
    </header>
  );
}

export function Card({ title, about, aside, children }: Titled & { aside?: ComponentChildren }) {
  return (
    <section class="card" aria-label={title}>
      <header class="card-head">
        <div>
          <h2>{title}</h2>
          {about && <p class="muted">{about}</p>}
        </div>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function OutcomeBadge({ outcome }: { outcome: Outcome }) {
  return (
    <span class={`badge ${outcome}`} title={OUTCOME_MEANINGS[outcome]}>
      {capitalized(outcome)}
    </span>
  );
}

/** Named values. One that is unknown is left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined && value !== '');
  return (
    <dl class="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface SegmentsProps<Id> {
  label: string;
  options: readonly (readonly [id: Id, name: string])[];
  value: Id;
  onChange: (id: Id) => void;
}

export function Segments<Id extends string>({
  label,
  options,
  value,
  onChange,
}: SegmentsProps<Id>) {
  return (
    <div class="segments" role="group" aria-label={label}>
      {options.map(([id, name]) => (
        <button key={id} type="button" aria-pressed={id === value} onClick={() => onChange(id)}>
          {name}
        </button>
      ))}
    </div>
  );
}
