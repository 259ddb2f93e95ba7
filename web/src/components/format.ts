// Numbers and text as the reports' sentences give them.

export type Value = string | number | null;

const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

export const formatCount = (count: number) => GROUPED.format(count);

export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${formatCount(count)} ${Math.abs(count) === 1 ? noun : plural}`;

export function formatAmount(amount: number, unit: string): string {
  if (unit === "nanoseconds") return `${(amount / 1e9).toFixed(2)} s`;
  if (unit !== "bytes") return formatCount(amount);
  const power = Math.floor(Math.log2(Math.max(Math.abs(amount), 1)) / 10);
  return power ? `${(amount / 1024 ** power).toFixed(1)} ${"KMGTPE".charAt(power - 1)}iB` : `${amount} B`;
}

export const signed = (change: number, text: string) => (change > 0 ? `+${text}` : text);

export const formatChange = (change: number, unit: string) => signed(change, formatAmount(change, unit));

export const formatPercent = (percent: number) => `${percent.toFixed(1)}%`;

/** Spells out the controls that would hide or reorder what stands around them. */
export const visible = (text: string) =>
  text.replace(/[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu, (control) =>
    control === "\n" ? "\\n" : `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** The field that a name of a flame graph starts with, as in `table: a.Node[]`; or "". */
export const fieldOf = (name: string) => /^[\w$<>]+: /.exec(name)?.[0] ?? "";

/** A name as its package or namespace, the part that tells most, and its parameters. */
export function splitName(name: string): [string, string, string] {
  const java = /^(?:(?:static|class) )?(?:[a-z_]\w*\.)+(?=[A-Z$])/;
  const start = java.exec(name) ?? /^(?:[\w.-]+\/)+(?=\w)|^(?:\w+::)+(?=\w+::)/.exec(name);
  const head = start?.[0] ?? "";
  const rest = name.slice(head.length);
  const parameters = rest.search(/(?<=[\w>])\(|(?<=\w) (?=\([^()]+\)$)/);
  return parameters < 0 ? [head, rest, ""] : [head, rest.slice(0, parameters), rest.slice(parameters)];
}

/** Drops the parameters, then the package and any outer class, and then the start of what is left. */
export function shorten(name: string, length: number): string {
  if (name.length <= length) return name;
  const field = fieldOf(name);
  const [head, whole] = splitName(name.slice(field.length));
  const core = whole.replace(/^(class|static) /, "");
  const inner = core.replace(/^.*?(?:\w\$|::)(?=[A-Za-z][\w.[\]]*$)/, "");
  const forms = [field + head + whole, field + core, field + inner, core, inner, field.slice(0, -2) || inner];
  return forms.find((form) => form.length <= length) ?? (length < 7 ? "" : `…${inner.slice(1 - length)}`);
}
