// A report as src/render/report/page.c writes it.
import type { Style } from "../components/columns";

export interface Section {
  layout: "heap" | "facts" | "table" | "tree" | "list" | "notes" | "chart" | "flame";
  heading: string;
  heap_kind: string;
  unit: string;
  /** A sentence on the rows that are left out. */
  rest: string;
  columns: { key: string; label: string; style: Style | "sentence" | "path" | "stack" }[];
  /** The first has the keys. */
  rows: unknown[][];
}

export interface Report {
  command: string;
  trace: string;
  sections: Section[];
}

export function rowsOf<Row>({ rows: [keys = [], ...rows] }: Section): Row[] {
  return rows.map((values) => Object.fromEntries(keys.map((key, at) => [key, values[at]])) as Row);
}
