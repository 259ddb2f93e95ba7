// Memory that could be saved, by kind and by the field that holds it.
import { column, type Column } from "../../components/columns";
import { counted } from "../../components/format";
import { Table } from "../../components/Table";
import { Name, ObjectLink } from "../../components/text";
import { Panel } from "../Panel";
import { useQuery } from "../queries";
import { change, listed, toggled, useRoute } from "../route";
import { compared, scriptFor, useScope, type Scope, type Side } from "../scope";
import { sql, words } from "../sql";
import { usualSort } from "./Groups";

const FIRST_PLACES = 4;
const MOST_PLACES = 500;

interface Row {
  level: number;
  kind: string;
  name: string | null;
  subject: string;
  example: string | null;
  object_id: number | null;
  size: number | null;
  size_growth?: number;
  count: number | null;
  percent: number | null;
  place: number;
  place_count: number;
}

/** A place is known by its name without the figures in it, which differ between dumps. */
const placesOf = (side: Side) => sql`
  SELECT *, regexp_replace_simple(name, ', \\d+% null|(?<=^in )[\\d,]+ (?=other place)', '') AS subject
  FROM (
    SELECT kind, level, object_id, size, count, regexp_replace_simple(name, '(?s), such as ".*', '') AS name,
      regexp_extract(name, '(?s), such as (".*)') AS example
    FROM ${side.named("heap_graph_waste")}(${side.id}, ${MOST_PLACES}, TRUE))`;

export function wasteScript(scope: Scope): string {
  const pairing = {
    keys: ["kind", "level", "subject"],
    sums: ["size", "count"],
    others: ["name", "example", "object_id"],
  };
  const statement = sql`
    SELECT *, 100.0 * size / ${scope.dump.size} AS percent,
      row_number() OVER (PARTITION BY kind, level ORDER BY ${words(usualSort(scope).key)} DESC, size DESC) AS place,
      count(*) OVER (PARTITION BY kind, level) AS place_count
    FROM (
      ${compared(scope, pairing, placesOf)})
    ORDER BY max(size) OVER (PARTITION BY kind) DESC, kind, level, place`;
  return scriptFor(scope, ["suspects"], statement);
}

function nameCell({ level, name, subject, object_id: id, size }: Row) {
  const text = <Name text={name ?? subject} />;
  if (size === null) return <span class="faint">{text}</span>;
  return level ? <ObjectLink id={id}>{text}</ObjectLink> : <strong>{text}</strong>;
}

/** The row that stands for a kind's further places until it is opened. */
const moreOf = (row: Row): Row => ({
  ...row,
  name: counted(row.place_count - FIRST_PLACES, "more place"),
  example: null,
  size: null,
  size_growth: undefined,
  count: null,
  percent: null,
});

export function Waste() {
  const scope = useScope();
  const open = listed(useRoute().parameters.open);
  const query = useQuery<Row>(wasteScript(scope));
  const columns: Column<Row>[] = [
    { key: "name", label: "Kind and place", isText: true, cell: nameCell },
    { ...column<Row>("example", "Such as", "name"), isMinor: true },
    ...(scope.before ? [column<Row>("size_growth", "Growth", "amount_change")] : []),
    column("size", "To gain", "amount"),
    column("percent", "Share", "percent"),
    column("count", "Count", "count"),
  ];
  const rows = query.rows?.flatMap((row) => {
    if (row.place <= FIRST_PLACES || open.includes(row.kind)) return [row];
    return row.place === FIRST_PLACES + 1 ? [moreOf(row)] : [];
  });
  return (
    <Panel
      title="Waste"
      query={{ ...query, rows }}
      controls={<span class="faint">Each place leads to an example.</span>}
      empty="None was found. heapsql looks for it in Java's collections, boxes, strings and arrays."
    >
      {(shown) => (
        <Table
          label="Waste"
          columns={columns}
          count={shown.length}
          rowAt={(at) => shown[at]}
          isTall
          identity={query.script}
          tree={{
            levelOf: (row) => row.level,
            isOpen: (row) => (row.size === null ? false : row.level ? undefined : open.includes(row.kind) || undefined),
            toggle: (row) => change({ open: toggled(open, row.kind) }, "replace"),
          }}
        />
      )}
    </Panel>
  );
}
