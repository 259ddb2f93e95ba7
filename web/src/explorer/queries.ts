// The views' queries. A trace does not change, so answers are kept; a query that no view waits for is cancelled.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { runQuery, type Result } from "./server";

const KEPT_ANSWERS = 400;
/** A quick query is left to finish, since cancelling costs the server its session. */
const GRACE_MILLISECONDS = 200;

export interface Answer<Row> {
  rows?: Row[];
  error?: string;
}

interface Entry extends Answer<unknown> {
  controller: AbortController;
  settled: Promise<void>;
  users: number;
}

const entries = new Map<string, Entry>();

const objectsOf = ({ columns, rows }: Result) =>
  rows.map((cells) =>
    Object.fromEntries(
      cells.map((cell, at) => [
        columns[at] ?? "",
        cell !== null && typeof cell === "object" ? Number(cell.literal) : cell,
      ]),
    ),
  );

function start(script: string): Entry {
  const controller = new AbortController();
  const entry: Entry = {
    controller,
    users: 0,
    settled: runQuery(script, {}, controller.signal).then(
      (result) => void (entry.rows = objectsOf(result)),
      (error: unknown) => void (entry.error = (error as Error).message),
    ),
  };
  return entry;
}

function acquire(script: string): Entry {
  const entry = entries.get(script) ?? start(script);
  entry.users++;
  entries.delete(script);
  entries.set(script, entry);
  for (const [oldest, { users, rows }] of entries) {
    if (entries.size <= KEPT_ANSWERS) break;
    if (!users && rows) entries.delete(oldest);
  }
  return entry;
}

function release(script: string, entry: Entry) {
  entry.users--;
  setTimeout(() => {
    if (entry.users || entry.rows || entries.get(script) !== entry) return;
    entry.controller.abort();
    entries.delete(script);
  }, GRACE_MILLISECONDS);
}

export const peek = <Row>(script: string) => (entries.get(script) ?? {}) as Answer<Row>;

/** Asks for answers that no view needs yet, one at a time. Returns what stops it after the one under way. */
export function prefetch(scripts: string[]): () => void {
  const waiting = [...scripts];
  void (async () => {
    const underWay = () => [...entries.values()].filter((entry) => !entry.rows && !entry.error);
    for (let script = waiting.shift(); script; script = waiting.shift()) {
      while (underWay().length) await Promise.all(underWay().map((entry) => entry.settled));
      const entry = acquire(script);
      await entry.settled;
      release(script, entry);
    }
  })();
  return () => void waiting.splice(0);
}

/** Runs them, and draws the component again as each ends. `peek` has their answers. */
export function useScripts(scripts: string[]) {
  const [, setEnded] = useState(0);
  const all = JSON.stringify(scripts);
  useLayoutEffect(() => {
    const held = (JSON.parse(all) as string[]).map((script) => [script, acquire(script)] as const);
    for (const [, entry] of held)
      if (!entry.rows && !entry.error) void entry.settled.then(() => setEnded((ended) => ended + 1));
    return () => held.forEach(([script, entry]) => release(script, entry));
  }, [all]);
}

export interface Query<Row> extends Answer<Row> {
  script: string;
  isBusy: boolean;
}

/** While it is busy it still has the rows of the script before, so that nothing on the page jumps. */
export function useQuery<Row>(script: string): Query<Row> {
  useScripts([script]);
  const { rows, error } = peek<Row>(script);
  const last = useRef(rows);
  if (rows ?? error) last.current = rows;
  return { script, rows: last.current, error, isBusy: !rows && !error };
}
