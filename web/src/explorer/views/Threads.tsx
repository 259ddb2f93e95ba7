// What each thread holds, and the chosen one's frames with their locals.
import { column, Figure, type Column } from "../../components/columns";
import { visible } from "../../components/format";
import { Table } from "../../components/Table";
import { Name, ObjectLink } from "../../components/text";
import { ObjectName } from "../objects";
import { PagedTable, sortedPage, useSort, type Paged } from "../PagedTable";
import { Panel } from "../Panel";
import { useQuery } from "../queries";
import { addressOf, useRoute } from "../route";
import { compared, scriptFor, useScope, type Scope } from "../scope";
import { script, sql } from "../sql";
import { usualSort } from "./Groups";

interface Thread extends Paged {
  name: string;
  thread_id: number | null;
  object_id: number | null;
  size: number;
  size_growth?: number;
  count: number;
}

interface Detail {
  level: number;
  name: string;
  object_id: number | null;
  size: number | null;
  is_shared: number | null;
}

export const threadsScript = (scope: Scope, sort = usualSort(scope), first = 0) =>
  scriptFor(
    scope,
    ["threads"],
    sortedPage(
      compared(
        scope,
        { keys: ["name", "place"], sums: ["size", "count"], others: ["thread_id", "object_id"] },
        (side) => sql`
          SELECT ifnull(thread_name, '(no name)') || iif(is_virtual, ' (virtual)', '') AS name, thread_id, object_id, size, count,
            row_number() OVER (PARTITION BY thread_name, is_virtual ORDER BY size DESC) AS place
          FROM ${side.named("heap_graph_threads")}(${side.id})`,
      ),
      sort,
      first,
    ),
  );

const DETAIL_COLUMNS: Column<Detail>[] = [
  {
    key: "name",
    label: "Frames and their locals",
    isText: true,
    cell: (row) => <ObjectName id={row.object_id} text={row.name.replace(/^at |, object \d+|, shared$/g, "")} />,
  },
  {
    key: "size",
    label: "Retained",
    help: "What is shared would outlive the thread",
    cell: (row) =>
      row.is_shared ? <span class="faint">shared</span> : <Figure value={row.size} style="amount" unit="bytes" />,
  },
];

function Details({ thread }: { thread: Pick<Thread, "name" | "thread_id" | "object_id"> }) {
  const query = useQuery<Detail>(
    script(
      ["threads"],
      sql`
        SELECT * FROM heap_graph_thread_details(${thread.thread_id}, ${thread.object_id})`,
    ),
  );
  return (
    <Panel
      title={`Stack of ${visible(thread.name)}`}
      query={query}
      empty="The dump has no frames or locals for it."
      controls={thread.object_id !== null && <ObjectLink id={thread.object_id}>object {thread.object_id}</ObjectLink>}
    >
      {(rows) => (
        <Table
          label="Stack"
          columns={DETAIL_COLUMNS}
          count={rows.length}
          rowAt={(at) => rows[at]}
          isTall
          identity={query.script}
          tree={{ levelOf: (row) => row.level - 1 }}
        />
      )}
    </Panel>
  );
}

export function Threads() {
  const scope = useScope();
  const { parameters } = useRoute();
  const addressOfThread = (row: Thread) =>
    addressOf("threads", {
      sort: parameters.sort,
      thread: row.thread_id ?? undefined,
      object: row.object_id ?? undefined,
      called: row.name,
    });
  const columns: Column<Thread>[] = [
    {
      key: "name",
      label: "Thread",
      isText: true,
      cell: (row) =>
        (row.thread_id ?? row.object_id) === null ? (
          <Name text={row.name} />
        ) : (
          <a href={addressOfThread(row)}>
            <Name text={row.name} />
          </a>
        ),
    },
    ...(scope.before ? [column<Thread>("size_growth", "Growth", "amount_change")] : []),
    { ...column<Thread>("size", "Holds", "amount"), help: "What would be freed with the thread and its locals" },
    column<Thread>("count", "Objects", "count"),
  ];
  const { sort, onSort } = useSort(columns, usualSort(scope).key);
  const largest = useQuery<Thread>(threadsScript(scope)).rows?.[0];
  const numberOf = (given: string | undefined) => (given ? Number(given) : null);
  const thread =
    parameters.called === undefined
      ? largest
      : { name: parameters.called, thread_id: numberOf(parameters.thread), object_id: numberOf(parameters.object) };
  return (
    <div class="columns threads">
      <PagedTable
        title="Threads"
        columns={columns}
        sort={sort}
        onSort={onSort}
        isTall
        empty="This dump lists no threads."
        page={(first) => threadsScript(scope, sort, first)}
      />
      {thread && <Details thread={thread} />}
    </div>
  );
}
