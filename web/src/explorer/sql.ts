// SQL with its values written in as literals, so that a view's query runs unchanged in the console.

export class Sql {
  constructor(readonly text: string) {}
}

type Part = Sql | string | number | boolean | null | undefined;

function literal(part: Part): string {
  if (part instanceof Sql) return part.text;
  if (typeof part === "string") {
    // Indenting, and the editor, would change a line break.
    const quoted = `'${part.replaceAll("'", "''")}'`;
    const plain = quoted.replace(/\p{Cc}/gu, (control) => `' || char(${control.charCodeAt(0)}) || '`);
    return plain === quoted ? quoted : `(${plain})`;
  }
  if (typeof part === "boolean") return part ? "TRUE" : "FALSE";
  return Number.isFinite(part) ? String(part) : "NULL";
}

/** Takes off the indentation of the source. A piece of SQL is indented like the line that it is put in. */
export function sql(texts: TemplateStringsArray, ...parts: Part[]): Sql {
  const margin = /^\n */.exec(texts[0] ?? "")?.[0] ?? "\n";
  let text = "";
  texts.forEach((piece, index) => {
    const part = parts[index];
    text += piece.replaceAll(margin, "\n");
    if (index === parts.length) return;
    const indent = /^ */.exec(text.slice(text.lastIndexOf("\n") + 1))?.[0] ?? "";
    text += literal(part).replaceAll("\n", `\n${indent}`);
  });
  return new Sql(text.replace(/^\n|\n *$/g, ""));
}

/** Only for words that the source gives, never for text from the trace or the address. */
export const words = (text: string) => new Sql(text);

/** A script that includes these modules of `heapsql.*`. One that starts with `before.` is the earlier trace's. */
export function script(modules: string[], statement: Sql): string {
  const names = modules.map((name) => name.replace(/[^.]*$/, "heapsql.$&"));
  return [...new Set(names)].map((name) => `INCLUDE PERFETTO MODULE ${name};\n`).join("") + statement.text;
}

const steps = (source: Sql) =>
  sql`(SELECT json_group_array(json_object('id', s.id, 'text', s.text)) FROM ${source} AS s)`;

/** The columns that `withSteps` reads. */
export const pathColumns = (objectId: Sql) => sql`
  ${steps(sql`heap_short_path_steps(${objectId})`)} AS short_path,
  ${steps(sql`heap_path_steps(${objectId})`)} AS path`;

export const stackSteps = (callsiteId: string) => steps(sql`heap_stack_steps(${words(callsiteId)}, NULL, FALSE)`);

export const stackColumn = (callsiteId: string, name = "stack") => sql`${stackSteps(callsiteId)} AS ${words(name)}`;

export function withSteps<Row extends object>(row: Row): Row {
  const read = ([key, value]: [string, unknown]): [string, unknown] => [
    key,
    /(path|stack)$/.test(key) && typeof value === "string" ? JSON.parse(value) : value,
  ];
  return Object.fromEntries(Object.entries(row).map(read)) as Row;
}
