// The flame graph of any heap. Each zoom is a query, which brings the nodes that were too small before.
import { column, type Column } from "../../components/columns";
import { FlameGraph } from "../../components/FlameGraph";
import type { FlameNode } from "../../components/flameLayout";
import { Name } from "../../components/text";
import { PagedTable, sortedPage, useSort, type Paged } from "../PagedTable";
import { Choice, Panel } from "../Panel";
import { useQuery } from "../queries";
import { addressOf, change, chosen, useRoute, type Route } from "../route";
import { peakOf, totalLabel, useScope, type Scope } from "../scope";
import { script, sql, type Sql } from "../sql";

export const TOP_HASH = "0".repeat(16);
const MOST_NODES = 1500;
const MEASURES = ["live", "peak", "total", "retained"] as const;

interface Cut {
  measure: string;
  isBottomUp?: boolean;
  focus?: string;
  search?: string;
  /** All children of the focus, and nothing below them. */
  listsChildren?: boolean;
}

/** The module that has the rows of a flame graph, and their table. */
export function flameSource({ dump, before }: Pick<Scope, "dump" | "before">, cut: Cut): [string, Sql] {
  const rest = sql`${cut.measure}, NULL, FALSE, ${cut.isBottomUp ?? false}, ${cut.focus}, ${cut.search}, ${cut.listsChildren ? 0 : MOST_NODES}`;
  return before
    ? ["flame_changes", sql`heap_flame_changes(${before.id}, ${dump.id}, ${rest})`]
    : ["flame", sql`heap_flame(${dump.id}, ${rest})`];
}

const zoomOf = ({ zoom }: Route["parameters"]) => (/^[\da-f]{1,16}$/.test(zoom ?? "") ? zoom : undefined);

function chosenSource(scope: Scope, parameters: Route["parameters"], listsChildren = false) {
  const measure = chosen(parameters.measure, MEASURES);
  const dump = (measure === "peak" && peakOf(scope.dumps, scope.dump)) || scope.dump;
  const before =
    (measure === "peak" && scope.hasEarlierTrace && scope.before && peakOf(scope.earlierDumps, scope.before)) ||
    scope.before;
  return flameSource(
    { dump, before },
    {
      measure: measure === "live" || measure === "peak" ? "unreleased" : measure,
      isBottomUp: parameters.direction === "up",
      focus: zoomOf(parameters),
      search: parameters.find,
      listsChildren,
    },
  );
}

export function flameScript(scope: Scope, parameters: Route["parameters"]): string {
  const [module, source] = chosenSource(scope, parameters);
  return script([module], sql`SELECT * FROM ${source}`);
}

type Child = FlameNode & Paged & { growth?: number };

/** A zoom cannot widen the focus's own children, so they get a list. */
function Children() {
  const scope = useScope();
  const { unit } = scope.dump;
  const { parameters } = useRoute();
  const [module, source] = chosenSource(scope, parameters, true);
  const list = sql`SELECT * FROM ${source} WHERE parent_hash = ${zoomOf(parameters) ?? TOP_HASH}`;
  const cell = (row: Child) => (
    <a href={addressOf("flame", { ...parameters, zoom: row.hash, list: undefined })}>
      <Name text={row.name} />
    </a>
  );
  const columns: Column<Child>[] = [
    { key: "name", label: "Name", isText: true, cell },
    ...(scope.before ? [column<Child>("growth", "Growth", "amount_change", unit)] : []),
    column("size", "Size", "amount", unit),
  ];
  const { sort, onSort } = useSort(columns, scope.before ? "growth" : "size");
  return (
    <PagedTable
      title="All of the next level"
      columns={columns}
      sort={sort}
      onSort={onSort}
      empty="There is none."
      controls={
        <button type="button" onClick={() => change({ list: undefined })}>
          Close
        </button>
      }
      page={(first) => script([module], sortedPage(list, sort, first))}
    />
  );
}

export function Flame() {
  const scope = useScope();
  const { dump, dumps } = scope;
  const { parameters } = useRoute();
  const { find = "" } = parameters;
  const zoom = zoomOf(parameters);
  const query = useQuery<FlameNode>(flameScript(scope, parameters));
  const isGraph = dump.kind === "graph";
  const measures = {
    live: dump.is_live > 0 && (isGraph ? "Root paths" : "Live"),
    peak: dump.is_live > 0 && dumps.some((each) => each.heap_id === dump.heap_id && each !== dump) && "Peak",
    retained: isGraph && "Dominators",
    total: totalLabel(dump),
  };
  const controls = (
    <>
      <Choice
        label="Direction"
        name="direction"
        value={chosen(parameters.direction, ["down", "up"])}
        drops={["zoom"]}
        options={{ down: "Top-down", up: "Bottom-up" }}
      />
      <Choice
        label="Measure"
        name="measure"
        value={chosen(parameters.measure, MEASURES)}
        options={measures}
        drops={["zoom"]}
      />
    </>
  );
  return (
    <div class={parameters.list ? "columns flame-and-list" : undefined}>
      <Panel title="Flame graph" query={query} controls={controls} empty="The trace has no such dump.">
        {(nodes) => (
          <>
            {nodes.length === 1 && !nodes[0]?.pruned_count && <p class="faint">Nothing is left at this dump.</p>}
            {zoom && !query.isBusy && !nodes.some((node) => node.hash === zoom) && (
              <p class="note">
                This dump lacks the frame that was zoomed into.{" "}
                <button type="button" class="quiet" onClick={() => change({ zoom: undefined })}>
                  Show all
                </button>
              </p>
            )}
            <FlameGraph
              nodes={nodes}
              unit={dump.unit}
              focus={zoom}
              onFocus={(hash, wantsRest) => change({ zoom: hash, list: wantsRest ? 1 : undefined })}
              search={find}
              onSearch={(text) => change({ find: text }, "replace")}
            />
          </>
        )}
      </Panel>
      {parameters.list && <Children />}
    </div>
  );
}
