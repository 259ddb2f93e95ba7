// One function of a profile: its callers, its callees, and the stacks through it.
import { column, Figure } from "../../components/columns";
import { visible } from "../../components/format";
import { Table } from "../../components/Table";
import { Choice, FindingsPanel, Panel, Stats } from "../Panel";
import { useQuery } from "../queries";
import { addressOf, chosen, useRoute } from "../route";
import { compared, scriptFor, totalLabel, useScope } from "../scope";
import { script, sql, stackColumn, words } from "../sql";
import { groupColumn, usualSort, type Group } from "./Groups";

const MOST_STACKS = 10;

export function FunctionView() {
  const scope = useScope();
  const { dump, before } = scope;
  const { name = "", measure: given } = useRoute().parameters;
  const shown = chosen(given, ["live", "total"]);
  const measure = shown === "total" ? "total" : "unreleased";
  const query = useQuery<Group & { relation: string }>(
    scriptFor(
      scope,
      ["calls"],
      sql`
        ${compared(
          scope,
          { keys: ["relation", "name", "library"], sums: ["size", "count"] },
          (side) =>
            sql`SELECT * FROM ${side.named("heap_profile_calls")}(${side.id}, ${name}, ${measure}, NULL, FALSE)`,
        )}
        ORDER BY ${words(usualSort(scope).key)} DESC`,
    ),
  );
  const related = (relation: string) => query.rows?.filter((row) => row.relation === relation);
  const figure = (relation: string) => (
    <>
      <Figure value={related(relation)?.[0]?.size ?? 0} style="amount" unit={dump.unit} />
      <small>
        <Figure value={related(relation)?.[0]?.size_growth} style="amount_change" unit={dump.unit} />
      </small>
    </>
  );
  const columns = [
    groupColumn("function"),
    ...(before ? [column<Group>("size_growth", "Growth", "amount_change", dump.unit)] : []),
    column<Group>("size", "Size", "amount", dump.unit),
    ...(dump.count === null ? [] : [column<Group>("count", "Count", "count")]),
  ];
  const calls = (title: string, relation: string, empty: string) => (
    <Panel title={title} query={{ ...query, rows: related(relation) }} empty={empty}>
      {(rows) => <Table<Group> label={title} columns={columns} count={rows.length} rowAt={(at) => rows[at]} />}
    </Panel>
  );
  const none = "No stack through it holds anything at this dump.";
  const controls = (
    <>
      <Choice
        label="Measure"
        name="measure"
        value={shown}
        options={{ live: dump.is_live > 0 && "Live", total: totalLabel(dump) }}
      />
      <a href={addressOf("flame", { find: name, measure: given })}>In the flame graph</a>
    </>
  );
  return (
    <>
      <Panel title={visible(name)} query={query} empty={none} controls={controls}>
        {() => (
          <Stats
            stats={[
              ["Cumulative", figure("all")],
              ["Its own", figure("self")],
            ]}
          />
        )}
      </Panel>
      <div class="columns">
        {calls("Callers", "caller", "Nothing calls it.")}
        {calls("Callees", "callee", "Nothing that it calls holds anything.")}
      </div>
      <FindingsPanel
        title="Largest stacks"
        empty={none}
        script={script(
          ["instances"],
          sql`
            SELECT size, count, printf('%016x', hash) AS fingerprint,
              ${stackColumn("callsite_id")}
            FROM (
              SELECT * FROM heap_stacks_through(${dump.id}, ${name}, ${measure}, NULL, FALSE)
              ORDER BY size DESC, hash LIMIT ${MOST_STACKS})`,
        )}
      />
    </>
  );
}
