// The page's SQL console: one session on the server, whose query runs on while other views are shown.
import type * as EditorModule from "./editor";
import { runForCsv, runQuery, type Result } from "./server";
import { Store } from "./store";

const MOST_ROWS = 10000;
const NAME = crypto.getRandomValues(new Uint32Array(2)).join("-");

export interface Run {
  script?: string;
  /** Present while it runs. */
  controller?: AbortController;
  result?: Result;
  error?: string;
  isCancelled?: boolean;
  milliseconds?: number;
}

export const lastRun = new Store<Run>({});

export const loadEditor = (): Promise<typeof EditorModule> => import("./editor.js");

async function occupy(during: Run, work: (signal: AbortSignal) => Promise<Run>) {
  lastRun.value.controller?.abort();
  const controller = new AbortController();
  lastRun.set({ ...during, controller });
  const outcome = await work(controller.signal).catch((error: unknown): Run =>
    controller.signal.aborted ? { isCancelled: true } : { error: (error as Error).message },
  );
  if (lastRun.value.controller === controller) lastRun.set({ ...during, ...outcome });
}

export function run(script: string) {
  const start = performance.now();
  void occupy({ script }, async (signal) => ({
    result: await runQuery(script, { console: NAME, rows: String(MOST_ROWS) }, signal),
    milliseconds: performance.now() - start,
  }));
}

export const lastStatement = (script: string, result: Result) =>
  new TextDecoder().decode(new TextEncoder().encode(script).subarray(result.start));

/** Runs the last statement again, for all of its rows. */
export function downloadCsv() {
  const { script, result, milliseconds } = lastRun.value;
  if (!script || !result) return;
  void occupy({ script, result, milliseconds }, async (signal) => {
    const href = URL.createObjectURL(await runForCsv(lastStatement(script, result), { console: NAME }, signal));
    Object.assign(document.createElement("a"), { href, download: "heapsql.csv" }).click();
    URL.revokeObjectURL(href);
    return {};
  });
}
