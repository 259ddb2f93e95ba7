// A dump's bytes by class, package or loader, or a profile's by function, line, library or tag.
import { column, type Column } from "../../components/columns";
import type { Sort } from "../../components/Table";
import { Name } from "../../components/text";
import { PagedTable, sortedPage, useSort, type Paged } from "../PagedTable";
import { Choice } from "../Panel";
import { addressOf, change, chosen, useRoute } from "../route";
import { compared, isSnapshot, scriptFor, totalLabel, useScope, type Scope, type Side } from "../scope";
import { sql, words, type Sql } from "../sql";

const GRAPH_GROUPINGS = ["class", "package", "loader"] as const;
const PROFILE_GROUPINGS = ["function", "line", "library", "tag"] as const;

type Grouping = (typeof GRAPH_GROUPINGS | typeof PROFILE_GROUPINGS)[number];

export interface Group extends Paged {
  name: string;
  library?: string | null;
  object_id?: number | null;
  size: number;
  percent: number;
  count: number | null;
  retained_size?: number | null;
  cumulative_size?: number;
  class_count?: number | null;
  size_growth?: number;
  count_growth?: number;
  retained_size_growth?: number;
  cumulative_size_growth?: number;
}

export interface Selection {
  by: Grouping;
  isTotal?: boolean;
  /** Part of a name, in any case. */
  filter?: string;
  /** Only this package's classes, or this library's functions. */
  within?: string;
}

function listOf(scope: Scope, { by, isTotal, within }: Selection): [string, Sql] {
  const measure = isTotal ? "total" : "unreleased";
  const classes = (side: Side) => sql`${side.named("heap_classes")}(${side.id}, ${measure})`;
  const packageName = sql`heap_group!('package', name, NULL, NULL)`;
  switch (by) {
    case "class":
      return [
        "sites",
        compared(
          scope,
          { keys: ["name"], sums: ["size", "count", "retained_size"] },
          (side) => sql`SELECT * FROM ${classes(side)}${within ? sql` WHERE ${packageName} = ${within}` : sql``}`,
        ),
      ];
    case "package":
      return [
        "sites",
        compared(
          scope,
          { keys: ["name"], sums: ["size", "count", "class_count"] },
          (side) => sql`
            SELECT ${packageName} AS name, sum(size) AS size, sum(count) AS count, count(*) AS class_count
            FROM ${classes(side)} GROUP BY 1`,
        ),
      ];
    case "loader":
      // Loaders have no names, so those of one class are paired by size.
      return [
        "loaders",
        compared(
          scope,
          { keys: ["name", "place"], sums: ["size", "count", "retained_size", "class_count"], others: ["object_id"] },
          (side) => sql`
            SELECT ifnull(class_name, '(the boot loader)') AS name, object_id, size, count, retained_size, class_count,
              row_number() OVER (PARTITION BY class_name ORDER BY size DESC) AS place
            FROM ${side.named("heap_graph_loaders")}(${side.id}, ${measure})`,
        ),
      ];
    case "tag":
      return [
        "sites",
        compared(
          scope,
          { keys: ["name"], sums: ["size", "count"] },
          (side) =>
            sql`SELECT * FROM heap_groups!(${side.named("heap_sites")}(${side.id}, ${measure}, NULL, FALSE), 'tag')`,
        ),
      ];
    default:
      return [
        "calls",
        compared(
          scope,
          { keys: ["name", "library"], sums: ["size", "count", "cumulative_size"] },
          (side) => sql`
            SELECT name, library, size, count, cumulative_size
            FROM ${side.named("heap_profile_groups")}(${side.id}, ${by}, ${measure}, NULL, FALSE)
            ${within ? sql`WHERE ifnull(library, '(no library)') = ${within}` : sql``}`,
        ),
      ];
  }
}

export function groupsScript(scope: Scope, selection: Selection, sort: Sort, first: number): string {
  const [module, list] = listOf(scope, selection);
  const { dump } = scope;
  const isInLibrary = selection.by === "function" || selection.by === "line";
  return scriptFor(
    scope,
    [module],
    sortedPage(
      sql`
        SELECT *, 100.0 * size / ${selection.isTotal ? dump.total_size : dump.size} AS percent FROM (
          ${list})
        ${selection.filter ? sql`WHERE instr(lower(${words(isInLibrary ? "concat_ws(' ', name, library)" : "name")}), lower(${selection.filter}))` : sql``}`,
      sort,
      first,
    ),
  );
}

export const usualSort = (scope: Scope): Sort => ({ key: scope.before ? "size_growth" : "size", isAscending: false });

export const loadersScript = (scope: Scope) => groupsScript(scope, { by: "loader" }, usualSort(scope), 0);

function addressOfGroup(by: Grouping, { name, object_id: id }: Group): string | undefined {
  switch (by) {
    case "class":
      return addressOf("class", { name });
    case "package":
      return addressOf("classes", { within: name });
    case "loader":
      return id == null ? undefined : addressOf("object", { id });
    case "function":
      return addressOf("function", { name });
    case "line":
      return addressOf("function", { name: name.replace(/ \([^()]*:\d+\)$/, "") });
    case "library":
      return addressOf("functions", { within: name });
    case "tag":
      return addressOf("flame", { find: name });
  }
}

export function groupColumn(by: Grouping): Column<Group> {
  const cell = (row: Group) => {
    const address = addressOfGroup(by, row);
    if (!address) return <Name text={row.name} />;
    return (
      <>
        <a href={address}>
          <Name text={row.name} />
        </a>
        {by === "loader" && <span class="id">{row.object_id}</span>}
      </>
    );
  };
  return { key: "name", label: by.charAt(0).toUpperCase() + by.slice(1), isText: true, cell };
}

export function groupColumns({ dump: { unit, count }, before }: Scope, by: Grouping): Column<Group>[] {
  const below =
    by === "class" || by === "loader" ? "retained_size" : by !== "package" && by !== "tag" && "cumulative_size";
  const label = below === "retained_size" ? "Retained" : "Cumulative";
  const help = below === "retained_size" ? "What they keep alive" : "With all that it calls";
  const isMinor = Boolean(before);
  return [
    groupColumn(by),
    (by === "function" || by === "line") && { ...column<Group>("library", "Library", "name"), isMinor: true },
    before && column<Group>("size_growth", "Growth", "amount_change", unit),
    { ...column<Group>("size", "Size", "amount", unit), help: "Their own" },
    !before && column<Group>("percent", "Share", "percent"),
    before && count !== null && column<Group>("count_growth", "Δ count", "count_change"),
    count !== null && { ...column<Group>("count", "Count", "count"), isMinor },
    before && below && column<Group>(`${below}_growth`, `Δ ${label.toLowerCase()}`, "amount_change", unit),
    below && { ...column<Group>(below, label, "amount", unit), help, isMinor },
    (by === "package" || by === "loader") && { ...column<Group>("class_count", "Classes", "count"), isMinor },
  ].filter((each) => typeof each === "object");
}

export function Groups() {
  const scope = useScope();
  const { dump, abilities } = scope;
  const { parameters } = useRoute();
  const isGraph = dump.kind === "graph";
  const by = chosen<Grouping>(parameters.by, isGraph ? GRAPH_GROUPINGS : PROFILE_GROUPINGS);
  const measure = chosen(parameters.measure, ["live", "total"]);
  const { filter, within } = parameters;
  const columns = groupColumns(scope, by);
  const { sort, onSort } = useSort(columns, usualSort(scope).key);
  const groupings = isGraph
    ? { class: "Classes", package: !isSnapshot(dump) && "Packages", loader: abilities.has_loaders > 0 && "Loaders" }
    : {
        function: "Functions",
        line: abilities.has_lines > 0 && "Lines",
        library: "Libraries",
        tag: abilities.has_tags > 0 && "Tags",
      };
  const controls = (
    <>
      <Choice label="Group by" name="by" value={by} options={groupings} drops={["sort", "within", "filter"]} />
      <Choice
        label="Measure"
        name="measure"
        value={measure}
        options={{ live: dump.is_live > 0 && "Live", total: totalLabel(dump) }}
      />
      <input
        type="search"
        placeholder="Filter…"
        aria-label="Filter"
        value={filter ?? ""}
        onInput={(event) => change({ filter: event.currentTarget.value }, "replace")}
      />
      {within && (
        <button type="button" aria-label={`Not only ${within}`} onClick={() => change({ within: undefined })}>
          <Name text={within} /> ×
        </button>
      )}
    </>
  );
  return (
    <PagedTable
      title={`By ${by}`}
      columns={columns}
      sort={sort}
      onSort={onSort}
      controls={controls}
      isTall
      empty={filter ? "No name has that in it." : "Nothing is left at this dump."}
      page={(first) => groupsScript(scope, { by, isTotal: measure === "total", filter, within }, sort, first)}
    />
  );
}
