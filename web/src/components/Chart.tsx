// A heap's size over time.
import { useRef } from "preact/hooks";
import { formatAmount } from "./format";
import { useSize } from "./useSize";

const HEIGHT = 170;
const MARGIN = { top: 24, right: 14, bottom: 22, left: 72 };
const MOST_DOTS = 80;

export interface Point {
  /** Null where the trace has no clock. */
  seconds: number | null;
  size: number;
  dump: number | null;
  is_peak?: number;
}

interface Props<P> {
  points: P[];
  unit: string;
  current?: P;
  onPick?: (point: P) => void;
}

/** Two to five round values, in powers of two for bytes. */
function ticksBetween(low: number, high: number, unit: string): number[] {
  const base = unit === "bytes" ? 2 : 10;
  const power = base ** Math.floor(Math.log(Math.max((high - low) / 2, 1)) / Math.log(base));
  const step = [1, 2, 5].map((factor) => factor * power).find((each) => (high - low) / each <= 4) ?? 5 * power;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

export function Chart<P extends Point>({ points, unit, current, onPick }: Props<P>) {
  const frame = useRef<HTMLDivElement>(null);
  const { width } = useSize(frame);
  const peak = points.find((point) => point.is_peak) ?? points.reduce((a, b) => (b.size > a.size ? b : a));
  const low = points.reduce((least, point) => Math.min(least, point.size), 0);
  const high = Math.max(peak.size, 1);
  const start = points[0]?.seconds ?? 0;
  // A peak can come before the first dump, from which `seconds` counts.
  const secondsOf = (point: P | undefined) => Number(((point?.seconds ?? start) - start).toFixed(3));
  const span = secondsOf(points.at(-1));
  const right = width - MARGIN.right;
  const x = (point: P) =>
    MARGIN.left +
    (right - MARGIN.left) *
      (span > 0 ? secondsOf(point) / span : points.indexOf(point) / Math.max(points.length - 1, 1));
  const y = (size: number) => MARGIN.top + ((HEIGHT - MARGIN.top - MARGIN.bottom) * (high - size)) / (high - low);
  const line = points.map((point) => `${x(point)},${y(point.size)}`).join(" ");
  const peakText = `${peak.is_peak ? "peak " : ""}${formatAmount(peak.size, unit)}`;
  const pickNearest = (event: MouseEvent) => {
    const at = event.clientX - (frame.current?.getBoundingClientRect().left ?? 0);
    onPick?.(points.reduce((a, b) => (Math.abs(x(b) - at) < Math.abs(x(a) - at) ? b : a)));
  };
  return (
    <div ref={frame} class={onPick ? "chart pickable" : "chart"}>
      {width > 0 && (
        <svg width={width} height={HEIGHT} role="img" aria-label={`Size over time, ${peakText}`} onClick={pickNearest}>
          {ticksBetween(low, high, unit).map((tick) => (
            <g key={tick}>
              <line x1={MARGIN.left} x2={right} y1={y(tick)} y2={y(tick)} />
              <text x={MARGIN.left - 8} y={y(tick) + 4} text-anchor="end">
                {formatAmount(tick, unit)}
              </text>
            </g>
          ))}
          <text x={MARGIN.left} y={HEIGHT - 4}>
            {span > 0 ? "0 s" : "first"}
          </text>
          <text x={right} y={HEIGHT - 4} text-anchor="end">
            {span > 0 ? `${span} s` : "last"}
          </text>
          <polygon points={`${MARGIN.left},${y(0)} ${line} ${right},${y(0)}`} />
          <polyline points={line} />
          {points
            .filter((point) => points.length <= MOST_DOTS || point === peak || point === current)
            .map((point, at) => (
              <circle
                key={at}
                cx={x(point)}
                cy={y(point.size)}
                r={point === current ? 5 : 3}
                class={point === current ? "chosen" : undefined}
              >
                <title>
                  {point.dump ? `Dump ${point.dump}` : "A peak"}
                  {span > 0 && `, at ${secondsOf(point)} s`}: {formatAmount(point.size, unit)}
                </title>
              </circle>
            ))}
          <text class="peak" x={x(peak)} y={y(peak.size) - 10} text-anchor={x(peak) > width / 2 ? "end" : "start"}>
            {peakText}
          </text>
        </svg>
      )}
    </div>
  );
}
