import type { Outcome, Overview } from '../../views.js';
import { figure, whole } from '../format.js';
import { Card } from '../parts/layout.js';
import { Table, type Column } from '../parts/table.js';
import { link } from '../route.js';
import type { Section } from './activity.js';

type Traffic = Omit<Overview['users'][number], 'user'>;

export function count<Row>(name: string, of: (row: Row) => number): Column<Row> {
  const cell = (row: Row) => (
    <span class={of(row) === 0 ? 'muted' : undefined} title={whole(of(row))}>
      {figure(of(row))}
    </span>
  );
  return { name, kind: 'number', cell };
}

interface RankProps {
  name: string;
  href?: string;
  /** The bar's parts by colour, and the sum that would fill it. */
  parts: Partial<Record<Outcome | 'strong', number>>;
  full: number;
}

function Rank({ name, href, parts, full }: RankProps) {
  return (
    <>
      <a class="cut" href={href} title={name}>
        {name}
      </a>
      <span class="meter" aria-hidden="true">
        {Object.entries(parts).map(
          ([tone, part]) =>
            part > 0 && <span class={tone} style={{ width: `${(100 * part) / full}%` }} />,
        )}
      </span>
    </>
  );
}

function TrafficTable<Key extends 'host' | 'user'>(props: {
  name: string;
  by: Key;
  rows: (Traffic & Record<Key, string>)[];
  range: string;
}) {
  const { name, by, rows, range } = props;
  const rank = (row: (typeof rows)[number]) => {
    const { events, redacted, blocked } = row;
    const parts = { forwarded: events - redacted - blocked, redacted, blocked };
    const href = link('traffic', { range, [by]: row[by] });
    return (
      <Rank name={row[by] || 'Unknown'} href={href} parts={parts} full={rows[0]?.events ?? 1} />
    );
  };
  const columns: Column<(typeof rows)[number]>[] = [
    { name, kind: 'main', cell: rank },
    count('Requests', (row) => row.events),
    count('Redacted', (row) => row.redacted),
    count('Blocked', (row) => row.blocked),
  ];
  return <Table rows={rows} columns={columns} empty="No requests in this range." />;
}

function Rules({ overview: { rules }, range }: Section) {
  const rank = ({ hook, rule, events }: (typeof rules)[number]) => {
    const href = link('traffic', { range, hook });
    return <Rank name={rule} href={href} parts={{ strong: events }} full={rules[0]?.events ?? 1} />;
  };
  const columns: Column<(typeof rules)[number]>[] = [
    { name: 'Rule', kind: 'main', cell: rank },
    { name: 'Hook', cell: ({ hook }) => <span class="muted">{hook}</span> },
    count('Requests', (row) => row.events),
  ];
  return <Table rows={rules} columns={columns} empty="No rule matched in this range." />;
}

type Model = Overview['models'][number];

/** The chat sites report no usage, which is not the same as none. */
function tokens(name: string, field: 'promptTokens' | 'completionTokens'): Column<Model> {
  const column = count<Model>(name, (row) => row[field]);
  const unknown = (
    <span class="muted" title="Not reported">
      –
    </span>
  );
  const cell = (row: Model) =>
    row.promptTokens + row.completionTokens > 0 ? column.cell(row) : unknown;
  return { ...column, cell };
}

function Models({ overview: { models } }: Section) {
  const full = Math.max(1, ...models.map((row) => row.promptTokens + row.completionTokens));
  const rank = ({ model, promptTokens, completionTokens }: Model) => {
    const parts = { forwarded: promptTokens, strong: completionTokens };
    return <Rank name={model || 'Not named'} parts={parts} full={full} />;
  };
  const columns: Column<Model>[] = [
    { name: 'Model', kind: 'main', cell: rank },
    count('Requests', (row) => row.events),
    tokens('Prompt', 'promptTokens'),
    tokens('Completion', 'completionTokens'),
  ];
  return <Table rows={models} columns={columns} empty="No request named a model in this range." />;
}

export function Rankings(section: Section) {
  const { overview, range } = section;
  return (
    <div class="pair">
      <Card title="Top services">
        <TrafficTable name="Host" by="host" rows={overview.services} range={range} />
      </Card>
      <Card title="Top rules">
        <Rules {...section} />
      </Card>
      <Card title="Top users">
        <TrafficTable name="User" by="user" rows={overview.users} range={range} />
      </Card>
      <Card title="Token usage by model" aside={<small>As the services report it</small>}>
        <Models {...section} />
      </Card>
    </div>
  );
}
