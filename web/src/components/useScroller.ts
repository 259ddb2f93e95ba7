// Scrolling through more rows than an element can be high. Up to that height the browser does it all. Beyond it the
// scroll bar is scaled, while the wheel and the keys still move by pixels of rows.
import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const TALLEST = 8e6;
const LINE_PIXELS = 28;

/** So that going back finds a list as it was left. */
const positions = new Map<string, number>();

export interface Scroller {
  /** Of the first visible pixel, among those of all rows. */
  position: number;
  /** To add to a row's own position, for its place in the element. */
  shift: number;
  height: number;
  moveTo: (position: number) => void;
  onScroll: () => void;
  onWheel: (event: WheelEvent) => void;
}

export function useScroller(
  element: RefObject<HTMLElement | null>,
  total: number,
  visible: number,
  identity: string | undefined,
): Scroller {
  const [state, setState] = useState({ position: 0, top: 0 });
  const latest = useRef(state);
  const height = Math.min(total, TALLEST);
  const end = Math.max(total - visible, 0);
  const scale = total > height ? end / (height - visible) : 1;

  const settle = (position: number, top: number) => {
    latest.current = { position, top };
    if (identity) positions.set(identity, position);
    setState(latest.current);
  };
  const moveTo = (wanted: number) => {
    const position = Math.max(Math.min(wanted, end), 0);
    if (!element.current) return;
    element.current.scrollTop = position / scale;
    settle(position, element.current.scrollTop);
  };

  const restored = useRef<string>(undefined);
  useLayoutEffect(() => {
    if (!identity || restored.current === identity || visible <= 0) return;
    restored.current = identity;
    moveTo(positions.get(identity) ?? 0);
  });

  return {
    position: Math.min(state.position, end),
    shift: scale > 1 ? state.top - state.position : 0,
    height,
    moveTo,
    onScroll() {
      const top = element.current?.scrollTop ?? 0;
      if (top !== latest.current.top) settle(top * scale, top);
    },
    onWheel(event) {
      if (scale === 1 || event.ctrlKey) return;
      event.preventDefault();
      moveTo(latest.current.position + event.deltaY * ([1, LINE_PIXELS, visible][event.deltaMode] ?? 1));
    },
  };
}
