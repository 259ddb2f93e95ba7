// The frame around the views: which there are for this kind of heap, and which dumps they show.
import type { ComponentType } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { visible } from "../components/format";
import { isWarning, Name, Notes, ObjectAddress, type Note } from "../components/text";
import { Failure } from "./Panel";
import { Pickers } from "./Pickers";
import { peek, prefetch, useQuery, useScripts } from "./queries";
import { addressOf, go, useRoute } from "./route";
import {
  ABILITIES_SCRIPT,
  CurrentScope,
  dumpsScript,
  firstChoice,
  isSnapshot,
  type Abilities,
  type Dump,
  type Scope,
} from "./scope";
import type { Status } from "./server";
import { script, sql } from "./sql";
import { ClassView } from "./views/ClassView";
import { Dominators } from "./views/Dominators";
import { Flame } from "./views/Flame";
import { FunctionView } from "./views/FunctionView";
import { Groups } from "./views/Groups";
import { ObjectView } from "./views/ObjectView";
import { Overview, TraceFindings } from "./views/Overview";
import { Search } from "./views/Search";
import { SqlView } from "./views/SqlView";
import { Threads } from "./views/Threads";
import { Waste } from "./views/Waste";
import { warmUpScripts } from "./warmUp";

interface View {
  Content: ComponentType;
  /** Its name in the bar, or the view there that it belongs to. */
  tab?: string;
  below?: string;
  /** Why this dump has no such view. */
  lack?: (scope: Scope) => string | false;
}

const lacksObjects = ({ dump }: Scope) => dump.kind !== "graph" && "A profile has stacks, but no objects.";
const lacksStacks = ({ dump }: Scope) => dump.kind === "graph" && "A heap dump has objects, but no stacks.";

const VIEWS = new Map(
  Object.entries<View>({
    overview: { Content: Overview, tab: "Overview" },
    classes: { Content: Groups, tab: "Classes", lack: lacksObjects },
    class: { Content: ClassView, below: "classes", lack: lacksObjects },
    functions: { Content: Groups, tab: "Functions", lack: lacksStacks },
    function: { Content: FunctionView, below: "functions", lack: lacksStacks },
    dominators: { Content: Dominators, tab: "Dominators", lack: lacksObjects },
    flame: { Content: Flame, tab: "Flame graph" },
    threads: {
      Content: Threads,
      tab: "Threads",
      lack: (scope) => lacksObjects(scope) || (!scope.abilities.has_threads && "This kind of dump lists no threads."),
    },
    waste: {
      Content: Waste,
      tab: "Waste",
      lack: (scope) =>
        lacksObjects(scope) || (isSnapshot(scope.dump) && "heapsql knows no waste in a JavaScript heap."),
    },
    object: { Content: ObjectView },
    search: { Content: Search },
    sql: { Content: SqlView, tab: "SQL" },
  }),
);

const objectAddress = (id: number) => addressOf("object", { id });
const fileName = (path: string) => path.replace(/.*\/(?=[^/])/, "");

const notesScript = (dump: Dump | undefined, prefix = sql``) =>
  sql`SELECT * FROM ${prefix}heap_trace_notes(json_array(${dump?.id})) WHERE kind <> 'other_heaps'`;

/** Undefined until it is known, and null for a trace without a heap. */
function useChosenScope(status: Status): { scope?: Scope | null; error?: string } {
  const { parameters } = useRoute();
  const scripts = [dumpsScript(false), dumpsScript(Boolean(status.before)), ABILITIES_SCRIPT];
  const [dumps, earlierDumps] = scripts.map((each) => peek<Dump>(each).rows);
  const abilities = peek<Abilities>(ABILITIES_SCRIPT).rows?.[0];
  const dump = dumps?.find(({ id }) => id === Number(parameters.dump)) ?? firstChoice(dumps ?? []);
  const isPeak = dump?.is_peak && dump.size > dump.last_size;
  const pairing =
    dump && status.before && !parameters.before
      ? script(["changes"], sql`SELECT heap_dump_before(${dump.id}, ${isPeak ? "peak" : -1}, FALSE) AS id`)
      : undefined;
  if (pairing) scripts.push(pairing);
  useScripts(scripts);
  const error = scripts.map((each) => peek(each).error).find(Boolean);
  if (!dumps || !earlierDumps || !abilities || scripts.some((each) => !peek(each).rows)) return { error };
  if (!dump) return { scope: null };
  const beforeId = pairing ? peek<{ id: number }>(pairing).rows?.[0]?.id : Number(parameters.before);
  const before = earlierDumps.find(({ id, kind }) => id === beforeId && kind === dump.kind);
  return { scope: { dump, before, dumps, earlierDumps, hasEarlierTrace: Boolean(status.before), abilities } };
}

/** On the overview all of them, and elsewhere only those that put the numbers in doubt. */
function TraceNotes({ scope, showsAll }: { scope: Scope | null; showsAll: boolean }) {
  const own = notesScript(scope?.dump);
  const {
    rows = [],
    error,
    isBusy,
  } = useQuery<Note>(
    scope?.before && scope.hasEarlierTrace
      ? script(
          ["notes", "before.notes"],
          sql`
            ${own}
            UNION ALL
            SELECT kind, 'In the earlier trace: ' || summary FROM (${notesScript(scope.before, sql`before_`)})`,
        )
      : script(["notes"], own),
  );
  if (isBusy) return <span hidden aria-busy="true" />;
  return error ? <Failure message={error} /> : <Notes notes={rows.filter((note) => showsAll || isWarning(note))} />;
}

function SearchBox({ isGraph }: { isGraph: boolean }) {
  const { view, parameters } = useRoute();
  const box = useRef<HTMLInputElement>(null);
  const sought = view === "search" ? (parameters.q ?? "") : "";
  useLayoutEffect(() => {
    if (box.current) box.current.value = sought;
  }, [sought]);
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.key !== "/" || (event.target as Element).matches("input, select, .editor")) return;
      event.preventDefault();
      box.current?.select();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
  return (
    <input
      ref={box}
      type="search"
      class="search"
      aria-label="Search"
      aria-keyshortcuts="/"
      placeholder={isGraph ? "Class, string, id or address  /" : "Function or library  /"}
      onKeyDown={(event) => event.key === "Enter" && go(addressOf("search", { q: event.currentTarget.value.trim() }))}
    />
  );
}

const scrollPositions = new Map<string, number>();

/** A page starts where it was left, or else at its top; and has the focus if the link that had it is gone. */
function useArrival(page: string) {
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    history.scrollRestoration = "manual";
    const remember = () => scrollPositions.set(page, scrollY);
    scrollTo(0, scrollPositions.get(page) ?? 0);
    if (document.activeElement === document.body && scrollPositions.size) main.current?.focus({ preventScroll: true });
    remember();
    addEventListener("scroll", remember);
    return () => removeEventListener("scroll", remember);
  }, [page]);
  return main;
}

export function App({ status }: { status: Status }) {
  const { view: name, parameters } = useRoute();
  const chosen = useChosenScope(status);
  const { error } = chosen;
  // While the next dump's partner is sought, the pickers stay, with their focus.
  const known = useRef(chosen.scope);
  if (chosen.scope !== undefined) known.current = chosen.scope;
  const scope = known.current;
  const view = VIEWS.get(name);
  const lackOf = (each: View) => (scope ? each.lack?.(scope) : each.Content !== SqlView && "The trace has no heap.");
  const lack = view ? lackOf(view) : "There is no such view.";
  const page = [name, parameters.id, parameters.name].join(" ");
  const main = useArrival(page);
  const warmUp = JSON.stringify(scope ? warmUpScripts(scope) : []);
  useEffect(() => prefetch(JSON.parse(warmUp) as string[]), [warmUp]);
  useEffect(() => {
    const subject = parameters.name ?? (parameters.id ? `Object ${parameters.id}` : (view?.tab ?? "Search"));
    document.title = visible(`${subject} · ${fileName(status.trace)} · heapsql`);
  });
  return (
    <ObjectAddress.Provider value={objectAddress}>
      <header class="top">
        <div class="bar">
          <a class="brand" href={addressOf("overview")}>
            <img src="icon.svg" alt="" width="16" height="16" />
            heapsql
          </a>
          <span class="trace">
            <Name text={fileName(status.trace)} />
          </span>
          {scope && <Pickers scope={scope} earlierName={fileName(status.before)} />}
          {scope && <SearchBox isGraph={scope.dump.kind === "graph"} />}
        </div>
        <nav aria-label="Views">
          {[...VIEWS]
            .filter(([key, each]) => each.tab && (key === "overview" || !lackOf(each)))
            .map(([key, each]) => (
              <a key={key} href={addressOf(key)} aria-current={key === (view?.below ?? name) ? "page" : undefined}>
                {each.tab}
              </a>
            ))}
        </nav>
      </header>
      <main ref={main} tabIndex={-1} aria-busy={chosen.scope === undefined && !error}>
        {error && <Failure message={error} />}
        {scope !== undefined && (
          <>
            <TraceNotes scope={scope} showsAll={name === "overview"} />
            <CurrentScope.Provider value={scope ?? undefined}>
              {view && !lack ? (
                <view.Content key={`${page} ${scope?.dump.heap_id ?? ""}`} />
              ) : (
                <p class="card lack">{lack}</p>
              )}
              {!scope && name === "overview" && <TraceFindings />}
            </CurrentScope.Provider>
          </>
        )}
      </main>
    </ObjectAddress.Provider>
  );
}
