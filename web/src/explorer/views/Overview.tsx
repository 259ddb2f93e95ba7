// The heap's size and growth, and its suspects.
import { Chart } from "../../components/Chart";
import { column, Figure } from "../../components/columns";
import { visible } from "../../components/format";
import { Table } from "../../components/Table";
import { Notes, type Note } from "../../components/text";
import { FindingsPanel, Panel, Stats } from "../Panel";
import { useQuery } from "../queries";
import { addressOf, change } from "../route";
import { ABILITIES_SCRIPT, isSnapshot, useScope, type Abilities, type Dump, type Scope } from "../scope";
import { pathColumns, script, sql, stackColumn, stackSteps, words, type Sql } from "../sql";
import { groupColumn, groupsScript, type Group } from "./Groups";

const MOST_FINDINGS = 10;
const MOST_GROUPS = 12;

/** Known kinds of leak: the title, the module, its function, and that function's figures. */
const JAVA_LEAKS = [
  ["Destroyed, but still held", "suspects", "heap_graph_destroyed", "size, instance_count"],
  ["Old class loaders that are still held", "loaders", "heap_graph_old_loaders", "size, percent, count"],
] as const;
const JAVASCRIPT_LEAKS = [
  ["Detached DOM nodes that are still held", "javascript", "heap_graph_detached", "size, instance_count"],
  ["Piles of listeners", "javascript", "heap_graph_listeners", "size, instance_count"],
] as const;

function graphFindings(module: string, columns: string, source: Sql): string {
  const statement = sql`
    SELECT ${words(columns)}, summary, fingerprint,
      ${pathColumns(sql`found.object_id`)}
    FROM (SELECT * FROM ${source} LIMIT ${MOST_FINDINGS}) AS found`;
  return script([module], statement);
}

const ERRORS = script(
  ["errors", "stacks"],
  sql`
    SELECT kind, occurrences, summary,
      ${stackColumn("allocation_callsite_id", "allocation_stack")},
      ${stackColumn("free_callsite_id", "free_stack")},
      ${stackColumn("found_callsite_id", "found_stack")}
    FROM heap_error_summary LIMIT 20`,
);

const OLD_OBJECTS = script(
  ["jfr", "stacks"],
  sql`
    SELECT sample_count, percent,
      iif(min(pid) OVER () <> max(pid) OVER (), _report_process(process_name, pid) || ': ', '') || summary AS summary,
      iif(_jfr_has_stack(callsite_id), ${stackSteps("callsite_id")}, NULL) AS stack
    FROM jfr_leak_suspect
    ORDER BY is_rootless, is_runtime, sample_count DESC, oldest_age DESC, summary LIMIT ${MOST_FINDINGS}`,
);

function FlightRecording() {
  const notes = useQuery<Note>(script(["jfr"], sql`SELECT * FROM _jfr_note`));
  return (
    <>
      <FindingsPanel title="Leak suspects, from samples of old objects" script={OLD_OBJECTS} />
      <Panel title="About the recording" query={notes}>
        {(rows) => <Notes notes={rows} />}
      </Panel>
    </>
  );
}

/** What belongs to no heap, so that a trace without one can have it too. */
export function TraceFindings() {
  const isFlightRecording = useQuery<Abilities>(ABILITIES_SCRIPT).rows?.[0]?.is_flight_recording;
  return (
    <>
      <FindingsPanel title="Heap errors" script={ERRORS} />
      {isFlightRecording ? <FlightRecording /> : null}
    </>
  );
}

function GraphFindings({ scope: { dump, before, hasEarlierTrace } }: { scope: Scope }) {
  const growth = "growth, count_growth, status";
  return (
    <>
      {!before && !hasEarlierTrace && (dump.dump ?? 0) > 1 && (
        <FindingsPanel
          title="What grows"
          empty="Nothing has grown since the first dump."
          script={graphFindings("changes", growth, sql`heap_graph_growth(${dump.id})`)}
        />
      )}
      {before && (
        <FindingsPanel
          title="What grew most"
          empty="Nothing grew."
          script={graphFindings("changes", growth, sql`heap_graph_findings(${before.id}, ${dump.id})`)}
        />
      )}
      {(isSnapshot(dump) ? JAVASCRIPT_LEAKS : JAVA_LEAKS).map(([title, module, source, columns]) => (
        <FindingsPanel
          key={title}
          title={title}
          script={graphFindings(module, columns, sql`${words(source)}(${dump.id})`)}
        />
      ))}
      <FindingsPanel
        title="Leak suspects"
        empty="No one place holds 2% of the heap."
        script={graphFindings("suspects", "size, percent, count", sql`heap_graph_suspects(${dump.id})`)}
      />
    </>
  );
}

function StackFindings({ scope: { dump, before } }: { scope: Scope }) {
  return (
    <>
      {before && (
        <FindingsPanel
          title="The stacks that grew most"
          empty="Nothing grew."
          script={script(
            ["changes"],
            sql`
              SELECT growth, count_growth, iif(is_new, 'new', NULL) AS status, printf('%016x', hash) AS fingerprint,
                ${stackColumn("callsite_id")}
              FROM (
                SELECT * FROM _heap_stack_changes(${before.id}, ${dump.id}, NULL, FALSE) WHERE growth > 0
                ORDER BY growth DESC, hash LIMIT ${MOST_FINDINGS})`,
          )}
        />
      )}
      <FindingsPanel
        title={dump.is_live ? "Leak suspects" : "Largest stacks"}
        empty="No stack holds anything here."
        script={script(
          ["suspects"],
          sql`
            SELECT size, percent, count, ${words(dump.is_live ? "summary, " : "")}fingerprint,
              ${stackColumn("callsite_id")}
            FROM heap_profile_suspects(${dump.id}, ${MOST_FINDINGS}, NULL, FALSE)`,
        )}
      />
    </>
  );
}

function Size({ scope: { dump, before, dumps } }: { scope: Scope }) {
  const { unit } = dump;
  const isGraph = dump.kind === "graph";
  const points = dumps.filter((each) => each.heap_id === dump.heap_id);
  const growth = before
    ? sql`size - (SELECT size FROM heap_earlier_dump WHERE id = ${before.id})`
    : sql`(SELECT growth FROM heap_trend(id))`;
  const statement = sql`
    SELECT *, total_size - size AS garbage, ${growth} AS growth FROM heap_dump WHERE id = ${dump.id}`;
  const query = useQuery<{ growth: number | null; garbage: number }>(script([before ? "changes" : "dumps"], statement));
  const amount = (value: number) => <Figure value={value} style="amount" unit={unit} />;
  return (
    <Panel title={visible(points.length > 1 ? `${dump.name}, ${dump.moment}` : dump.name)} query={query} empty="">
      {([row]) => (
        <>
          <Stats
            stats={[
              [isGraph ? "Reachable" : dump.is_live ? "Live" : "Total", amount(dump.size)],
              row?.growth != null && [
                before ? "Growth" : "Since the first dump",
                <Figure key="growth" value={row.growth} style="amount_change" unit={unit} />,
              ],
              before && ["Before", amount(before.size)],
              dump.count !== null && [
                isGraph ? "Objects" : "Allocations",
                <Figure key="count" value={dump.count} style="count" unit="" />,
              ],
              points.length > 1 && ["Peak", amount(dump.peak_size)],
              isGraph
                ? row && ["Garbage", amount(row.garbage)]
                : dump.is_live > 0 && dump.has_totals > 0 && ["Allocated in all", amount(dump.total_size)],
            ]}
          />
          {points.length > 1 && (
            <Chart points={points} unit={unit} current={dump} onPick={({ id }) => change({ dump: id })} />
          )}
        </>
      )}
    </Panel>
  );
}

function Largest({ scope }: { scope: Scope }) {
  const { dump, before } = scope;
  const isGraph = dump.kind === "graph";
  const by = isGraph ? "class" : "function";
  const key = before ? "size_growth" : "size";
  const query = useQuery<Group>(groupsScript(scope, { by }, { key, isAscending: false }, 0));
  const plural = isGraph ? "classes" : "functions";
  const columns = [
    groupColumn(by),
    ...(before ? [column<Group>("size_growth", "Growth", "amount_change", dump.unit)] : []),
    column<Group>("size", "Size", "amount", dump.unit),
  ];
  return (
    <Panel
      title={before ? `The ${plural} that grew most` : `Largest ${plural}`}
      query={{ ...query, rows: query.rows?.filter((row) => (row[key] ?? 0) > 0) }}
      empty="There are none."
      controls={<a href={addressOf(plural)}>All</a>}
    >
      {(rows) => (
        <Table label={plural} columns={columns} count={Math.min(rows.length, MOST_GROUPS)} rowAt={(at) => rows[at]} />
      )}
    </Panel>
  );
}

/** V8 gives an object the same id in all snapshots of a process. */
function NewObjects({ before, dump }: { before: Dump; dump: Dump }) {
  const query = useQuery<Group>(
    script(["survivors"], sql`SELECT * FROM heap_graph_new_objects(${before.id}, ${dump.id})`),
  );
  const columns = [
    groupColumn("class"),
    column<Group>("count", "Count", "count"),
    column<Group>("size", "Size", "amount"),
  ];
  return (
    <Panel title="New objects that are alive" query={query}>
      {(rows) => <Table label="New objects" columns={columns} count={rows.length} rowAt={(at) => rows[at]} />}
    </Panel>
  );
}

export function Overview() {
  const scope = useScope();
  const { dump } = scope;
  const isGraph = dump.kind === "graph";
  const notes = useQuery<Note>(
    script(
      ["notes"],
      sql`
        SELECT * FROM ${words(isGraph ? "heap_graph_notes" : "heap_profile_notes")}(${dump.id})
        WHERE kind NOT IN ('earlier_peak', ${scope.before ? "single_dump" : ""})`,
    ),
  );
  return (
    <>
      <Size scope={scope} />
      <div class="columns overview">
        <div>
          {!isGraph && <TraceFindings />}
          {isGraph ? <GraphFindings scope={scope} /> : <StackFindings scope={scope} />}
        </div>
        <div>
          <Largest scope={scope} />
          {scope.before && isSnapshot(dump) && <NewObjects before={scope.before} dump={dump} />}
          <Panel title="Notes" query={notes}>
            {(rows) => <Notes notes={rows} />}
          </Panel>
        </div>
      </div>
    </>
  );
}
