// Sizes as tiles within tiles. The tree beside it has the same rows for the keyboard.
import { hierarchy, treemap } from "d3-hierarchy";
import { useRef } from "preact/hooks";
import { paintOf } from "../components/FlameGraph";
import { formatAmount, formatChange, shorten, visible } from "../components/format";
import { useSize } from "../components/useSize";

const CHARACTER_WIDTH = 6.7;
const LINE_HEIGHT = 20;
const LEAST_AREA = 250;

export interface Tile {
  /** Undefined for one that sums up others. */
  key: string | undefined;
  name: string;
  size: number;
  beforeSize?: number;
  inner?: Tile[];
}

export const weightOf = (tile: Pick<Tile, "size" | "beforeSize">) => Math.max(tile.size, tile.beforeSize ?? 0);
const sumOf = (tiles: Tile[], amount: (tile: Tile) => number) => tiles.reduce((sum, tile) => sum + amount(tile), 0);

/** Those that are too small to see become one. */
function mergeSmall(tiles: Tile[], least: number): Tile[] {
  const isSmall = (tile: Tile) => weightOf(tile) < least || tile.key === undefined;
  const small = tiles.filter(isSmall);
  if (!small.length) return tiles;
  const beforeSize = small[0]?.beforeSize === undefined ? undefined : sumOf(small, (tile) => tile.beforeSize ?? 0);
  const rest = { key: undefined, name: "the rest", size: sumOf(small, (tile) => tile.size), beforeSize };
  return [...tiles.filter((tile) => !isSmall(tile)), rest];
}

function place(tiles: Tile[], width: number, height: number) {
  const least = (sumOf(tiles, weightOf) * LEAST_AREA) / (width * height);
  const root = hierarchy<Tile>(
    { key: undefined, name: "", size: 0, inner: tiles },
    (tile) => tile.inner && mergeSmall(tile.inner, least),
  )
    .sum((tile) => Math.max(weightOf(tile) - sumOf(tile.inner ?? [], weightOf), 0))
    .sort((a, b) => (b.value ?? 0) - (a.value ?? 0));
  const layout = treemap<Tile>()
    .size([width, height])
    .round(true)
    .paddingOuter((node) => (node.depth ? 4 : 0))
    .paddingTop((node) => (node.depth ? LINE_HEIGHT + 2 : 0));
  return layout(root).descendants().slice(1);
}

/** `onPick` gets the keys of a tile and of those around it, from the inside out. */
export function Treemap({ tiles, onPick }: { tiles: Tile[]; onPick: (keys: string[]) => void }) {
  const frame = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(frame);
  return (
    <div ref={frame} class="treemap" aria-hidden="true">
      {(width ? place(tiles, width, height) : []).map((node, at) => {
        const { data: tile, x0, x1, y0, y1 } = node;
        const { tone, style } = paintOf(tile.name, tile.size, tile.beforeSize);
        const growth = tile.beforeSize === undefined ? "" : `, ${formatChange(tile.size - tile.beforeSize, "bytes")}`;
        const amount = formatAmount(tile.size, "bytes") + growth;
        const length = Math.floor((x1 - x0 - 14) / CHARACTER_WIDTH);
        const label = y1 - y0 > LINE_HEIGHT ? shorten(visible(tile.name), length) : "";
        const hasRoom = node.children
          ? label.length + amount.length < length
          : y1 - y0 > 2 * LINE_HEIGHT && amount.length <= length;
        return (
          <div
            key={at}
            class={`box tile ${tone}${tile.key ? "" : " rest"}${node.children ? " outer" : ""}`}
            title={`${visible(tile.name)}: ${amount}`}
            style={{ ...style, left: `${x0}px`, top: `${y0}px`, width: `${x1 - x0}px`, height: `${y1 - y0}px` }}
            onClick={() => onPick(node.ancestors().flatMap(({ data }) => data.key ?? []))}
          >
            <span>{label}</span>
            {label && hasRoom && <small>{amount}</small>}
          </div>
        );
      })}
    </div>
  );
}
