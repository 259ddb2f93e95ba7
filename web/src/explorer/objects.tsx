// The columns of any list of objects.
import { column, type Column } from "../components/columns";
import { Name, ObjectLink } from "../components/text";
import { sql, type Sql } from "./sql";

export interface ListedObject {
  object_id: number | null;
  class_name: string | null;
  text: string | null;
  self_size: number | null;
  retained_size: number | null;
  retained_count: number | null;
}

/** For a query that joins heap_graph_retained_object as `held`. It needs the module `names`. */
export const heldColumns = (text: Sql = sql`_report_value(held.id, heap_graph_display(held.id, 120), FALSE)`) => sql`
  held.id AS object_id, held.class_name, held.self_size, held.retained_count,
  held.retained_size + held.retained_native_size AS retained_size,
  ${text} AS text`;

export function ObjectName({ id, text }: { id: number | null; text: string | null }) {
  if (id === null)
    return (
      <span class={text === "null" ? "name faint" : "name"}>
        <Name text={text ?? ""} />
      </span>
    );
  return (
    <>
      <ObjectLink id={id}>
        <Name text={text ?? "?"} />
      </ObjectLink>
      <span class="id">{id}</span>
    </>
  );
}

export const objectColumn = <Row extends ListedObject>(label: string): Column<Row> => ({
  key: "text",
  label,
  isText: true,
  cell: (row) => <ObjectName id={row.object_id} text={row.text} />,
});

export const retainedColumn = <Row extends ListedObject>(): Column<Row> => ({
  ...column<Row>("retained_size", "Retained", "amount"),
  help: "What would be freed with it",
});
