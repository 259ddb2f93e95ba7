// The kinds of column that the reports and the explorer have in common.
import type { ComponentChildren } from "preact";
import { formatAmount, formatCount, formatPercent, signed, type Value } from "./format";
import { Name, ObjectLink } from "./text";

export interface Column<Row> {
  key: string;
  label: string;
  cell: (row: Row) => ComponentChildren;
  isText?: boolean;
  /** Left out where the table is narrow. */
  isMinor?: boolean;
  help?: string;
}

export type Style = "amount" | "amount_change" | "count" | "count_change" | "percent" | "id" | "object" | "name";

function Change({ change, text }: { change: number; text: string }) {
  return <span class={change > 0 ? "grew" : change < 0 ? "shrank" : "faint"}>{signed(change, text)}</span>;
}

export function Figure({ value, style, unit }: { value: Value | undefined; style: Style; unit: string }) {
  if (value == null) return null;
  if (typeof value === "string") return <Name text={value} />;
  switch (style) {
    case "amount":
      return (
        <data value={value} title={`${formatCount(value)} ${unit}`}>
          {formatAmount(value, unit)}
        </data>
      );
    case "amount_change":
      return (
        <data value={value}>
          <Change change={value} text={formatAmount(value, unit)} />
        </data>
      );
    case "count_change":
      return (
        <data value={value}>
          <Change change={value} text={formatCount(value)} />
        </data>
      );
    case "percent":
      return (
        <data value={value} class="share" style={{ "--share": `${value}%` }}>
          {formatPercent(value)}
        </data>
      );
    case "object":
      return <ObjectLink id={value} />;
    case "id":
      return <>{value}</>;
    default:
      return <data value={value}>{formatCount(value)}</data>;
  }
}

export function column<Row>(key: string & keyof Row, label: string, style: Style, unit = "bytes"): Column<Row> {
  return {
    key,
    label,
    isText: style === "name",
    isMinor: style === "percent",
    cell: (row) => <Figure value={row[key] as Value} style={style} unit={unit} />,
  };
}
