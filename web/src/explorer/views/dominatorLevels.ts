// The levels of the two dominator trees: of objects, which are grouped by class; and merged by field and class,
// which is the one that two dumps can be compared by.
import type { FlameNode } from "../../components/flameLayout";
import { counted } from "../../components/format";
import { heldColumns, type ListedObject } from "../objects";
import type { Scope } from "../scope";
import { script, sql } from "../sql";
import { flameSource, TOP_HASH } from "./Flame";

const OBJECTS_AT_ONCE = 50;

export interface Branch {
  /** Unique in the tree, and without blanks. */
  key: string;
  name: string;
  objectId?: number | null;
  /** How many objects the row stands for. */
  count?: number | null;
  size: number;
  beforeSize?: number;
  growth?: number;
  percent?: number;
  children?: () => Level;
  /** Its children take its place. */
  isContinuation?: boolean;
  /** It sums up what is left out. */
  isRest?: boolean;
}

export interface Level {
  script: string;
  read: (rows: never[]) => Branch[];
}

interface ClassRow {
  name: string;
  class_name: string | null;
  object_count: number;
  retained_count: number;
  size: number;
  example_object_id: number;
}

function objectsOfClass(scope: Scope, parent: number | null, group: ClassRow, first: number, sizeLeft: number): Level {
  return {
    script: script(
      ["dumps", "names"],
      sql`
        SELECT ${heldColumns()}
        FROM heap_dump AS dump
        CROSS JOIN heap_graph_dominated_page(dump.upid, dump.ts, ${parent}, ${group.class_name}, ${first}, ${OBJECTS_AT_ONCE}) AS page
        CROSS JOIN heap_graph_retained_object AS held ON held.id = page.object_id
        WHERE dump.id = ${scope.dump.id}`,
    ),
    read(rows: ListedObject[]) {
      const objects = rows.map((row): Branch => ({
        key: String(row.object_id),
        name: row.text ?? "?",
        objectId: row.object_id,
        size: row.retained_size ?? 0,
        children: row.retained_count === 1 ? undefined : () => objectsBelow(scope, row.object_id),
      }));
      const next = first + rows.length;
      const size = objects.reduce((left, object) => left - object.size, sizeLeft);
      return next >= group.object_count
        ? objects
        : [
            ...objects,
            {
              key: `c${group.example_object_id}.${next}`,
              name: "Show more",
              count: group.object_count - next,
              size,
              children: () => objectsOfClass(scope, parent, group, next, size),
              isContinuation: true,
              isRest: true,
            },
          ];
    },
  };
}

/** Null is the top of the heap. */
export function objectsBelow(scope: Scope, parent: number | null): Level {
  return {
    script: script(
      ["dumps", "names"],
      sql`
        SELECT iif(object_count = 1, _report_value(example_object_id, heap_graph_display(example_object_id, 80), TRUE),
            _report_java(ifnull(class_name, '?'))) AS name,
          class_name, object_count, retained_count, retained_size + retained_native_size AS size, example_object_id
        FROM heap_dump AS dump CROSS JOIN heap_graph_dominated(dump.upid, dump.ts, ${parent}, 1, NULL)
        WHERE dump.id = ${scope.dump.id}`,
    ),
    read: (rows: ClassRow[]) =>
      rows.map((row) =>
        row.object_count === 1
          ? {
              key: String(row.example_object_id),
              name: row.name,
              objectId: row.example_object_id,
              size: row.size,
              children: row.retained_count === 1 ? undefined : () => objectsBelow(scope, row.example_object_id),
            }
          : {
              key: `c${row.example_object_id}`,
              name: row.name,
              count: row.object_count,
              size: row.size,
              children: () => objectsOfClass(scope, parent, row, 0, row.size),
            },
      ),
  };
}

export function fieldsBelow(scope: Scope, hash = TOP_HASH): Level {
  const [module, source] = flameSource(scope, { measure: "retained", focus: hash });
  return {
    script: script(
      [module],
      sql`
        SELECT * FROM ${source}
        WHERE ${hash} IN (hash, parent_hash) ORDER BY depth, ${scope.before ? sql`growth DESC, ` : sql``}size DESC`,
    ),
    read([parent, ...rows]: (FlameNode & { self_count: number; growth?: number })[]) {
      const branches = rows.map((row): Branch => ({
        key: row.hash,
        name: row.name,
        objectId: row.object_id,
        count: row.self_count,
        size: row.size,
        beforeSize: row.before_size,
        growth: row.growth,
        children:
          row.size === row.self_size && row.before_size === row.before_self_size
            ? undefined
            : () => fieldsBelow(scope, row.hash),
      }));
      if (!parent?.pruned_count) return branches;
      const { pruned_size: size, before_pruned_size: beforeSize } = parent;
      return [
        ...branches,
        {
          key: `${hash}+`,
          name: counted(parent.pruned_count, "smaller one"),
          size,
          beforeSize,
          isRest: true,
          growth: beforeSize === undefined ? undefined : size - beforeSize,
        },
      ];
    },
  };
}
