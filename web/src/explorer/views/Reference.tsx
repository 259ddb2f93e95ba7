// The built-in tables and their columns, as they describe themselves.
import { useMemo, useState } from "preact/hooks";
import { Sentence } from "../../components/text";
import { Panel } from "../Panel";
import type { Query } from "../queries";
import { script, sql } from "../sql";

export interface ReferenceRow {
  table_name: string;
  table_description: string;
  name: string;
  is_argument: number;
  description: string;
}

export const REFERENCE_SCRIPT = script(
  [],
  sql`
    SELECT table_name, t.description AS table_description, c.name, is_argument, c.description
    FROM heapsql_column AS c JOIN heapsql_table AS t ON t.name = table_name ORDER BY t.id, position`,
);

function Entry({ columns, onPick }: { columns: ReferenceRow[]; onPick: (text: string) => void }) {
  const [isOpen, setOpen] = useState(false);
  const { table_name: name = "", table_description: description = "" } = columns[0] ?? {};
  const parameters = columns
    .filter((column) => column.is_argument)
    .map((column) => column.name)
    .join(", ");
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>
          {name}
          {parameters && "(…)"}
        </code>
      </summary>
      {isOpen && (
        <>
          <p>
            <Sentence text={description} />
          </p>
          <button
            type="button"
            class="quiet"
            onClick={() => onPick(`SELECT * FROM ${name}${parameters && `(${parameters})`}`)}
          >
            Insert a query
          </button>
          <dl>
            {columns.map((column) => (
              <div key={column.name}>
                <dt>
                  <code>{column.name}</code>
                </dt>
                <dd>
                  <Sentence text={column.description} />
                </dd>
              </div>
            ))}
          </dl>
        </>
      )}
    </details>
  );
}

export function Reference({ query, onPick }: { query: Query<ReferenceRow>; onPick: (text: string) => void }) {
  const [filter, setFilter] = useState("");
  const tables = useMemo(() => {
    const columns = new Map<string, ReferenceRow[]>();
    for (const row of query.rows ?? []) columns.set(row.table_name, [...(columns.get(row.table_name) ?? []), row]);
    return [...columns];
  }, [query.rows]);
  const sought = filter.toLowerCase();
  const shown = tables.filter(
    ([name, columns]) => name.includes(sought) || columns.some((each) => each.name.includes(sought)),
  );
  return (
    <Panel
      title="Tables"
      query={{ ...query, rows: query.rows && shown }}
      empty="No table or column has that in its name."
      preface={
        <input
          type="search"
          placeholder="Table or column…"
          aria-label="Filter the tables"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      }
    >
      {() => (
        <div class="reference">
          {shown.map(([name, columns]) => (
            <Entry key={name} columns={columns} onPick={onPick} />
          ))}
        </div>
      )}
    </Panel>
  );
}
