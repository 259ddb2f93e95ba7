// One object: what it holds on the left, and what holds it on the right.
import { column, Figure, type Column } from "../../components/columns";
import { Findings, type Finding } from "../../components/Findings";
import { visible } from "../../components/format";
import { Table } from "../../components/Table";
import { Name } from "../../components/text";
import { Holders } from "../Holders";
import { heldColumns, objectColumn, ObjectName, retainedColumn, type ListedObject } from "../objects";
import { PAGE_ROWS, PagedTable, type Paged } from "../PagedTable";
import { Panel, Stats } from "../Panel";
import { useQuery } from "../queries";
import { addressOf, useRoute } from "../route";
import { useScope } from "../scope";
import { pathColumns, script, sql, withSteps } from "../sql";
import { ClassTotals } from "./ClassView";

const LONGEST_VALUE = 20000;

interface Facts extends ListedObject {
  address: string | null;
  value: string | null;
  length: number | null;
  depth: number | null;
  is_soft: number | null;
  root_type: string | null;
  dominator_id: number | null;
  dominator: string | null;
  dump_id: number;
  node_id: number | null;
  problem: string | null;
}

interface Reference extends ListedObject {
  name: string;
  freed_size: number | null;
  is_holding: number | null;
  is_weak?: number;
}

interface Entry extends ListedObject, Paged {
  position: number;
  key_id: number | null;
  key_text: string | null;
}

const effectColumns = sql`is_holding, freed_size + freed_native_size AS freed_size`;

function Effect({ row }: { row: Reference }) {
  if (row.is_holding === null) return null;
  if (row.freed_size) return <Figure value={row.freed_size} style="amount" unit="bytes" />;
  const [word, why] = row.is_holding
    ? ["shared", "something else holds the object too"]
    : row.is_weak
      ? ["weak", "the reference is weak"]
      : ["nothing", "this reference is not what keeps the object alive"];
  return (
    <span class="faint" title={`Nothing would be freed: ${why}`}>
      {word}
    </span>
  );
}

const EFFECT: Column<Reference> = {
  key: "freed_size",
  label: "If cleared",
  help: "What would be freed if this one reference were cleared",
  cell: (row) => <Effect row={row} />,
};

function Fields({ id, isOnlyContent }: { id: number; isOnlyContent: boolean }) {
  const query = useQuery<Reference>(
    script(
      ["names"],
      sql`
        SELECT field.name, ${effectColumns},
          ${heldColumns(sql`iif(type = 'object', _report_value(value_id, heap_graph_display(value_id, 120), FALSE), value)`)}
        FROM heap_graph_fields(${id}) AS field
        LEFT JOIN heap_graph_retained_object AS held ON held.id = value_id
        LEFT JOIN heap_graph_without_reference(
          (SELECT id FROM heap_graph_reference WHERE owner_id = ${id} AND +owned_id = value_id AND value_id NOT NULL))
        ORDER BY field.name GLOB '[<$]*' OR field.name GLOB 'shadow$_*', field.name`,
    ),
  );
  const columns = [
    column<Reference>("name", "Field", "name"),
    objectColumn<Reference>("Value"),
    retainedColumn<Reference>(),
    EFFECT,
  ];
  return (
    <Panel title="Fields" query={query} empty={isOnlyContent ? "The dump has no fields for it." : undefined}>
      {(rows) => (
        <Table label="Fields" columns={columns} count={rows.length} rowAt={(at) => rows[at]} isTall={isOnlyContent} />
      )}
    </Panel>
  );
}

function Entries({ id, length, isInSnapshot }: { id: number; length: number; isInSnapshot: boolean }) {
  // A snapshot leaves out small numbers, and has an object for null.
  const unknown = isInSnapshot ? "(a number or empty)" : "null";
  const page = (first: number) =>
    script(
      ["names"],
      sql`
        SELECT position, key_id, ${length} AS row_count,
          iif(key_id IS NULL, key, _report_value(key_id, heap_graph_display(key_id, 80), FALSE)) AS key_text,
          ${heldColumns(sql`_report_value(value_id, coalesce(heap_graph_display(value_id, 120), value, ${unknown}), FALSE)`)}
        FROM heap_graph_entry_page(${id}, ${first}, ${PAGE_ROWS}) LEFT JOIN heap_graph_retained_object AS held ON held.id = value_id`,
    );
  const hasKeys = useQuery<Entry>(page(0)).rows?.some((row) => row.key_text !== null);
  const key: Column<Entry> = {
    key: "key",
    label: "Key",
    isText: true,
    cell: (row) => <ObjectName id={row.key_id} text={row.key_text ?? unknown} />,
  };
  const columns = [
    hasKeys ? key : column<Entry>("position", "Index", "id"),
    objectColumn<Entry>("Value"),
    retainedColumn<Entry>(),
  ];
  return <PagedTable title="Entries" columns={columns} page={page} empty="It is empty." />;
}

function Referrers({ id }: { id: number }) {
  const name = sql`
    _report_java(ifnull(held.class_name, '?')
      || ifnull(iif(field_name GLOB '[[]*', ' at ', '.') || regexp_extract(field_name, '[^.]+$'), ''))
      || iif(held.depth IS NULL, ' (garbage)', '')`;
  const page = (first: number) =>
    script(
      ["names"],
      sql`
        SELECT is_weak, ${effectColumns}, reference_count AS row_count,
          ${heldColumns(name)}
        FROM (SELECT * FROM heap_graph_referrers(${id}) LIMIT ${PAGE_ROWS} OFFSET ${first})
        CROSS JOIN heap_graph_retained_object AS held ON held.id = owner_id
        CROSS JOIN heap_graph_without_reference(reference_id)`,
    );
  type Row = Reference & Paged;
  return (
    <PagedTable<Row>
      title="Referrers"
      columns={[objectColumn("Referrer"), retainedColumn(), EFFECT]}
      page={page}
      empty="No object refers to it."
    />
  );
}

function RootPath({ id }: { id: number }) {
  const query = useQuery<Finding>(
    script(
      ["paths"],
      sql`
        SELECT fingerprint,
          ${pathColumns(sql`${id}`)}
        FROM heap_graph_object_path(${id})`,
    ),
  );
  return (
    <Panel title="Shortest root path" query={query} empty="It is garbage: no root reaches it.">
      {(rows) => <Findings findings={rows.map(withSteps)} unit="bytes" isGraph />}
    </Panel>
  );
}

function Summary({ facts }: { facts: Facts }) {
  const { class_name: name, value } = facts;
  const repeatsClass = !name || name.startsWith("java.lang.Class<") || value?.startsWith(name.replace(/\[].*/, ""));
  const text = !repeatsClass && value;
  const dominator =
    facts.dominator_id !== null ? (
      <ObjectName id={facts.dominator_id} text={facts.dominator} />
    ) : facts.root_type ? (
      "none: it is a root"
    ) : (
      "none: several roots hold it"
    );
  return (
    <div class="summary">
      <Stats
        stats={[
          facts.depth !== null && [
            "Retained",
            <Figure key="retained" value={facts.retained_size} style="amount" unit="bytes" />,
          ],
          facts.depth !== null && [
            "Objects",
            <Figure key="count" value={facts.retained_count} style="count" unit="" />,
          ],
          ["Size", <Figure key="size" value={facts.self_size} style="amount" unit="bytes" />],
          facts.length !== null && ["Length", <Figure key="length" value={facts.length} style="count" unit="" />],
        ]}
      />
      <dl class="facts">
        <dt>Class</dt>
        <dd>
          {name ? (
            <a href={addressOf("class", { name, dump: facts.dump_id })}>
              <Name text={name} />
            </a>
          ) : (
            "missing from the dump"
          )}
        </dd>
        <dt>Dominator</dt>
        <dd>{facts.depth === null ? "none: it is garbage" : dominator}</dd>
        {facts.root_type && (
          <>
            <dt>Root</dt>
            <dd>{visible(facts.root_type)}</dd>
          </>
        )}
        {facts.is_soft === 1 && (
          <>
            <dt>Held</dt>
            <dd>only by soft references</dd>
          </>
        )}
        {facts.node_id !== null && (
          <>
            <dt>In DevTools</dt>
            <dd>
              <code>@{facts.node_id}</code>
            </dd>
          </>
        )}
        {facts.address && (
          <>
            <dt>Address</dt>
            <dd>
              <code>{facts.address}</code>
            </dd>
          </>
        )}
      </dl>
      {text && <pre class="value">{text.split("\n").map(visible).join("\n")}</pre>}
      {facts.problem && <p class="note">Its entries cannot be listed: {visible(facts.problem)}.</p>}
    </div>
  );
}

export function ObjectView() {
  const { before } = useScope();
  const id = Number(useRoute().parameters.id);
  const query = useQuery<Facts>(
    script(
      ["dumps", "names"],
      sql`
        SELECT depth, is_soft, dominator_id, heap_graph_length(id) AS length, heap_graph_display(id, ${LONGEST_VALUE}) AS value,
          _report_value(dominator_id, heap_graph_display(dominator_id, 60), TRUE) AS dominator,
          (SELECT printf('0x%x', address) FROM heap_graph_object_address WHERE id = ${id} AND address NOT NULL) AS address,
          (SELECT root_type FROM heap_graph_object WHERE id = ${id}) AS root_type,
          (SELECT node_id FROM heap_graph_v8_node WHERE id = ${id}) AS node_id,
          (SELECT id FROM heap_dump WHERE kind = 'graph' AND upid = held.upid AND ts = graph_sample_ts) AS dump_id,
          iif(heap_graph_length(id) IS NULL, heap_graph_entries_error(id), NULL) AS problem,
          ${heldColumns(sql`_report_java(ifnull(class_name, '?'))`)}
        FROM heap_graph_retained_object AS held WHERE id = ${id}`,
    ),
  );
  const facts = query.rows?.[0];
  const hasChildren = (facts?.retained_count ?? 0) > 1;
  return (
    <>
      <Panel
        title={facts ? `${visible(facts.text ?? "")}, object ${id}` : "Object"}
        query={query}
        empty="The trace has no such object."
        controls={
          hasChildren && (
            <a href={addressOf("dominators", { root: id, by: "object", dump: facts?.dump_id })}>What it retains</a>
          )
        }
      >
        {() => facts && <Summary facts={facts} />}
      </Panel>
      {facts && (
        <div class="columns">
          <div>
            {facts.length !== null && <Entries id={id} length={facts.length} isInSnapshot={facts.node_id !== null} />}
            <Fields id={id} isOnlyContent={facts.length === null} />
            <Referrers id={id} />
          </div>
          <div>
            <RootPath id={id} />
            <Holders subject={facts.text ?? ""} group={sql`${id}, NULL`} />
            {before && facts.class_name && <ClassTotals title="The growth of its class" name={facts.class_name} />}
          </div>
        </div>
      )}
    </>
  );
}
