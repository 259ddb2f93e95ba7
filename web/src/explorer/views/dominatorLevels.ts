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
  /** One object retains all of the row: it is alone, or the head of a chain. */
  has_one_head: number;
}

/** What the rows of a class that are not shown yet add up to. */
interface Remainder {
  count: number;
  size: number;
}

/** A collection's node stands for its chain, as in the row of its class. */
function objectsOfClass(scope: Scope, parent: number | null, group: ClassRow, first: number, left: Remainder): Level {
  return {
    script: script(
      ["dumps", "names"],
      sql`
        SELECT ${heldColumns()},
          1 + iif(page.object_count = ${group.object_count}, 0, (
            SELECT ifnull(sum(chain.object_count), 0) FROM heap_graph_dominated_entries(dump.upid, dump.ts, held.id, 1, NULL) AS chain
            WHERE chain.class_name = held.class_name)) AS chain_count
        FROM heap_dump AS dump
        CROSS JOIN heap_graph_dominated_page(dump.upid, dump.ts, ${parent}, ${group.class_name}, ${first}, ${OBJECTS_AT_ONCE}) AS page
        CROSS JOIN heap_graph_retained_object AS held ON held.id = page.object_id
        WHERE dump.id = ${scope.dump.id}`,
    ),
    read(rows: (ListedObject & { chain_count: number })[]) {
      const objects = rows.map((row): Branch => ({
        key: String(row.object_id),
        name: row.text ?? "?",
        objectId: row.object_id,
        count: row.chain_count > 1 ? row.chain_count : undefined,
        size: row.retained_size ?? 0,
        children: row.retained_count === 1 ? undefined : () => objectsBelow(scope, row.object_id),
      }));
      const next = first + rows.length;
      const rest = {
        count: rows.reduce((count, row) => count - row.chain_count, left.count),
        size: objects.reduce((size, object) => size - object.size, left.size),
      };
      return rest.count <= 0
        ? objects
        : [
            ...objects,
            {
              key: `c${group.example_object_id}.${next}`,
              name: "Show more",
              ...rest,
              children: () => objectsOfClass(scope, parent, group, next, rest),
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
          class_name, object_count, retained_count, retained_size + retained_native_size AS size, example_object_id,
          retained_count = (SELECT retained_count FROM heap_graph_retained_object WHERE id = example_object_id) AS has_one_head
        FROM heap_dump AS dump CROSS JOIN heap_graph_dominated_entries(dump.upid, dump.ts, ${parent}, 1, NULL)
        WHERE dump.id = ${scope.dump.id}`,
    ),
    read: (rows: ClassRow[]) =>
      rows.map((row) =>
        row.has_one_head
          ? {
              key: String(row.example_object_id),
              name: row.name,
              objectId: row.example_object_id,
              count: row.object_count > 1 ? row.object_count : undefined,
              size: row.size,
              children: row.retained_count === 1 ? undefined : () => objectsBelow(scope, row.example_object_id),
            }
          : {
              key: `c${row.example_object_id}`,
              name: row.name,
              count: row.object_count,
              size: row.size,
              children: () => objectsOfClass(scope, parent, row, 0, { count: row.object_count, size: row.size }),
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
