import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { whole } from '../format.js';

export interface Column<Row> {
  name: string;
  cell: (row: Row) => ComponentChildren;
  /** `main` takes the spare width and cuts what is longer; `prose` wraps. */
  kind?: 'number' | 'main' | 'prose';
}

interface TableProps<Row> {
  rows: readonly Row[];
  columns: Column<Row>[];
  /** What stands in place of a table with no rows. */
  empty: string;
  /** How many rows are shown until the rest are asked for. */
  limit?: number;
}

export function Table<Row>({ rows, columns, empty, limit = 6 }: TableProps<Row>) {
  const [all, setAll] = useState(false);
  if (rows.length === 0) return <p class="nothing">{empty}</p>;
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map(({ name, kind }) => (
              <th class={kind}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {(all ? rows : rows.slice(0, limit)).map((row) => (
            <tr>
              {columns.map(({ cell, kind }) => (
                <td class={kind}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > limit && (
        <button class="more" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? 'Show fewer' : `Show ${whole(rows.length - limit)} more`}
        </button>
      )}
    </div>
  );
}
