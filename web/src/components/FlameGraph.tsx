// The one flame graph, with the whole at its top. Whoever shows it holds the zoom and the search.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { layOut, type Box, type FlameNode } from "./flameLayout";
import { counted, fieldOf, formatAmount, formatChange, formatPercent, shorten, splitName, visible } from "./format";
import { Name, ObjectLink } from "./text";
import { useSize } from "./useSize";

const LEVEL_HEIGHT = 21;
const CHARACTER_WIDTH = 6.7;
const LEAST_PIXELS = 2;
const HUES = [22, 36, 48, 105, 160, 185, 205, 228];

interface Props {
  nodes: FlameNode[];
  unit: string;
  focus: string | undefined;
  /** `wantsRest` says that the box of the node's smallest children was chosen. */
  onFocus: (hash: string | undefined, wantsRest?: boolean) => void;
  search: string;
  onSearch: (text: string) => void;
}

const nameOf = (box: Box) => (box.restCount ? counted(box.restCount, "smaller one") : visible(box.node.name));

function amountsOf(size: number, before: number | undefined, whole: FlameNode, unit: string): string {
  if (before !== undefined)
    return `${formatChange(size - before, unit)}, from ${formatAmount(before, unit)} to ${formatAmount(size, unit)}`;
  return formatAmount(size, unit) + (whole.size > 0 ? ` (${formatPercent((100 * size) / whole.size)})` : "");
}

/** Names of one package or namespace share a hue. */
function hueOf(name: string): number {
  const [head, core] = splitName(name.slice(fieldOf(name).length));
  let hash = 0;
  for (const character of head || core) hash = (hash * 31 + character.charCodeAt(0)) % 65521;
  return HUES[hash % HUES.length] ?? 0;
}

/** The class and style that colour a box by its name or, in a comparison, by how much of it is new or gone. */
export function paintOf(name: string, size: number, before: number | undefined) {
  const growth = before === undefined ? Math.min(size, 0) : size - before;
  if (before === undefined && !growth) return { tone: "named", style: { "--hue": hueOf(name) } };
  const heat = Math.abs(growth) / Math.max(Math.abs(size), Math.abs(before ?? 0), Math.abs(growth), 1);
  return { tone: growth > 0 ? "hot" : growth < 0 ? "cold" : "even", style: { "--heat": `${20 + 80 * heat}%` } };
}

export function FlameGraph({ nodes, unit, focus, onFocus, search, onSearch }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const { width } = useSize(frame);
  const boxes = useMemo(() => (width ? layOut(nodes, focus, LEAST_PIXELS / width) : []), [nodes, focus, width]);
  const [cursorKey, setCursorKey] = useState<string>();
  const top = boxes.find((box) => !box.isAboveFocus);
  const cursor = boxes.find((box) => box.key === cursorKey) ?? top;
  const whole = nodes[0];
  // It never shrinks, so that a zoom moves nothing else on the page.
  const levels = useRef(1);
  levels.current = boxes.reduce((most, box) => Math.max(most, box.depth + 1), levels.current);

  const zoomTo = (box: Box | undefined) =>
    onFocus(box?.node.parent_hash ? box.node.hash : undefined, Boolean(box?.restCount));
  const drawn = useMemo(
    () =>
      whole &&
      boxes.map((box) => {
        const name = nameOf(box);
        const { tone, style } = paintOf(name, box.size, box.beforeSize);
        const room = Math.floor((box.width * width - 8) / CHARACTER_WIDTH);
        const kind = box.restCount ? " rest" : box.isAboveFocus ? " above" : "";
        return (
          <div
            key={box.key}
            data-key={box.key}
            class={`box ${tone}${kind}${box.isMatch ? " match" : ""}`}
            title={`${name}: ${amountsOf(box.size, box.beforeSize, whole, unit)}`}
            style={{
              ...style,
              left: `${100 * box.left}%`,
              width: `${100 * box.width}%`,
              top: `${box.depth * LEVEL_HEIGHT}px`,
            }}
          >
            {box.restCount ? name.length <= room && name : shorten(name, room)}
          </div>
        );
      }),
    [boxes, whole, unit, width],
  );

  const isSteered = useRef(false);
  useLayoutEffect(() => {
    if (isSteered.current) frame.current?.querySelector(".cursor")?.scrollIntoView({ block: "nearest" });
    isSteered.current = false;
  });

  const boxAt = (event: Event) => boxes.find((box) => box.key === (event.target as HTMLElement).dataset.key);
  const onKeyDown = (event: KeyboardEvent) => {
    if (!cursor || event.altKey || event.ctrlKey || event.metaKey) return;
    const level = (depth: number) => boxes.filter((box) => box.depth === depth).sort((a, b) => a.left - b.left);
    const moveTo = (box: Box | undefined) => {
      isSteered.current = true;
      setCursorKey((box ?? cursor).key);
    };
    const beside = (step: number) => level(cursor.depth)[level(cursor.depth).indexOf(cursor) + step];
    const actions: Record<string, (() => void) | undefined> = {
      ArrowUp: () => moveTo(cursor.parent),
      ArrowDown: () => moveTo(level(cursor.depth + 1).find((box) => box.parent === cursor)),
      ArrowLeft: () => moveTo(beside(-1)),
      ArrowRight: () => moveTo(beside(1)),
      Enter: () => zoomTo(cursor),
      Backspace: () => zoomTo(top?.parent),
      Escape: () => onFocus(undefined),
    };
    if (actions[event.key]) event.preventDefault();
    actions[event.key]?.();
  };

  const hasMatches = Boolean(whole?.matched_size || whole?.before_matched_size);
  const isMatchInView = boxes.some((box) => box.isMatch);
  return (
    <div class="flame">
      <div class="controls">
        <input
          type="search"
          placeholder="Highlight…"
          aria-label="Highlight frames"
          value={search}
          onInput={(event) => onSearch(event.currentTarget.value)}
        />
        <button type="button" onClick={() => onFocus(undefined)} aria-disabled={!top?.parent}>
          Reset zoom
        </button>
        <output>
          {search &&
            whole?.matched_size !== undefined &&
            (hasMatches || isMatchInView
              ? `Matched ${amountsOf(whole.matched_size, whole.before_matched_size, whole, unit)}` +
                (isMatchInView ? "" : ", all outside this zoom")
              : "No frame matches")}
        </output>
      </div>
      <div class="detail" aria-live="polite">
        {cursor && whole && (
          <>
            <ObjectLink id={cursor.restCount ? null : cursor.node.object_id}>
              <Name text={nameOf(cursor)} />
            </ObjectLink>
            <data value={cursor.size - (cursor.beforeSize ?? 0)}>
              {amountsOf(cursor.size, cursor.beforeSize, whole, unit)}
            </data>
          </>
        )}
      </div>
      <div class="window">
        <div
          ref={frame}
          class={search && isMatchInView ? "boxes searched" : "boxes"}
          role="application"
          tabIndex={0}
          aria-label="Flame graph. Arrows move, Enter zooms in, Backspace out, and Escape resets."
          style={{ height: `${levels.current * LEVEL_HEIGHT}px` }}
          onKeyDown={onKeyDown}
          onClick={(event) => boxAt(event) && zoomTo(boxAt(event))}
          onMouseLeave={() => setCursorKey(undefined)}
          onMouseMove={(event) => boxAt(event) && setCursorKey(boxAt(event)?.key)}
        >
          {drawn}
          {cursor && (
            <div
              class="cursor"
              style={{
                left: `${100 * cursor.left}%`,
                width: `${100 * cursor.width}%`,
                top: `${cursor.depth * LEVEL_HEIGHT}px`,
              }}
            />
          )}
        </div>
      </div>
      <p class="hint">
        {whole?.before_size === undefined ? "" : "Red grew, and blue shrank. "}
        Click to zoom. With the keyboard: arrows, Enter, Backspace and Escape.
      </p>
    </div>
  );
}
