// One class: its instances, the paths that lead to them, and their holders.
import type { ComponentChildren } from "preact";
import { column, Figure } from "../../components/columns";
import { visible } from "../../components/format";
import { Holders } from "../Holders";
import { heldColumns, objectColumn, retainedColumn, type ListedObject } from "../objects";
import { PAGE_ROWS, PagedTable, type Paged } from "../PagedTable";
import { Choice, FindingsPanel, Panel, Stats } from "../Panel";
import { useQuery } from "../queries";
import { chosen, useRoute } from "../route";
import { compared, scriptFor, useScope, type Scope } from "../scope";
import { pathColumns, script, sql } from "../sql";
import type { Group } from "./Groups";

const MOST_PATHS = 20;
const NONE = "This dump has no reachable instance of it.";

type Instance = ListedObject & Paged;

const COLUMNS = [
  objectColumn<Instance>("Object"),
  retainedColumn<Instance>(),
  column<Instance>("retained_count", "Objects", "count"),
  column<Instance>("self_size", "Size", "amount"),
];

export const instancesScript = ({ dump }: Scope, name: string, first: number) =>
  script(
    ["dumps", "names"],
    sql`
      SELECT ${heldColumns()}, page.object_count AS row_count
      FROM heap_dump AS dump
      CROSS JOIN heap_graph_instance_page(dump.upid, dump.ts, ${name}, ${first}, ${PAGE_ROWS}) AS page
      CROSS JOIN heap_graph_retained_object AS held ON held.id = page.object_id
      WHERE dump.id = ${dump.id}`,
  );

export function ClassTotals({ title, name, children }: { title: string; name: string; children?: ComponentChildren }) {
  const scope = useScope();
  const totals = compared(
    scope,
    { keys: ["name"], sums: ["size", "count", "retained_size"] },
    (side) => sql`SELECT * FROM ${side.named("heap_classes")}(${side.id}, 'unreleased') WHERE name = ${name}`,
  );
  const figure = (value: number | null | undefined, growth: number | undefined, style: "amount" | "count") => (
    <>
      <Figure value={value} style={style} unit="bytes" />
      <small>
        <Figure value={growth} style={`${style}_change`} unit="bytes" />
      </small>
    </>
  );
  return (
    <Panel title={title} query={useQuery<Group>(scriptFor(scope, ["sites"], totals))} empty={NONE} controls={children}>
      {([row]) => (
        <Stats
          stats={[
            ["Instances", figure(row?.count, row?.count_growth, "count")],
            ["Size", figure(row?.size, row?.size_growth, "amount")],
            ["Retained", figure(row?.retained_size, row?.retained_size_growth, "amount")],
          ]}
        />
      )}
    </Panel>
  );
}

export function ClassView() {
  const scope = useScope();
  const { name = "", show: given } = useRoute().parameters;
  const show = chosen(given, ["instances", "paths", "holders"]);
  const typeIds = sql`
    (SELECT group_concat(type_id) FROM heap_dump AS dump CROSS JOIN heap_graph_retained_class AS class
      ON class.upid = dump.upid AND graph_sample_ts = ts WHERE dump.id = ${scope.dump.id} AND class_name = ${name})`;
  return (
    <>
      <ClassTotals title={visible(name)} name={name}>
        <Choice
          label="Show"
          name="show"
          value={show}
          options={{ instances: "Instances", paths: "Root paths", holders: "Holders" }}
        />
      </ClassTotals>
      {show === "instances" && (
        <PagedTable
          title="Instances"
          columns={COLUMNS}
          isTall
          empty={NONE}
          sort={{ key: "retained_size", isAscending: false }}
          page={(first) => instancesScript(scope, name, first)}
        />
      )}
      {show === "paths" && (
        <FindingsPanel
          title="Shortest root paths"
          empty={NONE}
          script={script(
            ["sites"],
            sql`
              SELECT retained_size + retained_native_size AS size, instance_count, fingerprint,
                ${pathColumns(sql`example_object_id`)}
              FROM heap_graph_largest_class_paths(
                ${typeIds}, ${MOST_PATHS})`,
          )}
        />
      )}
      {show === "holders" && <Holders subject={name} group={sql`NULL, ${typeIds}`} />}
    </>
  );
}
