// The dominator tree, a level at a time, beside a treemap of the chosen row.
import { column, type Column } from "../../components/columns";
import { Table } from "../../components/Table";
import { Name, ObjectLink } from "../../components/text";
import { ObjectName } from "../objects";
import { Choice, Panel } from "../Panel";
import { peek, useScripts } from "../queries";
import { change, chosen, listed, toggled, useRoute } from "../route";
import { useScope } from "../scope";
import { Treemap, weightOf, type Tile } from "../Treemap";
import { fieldsBelow, objectsBelow, type Branch, type Level } from "./dominatorLevels";

const TILE_DEPTH = 3;
/** A tile shows what is in it if it has this much of the map. */
const LEAST_OPEN_SHARE = 0.05;

interface Row extends Branch {
  level: number;
  parent: Row | undefined;
}

/** The rows that are open and have come, and the scripts that they need. */
function flatten(top: Level, open: Set<string>, whole: number) {
  const rows: Row[] = [];
  const scripts: string[] = [];
  const add = (level: Level, parent: Row | undefined): boolean => {
    const answer = peek<never>(level.script).rows;
    scripts.push(level.script);
    for (const branch of answer ? level.read(answer) : []) {
      const children = open.has(branch.key) ? branch.children?.() : undefined;
      if (branch.isContinuation && children && add(children, parent)) continue;
      const row = { ...branch, parent, level: parent ? parent.level + 1 : 0, percent: (100 * branch.size) / whole };
      rows.push(row);
      if (children && !branch.isContinuation) add(children, row);
    }
    return Boolean(answer);
  };
  return { hasTop: add(top, undefined), rows, scripts };
}

/** The tiles that have come, and the scripts that they need. */
function mapOf(top: Level) {
  const scripts: string[] = [];
  const tilesOf = (level: Level, depth: number, whole?: number): Tile[] | undefined => {
    const answer = peek<never>(level.script).rows;
    const branches = answer && level.read(answer);
    const all = whole ?? branches?.reduce((sum, branch) => sum + weightOf(branch), 0) ?? 0;
    scripts.push(level.script);
    return branches?.map((branch) => {
      const isOpen = depth < TILE_DEPTH && !branch.isRest && weightOf(branch) >= all * LEAST_OPEN_SHARE;
      const inner = isOpen && branch.children ? tilesOf(branch.children(), depth + 1, all) : undefined;
      const isAllSpecks = inner?.every((tile) => !tile.key || weightOf(tile) < weightOf(branch) * LEAST_OPEN_SHARE);
      return { ...branch, key: branch.isRest ? undefined : branch.key, inner: isAllSpecks ? undefined : inner };
    });
  };
  return { tiles: tilesOf(top, 1) ?? [], scripts };
}

function nameCell({ key, name, objectId, count, isRest }: Row) {
  if (isRest) return <span class="faint">{name}</span>;
  return key === String(objectId) || count === 1 ? (
    <ObjectName id={objectId ?? null} text={name} />
  ) : (
    <ObjectLink id={objectId}>
      <Name text={name} />
    </ObjectLink>
  );
}

export function Dominators() {
  const scope = useScope();
  const { parameters } = useRoute();
  const by = chosen(parameters.by, scope.before ? ["field", "object"] : ["object", "field"]);
  const root = by === "object" && /^\d+$/.test(parameters.root ?? "") ? Number(parameters.root) : null;
  const top = by === "object" ? objectsBelow(scope, root) : fieldsBelow(scope);
  const open = listed(parameters.open);
  const { hasTop, rows, scripts } = flatten(top, new Set(open), scope.dump.size);
  const selectedAt = rows.findIndex((row) => row.key === parameters.at);
  const selected = rows[selectedAt];
  const mapped = selected?.children && !selected.isContinuation ? selected : selected?.parent;
  const mappedLevel = mapped?.children?.() ?? top;
  const map = mapOf(mappedLevel);
  useScripts([...scripts, ...map.scripts]);

  const answers = [...scripts, ...map.scripts].map(peek);
  const error = answers.find((answer) => answer.error)?.error;
  const query = {
    script: mappedLevel.script,
    rows: hasTop ? rows : undefined,
    error,
    isBusy: !error && answers.some((answer) => !answer.rows),
  };
  const isComparing = by === "field" && scope.before;
  const columns: Column<Row>[] = [
    { key: "name", label: by === "object" ? "Object" : "Field and class", isText: true, cell: nameCell },
    column<Row>("count", "Count", "count"),
    ...(isComparing ? [column<Row>("growth", "Growth", "amount_change")] : []),
    column<Row>("size", "Retained", "amount"),
    ...(isComparing ? [] : [column<Row>("percent", "Share", "percent")]),
  ];
  const openTile = (keys: string[]) =>
    keys[0] && change({ at: keys[0], open: [...new Set([...open, mapped?.key ?? keys[0], ...keys])].join(" ") });
  const controls = (
    <>
      <Choice
        label="Tree"
        name="by"
        value={by}
        options={{ object: "Objects", field: "Merged by field" }}
        drops={["open", "at", "root"]}
      />
      {root !== null && (
        <>
          <span>
            below <ObjectLink id={root}>object {root}</ObjectLink>
          </span>
          <button type="button" onClick={() => change({ root: undefined, open: undefined, at: undefined })}>
            Whole heap
          </button>
        </>
      )}
      {scope.before && by === "object" && <span class="faint">Only the merged tree can be compared.</span>}
    </>
  );
  return (
    <Panel
      title="Dominator tree"
      query={query}
      controls={controls}
      empty={root === null ? "No root reaches any object." : "It retains no other object in this dump."}
    >
      {() => (
        <div class="columns tree-and-map">
          <Table
            label="Dominator tree"
            columns={columns}
            count={rows.length}
            rowAt={(at) => rows[at]}
            isTall
            identity={top.script}
            selected={selected && selectedAt}
            onSelect={(row) => change({ at: row.key }, "replace")}
            tree={{
              levelOf: (row) => row.level,
              isOpen: (row) => row.children && open.includes(row.key),
              toggle: (row) =>
                change({ open: toggled(open, row.key), at: row.isContinuation ? row.parent?.key : row.key }, "replace"),
            }}
          />
          <div>
            <div class="controls map-title">
              <button
                type="button"
                aria-disabled={!mapped}
                onClick={() => change({ at: mapped?.parent?.key }, "replace")}
              >
                ↑ Up
              </button>
              <Name text={mapped?.name ?? (root === null ? "The whole heap" : `Object ${root}`)} />
            </div>
            <Treemap tiles={map.tiles} onPick={openTile} />
          </div>
        </div>
      )}
    </Panel>
  );
}
