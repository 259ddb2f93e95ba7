import { useMemo, useState } from "preact/hooks";
import { Figure, type Column } from "../components/columns";
import type { Step } from "../components/Findings";
import type { Value } from "../components/format";
import { Table, type Sort } from "../components/Table";
import { Name } from "../components/text";
import { rowsOf, type Section } from "./sections";

type Row = Record<string, Value | Step[] | undefined>;

/** In a tree, a path or stack takes the place of the name. */
function nameOf(row: Row): Value | undefined {
  const path = [row.short_path, row.path].find((steps) => Array.isArray(steps) && steps.length);
  const steps = path ?? row.stack;
  if (!Array.isArray(steps) || !steps.length) return row.name as Value | undefined;
  return steps.map((step) => step.text).join(path ? " → " : " ← ");
}

function columnsOf(section: Section): Column<Row>[] {
  const columns = section.columns.flatMap(({ key, label, style }): Column<Row>[] => {
    if (style === "path" || style === "stack") return [];
    const cell = (row: Row) => {
      const value = key === "name" ? nameOf(row) : (row[key] as Value);
      if (section.layout === "tree" && !row.level && typeof value === "string")
        return (
          <strong>
            <Name text={value} />
          </strong>
        );
      const unit = typeof row.unit === "string" ? row.unit : section.unit;
      return <Figure value={value} style={style === "sentence" ? "name" : style} unit={unit} />;
    };
    return [{ key, label, cell, isText: style === "name" || style === "sentence", isMinor: style === "percent" }];
  });
  const rank = (column: Column<Row>) => (column.key === "name" ? 0 : column.isText ? 1 : 2);
  return columns.sort((a, b) => rank(a) - rank(b));
}

function sorted(rows: Row[], { key, isAscending }: Sort): Row[] {
  const compare = (a: Row[string], b: Row[string]) =>
    typeof a === "string" && typeof b === "string" ? a.localeCompare(b) : Number(a ?? 0) - Number(b ?? 0);
  return [...rows].sort((a, b) => compare(a[key], b[key]) * (isAscending ? 1 : -1));
}

/** A tree keeps its order, in which each row is below its group. */
export function PageTable({ section }: { section: Section }) {
  const [sort, setSort] = useState<Sort>();
  const rows = useMemo(() => (sort ? sorted(rowsOf<Row>(section), sort) : rowsOf<Row>(section)), [section, sort]);
  const isTree = section.layout === "tree";
  return (
    <Table
      label={section.heading}
      columns={columnsOf(section)}
      count={rows.length}
      rowAt={(index) => rows[index]}
      sort={sort}
      onSort={isTree ? undefined : setSort}
      isTall={isTree}
      tree={isTree ? { levelOf: (row) => Number(row.level) } : undefined}
    />
  );
}
