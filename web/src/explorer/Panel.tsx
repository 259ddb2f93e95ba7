// The frame around a query: its title, its link to the console, and what to say when there are no rows.
import type { ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import { Findings, type Finding } from "../components/Findings";
import { Folded } from "../components/text";
import { useQuery, type Query } from "./queries";
import { addressOf, change } from "./route";
import { CurrentScope } from "./scope";
import { withSteps } from "./sql";

interface Props<Row> {
  title: string;
  query: Query<Row>;
  /** Beside the title. */
  controls?: ComponentChildren;
  /** Below it, with or without rows. */
  preface?: ComponentChildren;
  /** What to say without rows. Without it, the panel shows only once it has some. */
  empty?: ComponentChildren;
  children: (rows: Row[]) => ComponentChildren;
}

export const Failure = ({ message }: { message: string }) => (
  <pre class="failure" role="alert">
    {message}
  </pre>
);

export function Panel<Row>({ title, query, controls, preface, empty, children }: Props<Row>) {
  const { rows, error, isBusy } = query;
  if (empty === undefined && !error && !rows?.length) return isBusy ? <span hidden aria-busy="true" /> : null;
  return (
    <section class="card" aria-label={title} aria-busy={isBusy}>
      <header>
        <h2>
          <Folded text={title} />
        </h2>
        <div class="controls">{controls}</div>
        <a class="to-sql" href={addressOf("sql", { q: query.script })} aria-label={`Open the query of ${title}`}>
          SQL
        </a>
      </header>
      {preface}
      {error && <Failure message={error} />}
      {!error && !rows && <p class="faint waiting">Working it out…</p>}
      {rows && (rows.length ? children(rows) : <p class="faint">{empty}</p>)}
    </section>
  );
}

export function FindingsPanel({
  title,
  script,
  empty,
  isGraph,
}: {
  title: string;
  script: string;
  empty?: string;
  isGraph?: boolean;
}) {
  const dump = useContext(CurrentScope)?.dump;
  return (
    <Panel title={title} query={useQuery<Finding>(script)} empty={empty}>
      {(rows) => (
        <Findings
          findings={rows.map(withSteps)}
          unit={dump?.unit ?? "bytes"}
          isGraph={isGraph ?? dump?.kind === "graph"}
        />
      )}
    </Panel>
  );
}

/** Buttons that set one parameter of the address, and drop the parameters that depend on it. */
export function Choice<Value extends string>({
  label,
  name,
  value,
  options,
  drops = [],
}: {
  label: string;
  name: string;
  value: Value;
  options: Partial<Record<Value, string | false>>;
  drops?: string[];
}) {
  const dropped = Object.fromEntries(drops.map((key) => [key, undefined]));
  const offered = Object.entries<string | false | undefined>(options).filter(([, text]) => text);
  return offered.length < 2 ? null : (
    <div class="choice" role="group" aria-label={label}>
      {offered.map(([option, text]) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => change({ ...dropped, [name]: option })}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

export function Stats({ stats }: { stats: ([string, ComponentChildren] | false | undefined)[] }) {
  return (
    <dl class="stats">
      {stats.map(
        (stat) =>
          stat && (
            <div key={stat[0]}>
              <dt>{stat[0]}</dt>
              <dd>{stat[1]}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
