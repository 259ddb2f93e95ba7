// The one table, and tree. It asks only for the rows in view, and where it is narrow each text has a line to itself.
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Column } from "./columns";
import { useScroller } from "./useScroller";
import { useSize } from "./useSize";

const ROW_HEIGHT = 28;
const LINE_HEIGHT = 19;
const NUMBER_WIDTH = 92;
const LEAST_TEXT_WIDTH = 170;
const SPARE_ROWS = 20;
/** So many are all drawn, for the browser's own search. */
const FEW_ROWS = 300;

export interface Sort {
  key: string;
  isAscending: boolean;
}

export interface Branching<Row> {
  levelOf: (row: Row) => number;
  /** Undefined for a row that cannot be opened. */
  isOpen?: (row: Row) => boolean | undefined;
  toggle?: (row: Row) => void;
}

export interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  count: number;
  /** Undefined for a row that has not come yet. */
  rowAt: (index: number) => Row | undefined;
  onRange?: (first: number, last: number) => void;
  /** Names the list, whose scroll position is then remembered. */
  identity?: string;
  sort?: Sort;
  onSort?: (sort: Sort) => void;
  tree?: Branching<Row>;
  selected?: number;
  onSelect?: (row: Row) => void;
  isTall?: boolean;
  /** The characters of each column. The table then scrolls sideways. */
  widths?: number[];
}

function Heading<Row>({ column, sort, onSort }: Pick<TableProps<Row>, "sort" | "onSort"> & { column: Column<Row> }) {
  if (!onSort) return <>{column.label}</>;
  const isAscending = sort?.key === column.key ? !sort.isAscending : Boolean(column.isText);
  return (
    <button type="button" onClick={() => onSort({ key: column.key, isAscending })}>
      {column.label}
    </button>
  );
}

function Twig<Row>({ tree, row }: { tree: Branching<Row>; row: Row }) {
  const isOpen = tree.isOpen?.(row);
  const toggle = (event: Event) => {
    event.stopPropagation();
    tree.toggle?.(row);
  };
  return (
    <span
      class="twig"
      style={{ "--level": tree.levelOf(row) }}
      onClick={isOpen === undefined ? undefined : toggle}
      data-state={isOpen === undefined ? "leaf" : isOpen ? "open" : "closed"}
    />
  );
}

export function Table<Row>(props: TableProps<Row>) {
  const { count, rowAt, onRange, sort, tree, selected, onSelect, widths } = props;
  const frame = useRef<HTMLDivElement>(null);
  const id = useId();
  const size = useSize(frame);
  const textCount = props.columns.filter((column) => column.isText).length;
  const isNarrow =
    !widths &&
    size.width > 0 &&
    size.width < textCount * LEAST_TEXT_WIDTH + (props.columns.length - textCount) * NUMBER_WIDTH;
  const columns = props.columns.filter((column) => !isNarrow || !column.isMinor);
  const shownTexts = columns.filter((column) => column.isText).length;
  const numberCount = columns.length - shownTexts;
  // A few numbers fit beside the first of several texts.
  const isPaired = isNarrow && shownTexts > 1 && numberCount <= 2;
  const lineCount = shownTexts + Number(numberCount > 0 && !isPaired);
  const rowHeight = isNarrow ? ROW_HEIGHT + LINE_HEIGHT * (lineCount - 1) : ROW_HEIGHT;
  const visibleHeight = size.height - rowHeight;
  const scroller = useScroller(frame, count * rowHeight, visibleHeight, props.identity);
  const firstSeen = Math.ceil(scroller.position / rowHeight);
  const pageRows = Math.max(Math.floor(visibleHeight / rowHeight), 1);
  const first = count <= FEW_ROWS ? 0 : Math.max(firstSeen - SPARE_ROWS, 0);
  const end = count <= FEW_ROWS ? count : Math.min(firstSeen + pageRows + SPARE_ROWS, count);
  const [ownCursor, setCursor] = useState(0);
  const given = Math.min(selected ?? ownCursor, count - 1);
  const cursor = given >= first && given < end ? given : Math.min(firstSeen, count - 1);

  const reveal = (index: number) => {
    const top = index * rowHeight;
    if (top < scroller.position) scroller.moveTo(top);
    else if (top + rowHeight > scroller.position + visibleHeight) scroller.moveTo(top + rowHeight - visibleHeight);
  };
  const moveCursor = (wanted: number) => {
    const index = Math.max(Math.min(wanted, count - 1), 0);
    const row = rowAt(index);
    setCursor(index);
    reveal(index);
    if (row) onSelect?.(row);
  };
  const parentOf = (level: number) => {
    let index = cursor;
    for (let above = rowAt(index); above && tree && tree.levelOf(above) >= level; above = rowAt(index)) index--;
    return index < 0 ? cursor : index;
  };

  useEffect(() => onRange?.(first, end), [onRange, first, end]);

  const revealed = useRef<number>(undefined);
  useLayoutEffect(() => {
    if (selected !== undefined && selected !== revealed.current && visibleHeight > 0) {
      revealed.current = selected;
      reveal(selected);
    }
    // Tab goes through the links of one row, and the arrows between rows.
    for (const link of frame.current?.querySelectorAll<HTMLElement>(".rows :is(a, button)") ?? [])
      link.tabIndex = link.closest(".current") ? 0 : -1;
  });

  const onKeyDown = (event: KeyboardEvent) => {
    const row = rowAt(cursor);
    const isOpen = row && tree?.isOpen?.(row);
    const isOnTable = event.target === frame.current;
    const toggle = () => row && isOpen !== undefined && tree?.toggle?.(row);
    const link = frame.current?.querySelector<HTMLElement>(".current a");
    const actions: Record<string, (() => unknown) | false | undefined> = {
      ArrowDown: () => moveCursor(cursor + 1),
      ArrowUp: () => moveCursor(cursor - 1),
      PageDown: () => moveCursor(cursor + pageRows),
      PageUp: () => moveCursor(cursor - pageRows),
      Home: () => moveCursor(0),
      End: () => moveCursor(count - 1),
      ArrowRight: tree && (() => (isOpen ? moveCursor(cursor + 1) : toggle())),
      ArrowLeft: tree && (() => (isOpen ? toggle() : row && moveCursor(parentOf(tree.levelOf(row))))),
      Enter: isOnTable && (() => (link ? link.click() : toggle())),
      " ": isOnTable && tree && toggle,
    };
    const action = !event.altKey && !event.ctrlKey && !event.metaKey && actions[event.key];
    if (!action) return;
    event.preventDefault();
    frame.current?.focus({ preventScroll: true });
    action();
  };

  const cellProps = (column: Column<Row>, index: number) => ({
    class: column.isText ? "text" : "number",
    "data-key": column.key,
    style: widths && { "--characters": widths[index] },
  });
  const firstText = columns.findIndex((column) => column.isText);
  const drawRow = (index: number) => {
    const row = rowAt(index);
    const isCurrent = index === cursor;
    const onClick = (event: Event) => {
      if ((event.target as Element).closest("a")) return;
      moveCursor(index);
      if (row && tree?.isOpen?.(row) === false) tree.toggle?.(row);
    };
    return (
      <div
        key={index}
        id={`${id}-${index}`}
        role="row"
        aria-rowindex={index + 2}
        class={`row${isCurrent ? " current" : ""}${row ? "" : " absent"}`}
        aria-selected={onSelect && index === selected}
        aria-level={row && tree && tree.levelOf(row) + 1}
        aria-expanded={row && tree?.isOpen?.(row)}
        style={{ top: `${index * rowHeight + scroller.shift}px` }}
        onClick={onClick}
      >
        {row &&
          columns.map((column, place) => (
            <div key={place} role="gridcell" {...cellProps(column, place)}>
              {tree && place === firstText && <Twig tree={tree} row={row} />}
              {column.cell(row)}
            </div>
          ))}
      </div>
    );
  };

  return (
    <div
      ref={frame}
      role={tree ? "treegrid" : "grid"}
      aria-label={props.label}
      aria-rowcount={count + 1}
      tabIndex={0}
      aria-activedescendant={count ? `${id}-${cursor}` : undefined}
      style={{ "--row": `${rowHeight}px` }}
      class={`table${isNarrow ? " narrow" : ""}${isPaired ? " paired" : ""}${props.isTall ? " tall" : ""}${widths ? " wide" : ""}`}
      onScroll={scroller.onScroll}
      onWheel={scroller.onWheel}
      onKeyDown={onKeyDown}
    >
      <div role="row" class="row header">
        {columns.map((column, place) => (
          <div
            key={place}
            role="columnheader"
            title={column.help}
            {...cellProps(column, place)}
            aria-sort={sort?.key === column.key ? (sort.isAscending ? "ascending" : "descending") : undefined}
          >
            <Heading column={column} sort={sort} onSort={props.onSort} />
          </div>
        ))}
      </div>
      <div role="rowgroup" class="rows" style={{ height: `${scroller.height}px` }}>
        {Array.from({ length: Math.max(end - first, 0) }, (_, offset) => drawRow(first + offset))}
      </div>
    </div>
  );
}
