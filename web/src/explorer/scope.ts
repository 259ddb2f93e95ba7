// The dump that the views are about, and the one that they compare it with.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { script, sql, words, type Sql } from "./sql";

/** A row of heap_dump. */
export interface Dump {
  id: number;
  heap_id: number;
  kind: "graph" | "profile" | "samples";
  heap: string;
  upid: number | null;
  process: string | null;
  name: string;
  moment: string;
  unit: string;
  dump: number | null;
  seconds: number | null;
  size: number;
  count: number | null;
  total_size: number;
  peak_size: number;
  last_size: number;
  is_live: number;
  is_peak: number;
  has_totals: number;
  /** For one dump of each heap, the order in which `report` would show it. */
  rank: number | null;
}

/** What the trace has to show. */
export interface Abilities {
  has_threads: number;
  has_loaders: number;
  has_lines: number;
  has_tags: number;
  is_flight_recording: number;
}

export interface Scope {
  dump: Dump;
  before: Dump | undefined;
  dumps: Dump[];
  /** Those of the earlier trace, or without one the same as `dumps`. */
  earlierDumps: Dump[];
  hasEarlierTrace: boolean;
  abilities: Abilities;
}

export const CurrentScope = createContext<Scope | undefined>(undefined);

export function useScope(): Scope {
  const scope = useContext(CurrentScope);
  if (!scope) throw new Error("The trace has no heap.");
  return scope;
}

export function dumpsScript(isEarlier: boolean): string {
  const prefix = words(isEarlier ? "before_" : "");
  const statement = sql`
    SELECT id, heap_id, kind, heap, upid, _report_process(process_name, pid) AS process, name, moment, unit, dump, seconds,
      size, count, total_size, peak_size, last_size, is_live, is_peak, _heap_profiler(heap) IS NOT 'massif' AS has_totals, rank
    FROM ${prefix}heap_dump LEFT JOIN ${prefix}heap_usual_dump USING (id) WHERE has_bytes ORDER BY id`;
  return script(isEarlier ? ["dumps", "before.dumps"] : ["dumps"], statement);
}

export const ABILITIES_SCRIPT = script(
  [],
  sql`
    SELECT EXISTS (SELECT 1 FROM heap_graph_thread) AS has_threads,
      EXISTS (SELECT 1 FROM heap_graph_class WHERE +classloader_id NOT NULL) AS has_loaders,
      EXISTS (SELECT 1 FROM stack_profile_frame_function WHERE +line_number > 0) AS has_lines,
      EXISTS (SELECT 1 FROM stack_profile_mapping WHERE name GLOB '*[[]tag]') AS has_tags,
      EXISTS (SELECT 1 FROM metadata WHERE name = 'trace_type' AND str_value = 'jfr') AS is_flight_recording`,
);

export const isSnapshot = (dump: Dump) => dump.kind === "graph" && dump.heap === "javascript";

export const peakOf = (dumps: Dump[], { heap_id }: Dump) =>
  dumps.find((dump) => dump.heap_id === heap_id && dump.is_peak);

export const firstChoice = (dumps: Dump[]) =>
  dumps.filter((dump) => dump.rank).sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0))[0];

/** What to call the measure that counts freed bytes too, or false if the heap has none. */
export const totalLabel = (dump: Dump) =>
  dump.has_totals > 0 && (dump.kind === "graph" ? "With garbage" : "All allocated");

/** One of the two dumps. `named` gives a module's table or function for its trace. */
export interface Side {
  id: number;
  named: (name: string) => Sql;
}

export function scriptFor({ before, hasEarlierTrace }: Scope, modules: string[], statement: Sql): string {
  const earlier = before && hasEarlierTrace ? modules.map((name) => `before.${name}`) : [];
  return script([...modules, ...earlier], statement);
}

interface Pairing {
  keys: string[];
  /** Each gets a column NAME_growth. */
  sums: string[];
  /** These are the later dump's. */
  others?: string[];
}

/** A list of the dump. In a comparison it also has the rows that are gone, and how much each has grown. */
export function compared(scope: Scope, { keys, sums, others = [] }: Pairing, list: (side: Side) => Sql): Sql {
  const after = list({ id: scope.dump.id, named: words });
  if (!scope.before) return after;
  const before = list({ id: scope.before.id, named: (name) => words(scope.hasEarlierTrace ? `before_${name}` : name) });
  const columns = [
    keys.join(", "),
    ...sums.map(
      (name) => `sum(is_after * ${name}) AS ${name}, sum(iif(is_after, ${name}, -${name})) AS ${name}_growth`,
    ),
    ...others.map((name) => `max(iif(is_after, ${name}, NULL)) AS ${name}`),
  ];
  return sql`
    SELECT ${words(columns.join(",\n  "))}
    FROM (
      SELECT 1 AS is_after, * FROM (
        ${after})
      UNION ALL
      SELECT 0, * FROM (
        ${before})
    )
    GROUP BY ${words(keys.join(", "))}`;
}
