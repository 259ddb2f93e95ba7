// Whatever has some text in it: objects by id, address or static field, classes, strings, and functions.
import { column, type Column } from "../../components/columns";
import { Table } from "../../components/Table";
import { Name } from "../../components/text";
import { heldColumns, objectColumn, ObjectName, retainedColumn, type ListedObject } from "../objects";
import { PagedTable } from "../PagedTable";
import { Choice, Panel } from "../Panel";
import { useQuery } from "../queries";
import { chosen, useRoute } from "../route";
import { compared, scriptFor, useScope } from "../scope";
import { script, sql } from "../sql";
import { groupColumns, groupsScript, usualSort } from "./Groups";

const MOST_STRINGS = 2000;

type Found = ListedObject & { name: string | null };

interface Match {
  text: string;
  object_id: number | null;
  held_by: string;
  count: number;
  count_growth?: number;
  row_count: number;
}

function Objects({ sought }: { sought: string }) {
  const query = useQuery<Found>(
    script(
      ["names"],
      sql`
        SELECT ifnull(found.name, ${sought}) AS name,
          ${heldColumns(sql`_report_value(held.id, heap_graph_display(held.id, 120), TRUE)`)}
        FROM heap_graph_find(${sought}) AS found CROSS JOIN heap_graph_retained_object AS held ON held.id = found.object_id`,
    ),
  );
  const columns = [objectColumn<Found>("Object"), column<Found>("name", "Found as", "name"), retainedColumn<Found>()];
  return (
    <Panel title="Objects" query={query}>
      {(rows) => <Table label="Objects" columns={columns} count={rows.length} rowAt={(at) => rows[at]} />}
    </Panel>
  );
}

function Strings({ sought }: { sought: string }) {
  const scope = useScope();
  const as = chosen(useRoute().parameters.as, ["text", "regexp"]);
  const pattern = as === "regexp" ? sought : `(?i)${sought.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}`;
  const query = useQuery<Match>(
    scriptFor(
      scope,
      ["search"],
      sql`
        SELECT *, count(*) OVER () AS row_count FROM (
          ${compared(
            scope,
            { keys: ["text", "held_by"], sums: ["count"], others: ["object_id"] },
            (side) => sql`
              SELECT text, iif(fingerprint IS NULL, '(garbage)', ifnull(held_by, '')) AS held_by, sum(instance_count) AS count,
                min(object_id) AS object_id
              FROM ${side.named("heap_graph_search")}(${side.id}, ${pattern}) GROUP BY 1, 2`,
          )})
        ORDER BY held_by = '(garbage)', ${scope.before ? sql`count_growth DESC, ` : sql``}count DESC, object_id
        LIMIT ${MOST_STRINGS}`,
    ),
  );
  const columns: Column<Match>[] = [
    {
      key: "text",
      label: "Text",
      isText: true,
      cell: (row) => <ObjectName id={row.object_id} text={`"${row.text}"`} />,
    },
    { key: "held_by", label: "Held through", isText: true, cell: (row) => <Name text={row.held_by} /> },
    ...(scope.before ? [column<Match>("count_growth", "Growth", "count_change")] : []),
    column("count", "Copies", "count"),
  ];
  return (
    <Panel
      title="Strings"
      query={query}
      empty="No string matches, or this kind of dump has no text."
      controls={
        <Choice label="Search for" name="as" value={as} options={{ text: "Text", regexp: "Regular expression" }} />
      }
    >
      {(rows) => (
        <>
          <Table
            label="Strings"
            columns={columns}
            count={rows.length}
            rowAt={(at) => rows[at]}
            identity={query.script}
          />
          {(rows[0]?.row_count ?? 0) > rows.length && (
            <p class="hint">
              {scope.before ? "These grew most." : "These are the most copied."} A longer text finds fewer.
            </p>
          )}
        </>
      )}
    </Panel>
  );
}

export function Search() {
  const scope = useScope();
  const sought = useRoute().parameters.q;
  const isGraph = scope.dump.kind === "graph";
  const by = isGraph ? "class" : "function";
  if (!sought) return <p class="card">Type what to search for in the box above.</p>;
  return (
    <>
      {isGraph && <Objects sought={sought} />}
      <PagedTable
        title={isGraph ? "Classes" : "Functions"}
        columns={groupColumns(scope, by)}
        sort={usualSort(scope)}
        empty={`No ${by} that holds anything has that in its name.`}
        page={(first) => groupsScript(scope, { by, filter: sought }, usualSort(scope), first)}
      />
      {isGraph && <Strings sought={sought} />}
    </>
  );
}
