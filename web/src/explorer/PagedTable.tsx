// A list of any length, which the server sorts and hands out a page at a time.
import type { ComponentChildren } from "preact";
import { useCallback, useRef, useState } from "preact/hooks";
import type { Column } from "../components/columns";
import { counted } from "../components/format";
import { Table, type Sort, type TableProps } from "../components/Table";
import { Panel } from "./Panel";
import { peek, useQuery, useScripts } from "./queries";
import { change, useRoute } from "./route";
import { sql, words, type Sql } from "./sql";

export const PAGE_ROWS = 200;

/** Every row says how long the whole list is. */
export interface Paged {
  row_count: number;
}

interface Props<Row> extends Pick<TableProps<Row>, "columns" | "sort" | "onSort" | "isTall" | "onSelect"> {
  title: string;
  /** The script for PAGE_ROWS rows from this one on. */
  page: (first: number) => string;
  controls?: ComponentChildren;
  empty?: string;
}

export function PagedTable<Row extends Paged>({ title, page, controls, empty, ...table }: Props<Row>) {
  const [pages, setPages] = useState({ first: 0, last: 0 });
  const onRange = useCallback(
    (first: number, end: number) =>
      setPages((old) => {
        const wanted = { first: Math.floor(first / PAGE_ROWS), last: Math.floor(Math.max(end - 1, 0) / PAGE_ROWS) };
        return old.first === wanted.first && old.last === wanted.last ? old : wanted;
      }),
    [],
  );
  const query = useQuery<Row>(page(0));
  // Until the new list has come, the old one stays as it is.
  const settled = useRef({ page, columns: table.columns });
  if (!query.isBusy) settled.current = { page, columns: table.columns };
  const scripts = Array.from({ length: pages.last - pages.first + 1 }, (_, at) =>
    settled.current.page((pages.first + at) * PAGE_ROWS),
  );
  useScripts(scripts);
  const answers = scripts.map(peek<Row>);
  const count = query.rows?.[0]?.row_count ?? 0;
  const rowAt = (index: number) =>
    (index < PAGE_ROWS ? query.rows : answers[Math.floor(index / PAGE_ROWS) - pages.first]?.rows)?.[index % PAGE_ROWS];
  const error = query.error ?? answers.find((answer) => answer.error)?.error;
  return (
    <Panel
      title={title}
      query={{ ...query, error }}
      empty={empty}
      controls={
        <>
          {controls}
          {count > 1 && <span class="faint total">{counted(count, "row")}</span>}
        </>
      }
    >
      {() => (
        <Table
          {...table}
          columns={settled.current.columns}
          label={title}
          count={count}
          rowAt={rowAt}
          onRange={onRange}
          identity={settled.current.page(0)}
        />
      )}
    </Panel>
  );
}

/** The order that the address gives, as `sort=KEY` or `sort=KEY.up`. */
export function useSort<Row>(columns: Column<Row>[], usual: string): { sort: Sort; onSort: (sort: Sort) => void } {
  const [key, direction] = (useRoute().parameters.sort ?? "").split(".");
  const known = columns.find((column) => column.key === key);
  return {
    sort: { key: known?.key ?? usual, isAscending: Boolean(known) && direction === "up" },
    onSort: (sort) => change({ sort: sort.isAscending ? `${sort.key}.up` : sort.key }, "replace"),
  };
}

/** A page of a list whose rows have a name and a size. */
export const sortedPage = (list: Sql, { key, isAscending }: Sort, first: number) => sql`
  SELECT *, count(*) OVER () AS row_count FROM (
    ${list})
  ORDER BY ${words(key)} ${words(isAscending ? "ASC" : "DESC")} NULLS LAST, size DESC, name
  LIMIT ${PAGE_ROWS} OFFSET ${first}`;
