// The SQL console, beside the table reference.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Column } from "../../components/columns";
import { counted, visible } from "../../components/format";
import { Table } from "../../components/Table";
import { ObjectLink } from "../../components/text";
import { downloadCsv, lastRun, lastStatement, loadEditor, run, type Run } from "../console";
import type { Editor } from "../editor";
import { Failure } from "../Panel";
import { useQuery } from "../queries";
import { change, useRoute } from "../route";
import type { Cell, Result } from "../server";
import { useStore } from "../store";
import { Reference, REFERENCE_SCRIPT, type ReferenceRow } from "./Reference";

const WIDEST_COLUMN = 70;
const MEASURED_ROWS = 300;
const OBJECT_COLUMN = /(^|_)(object|owner|owned|dominator|idom|value|key|loader|classloader)_id$/;
const OBJECT_TABLE = /\bFROM\s+heap_graph_(retained_)?object\s*(WHERE|ORDER|LIMIT|;|$)/i;

/** What was typed and not run, kept while other views are shown. */
let draft = "";

const textOf = (cell: Cell | undefined) =>
  cell == null ? "NULL" : typeof cell === "object" ? cell.literal : visible(String(cell));

function Rows({ script, result }: { script: string; result: Result }) {
  const { rows } = result;
  const sample = rows.slice(0, MEASURED_ROWS);
  const statement = lastStatement(script, result);
  const hasObjectIds = OBJECT_TABLE.test(statement) && statement.match(/\bFROM\b/gi)?.length === 1;
  const columns = result.columns.map((name, at): Column<Cell[]> => {
    const isObject = (OBJECT_COLUMN.test(name) && !statement.includes("before_")) || (name === "id" && hasObjectIds);
    const cell = (row: Cell[]) => {
      const value = row[at];
      if (isObject && typeof value === "number") return <ObjectLink id={value} />;
      return (
        <span class={value === null ? "cell faint" : "cell"} title={textOf(value)}>
          {textOf(value)}
        </span>
      );
    };
    return { key: name, label: visible(name), isText: sample.some((row) => typeof row[at] === "string"), cell };
  });
  const widths = result.columns.map((name, at) =>
    Math.min(
      Math.max(name.length, ...[...sample, ...rows.slice(-1)].map((row) => textOf(row[at]).length)),
      WIDEST_COLUMN,
    ),
  );
  return <Table label="Result" columns={columns} widths={widths} count={rows.length} rowAt={(at) => rows[at]} isTall />;
}

function outcomeOf({ controller, isCancelled, result, milliseconds = 0 }: Run): string {
  if (controller) return "Running…";
  if (isCancelled) return "Cancelled.";
  if (!result) return "";
  const rows = `${result.has_more ? "The first " : ""}${counted(result.rows.length, "row")}`;
  return `${result.columns.length ? rows : "Done"} in ${milliseconds.toFixed(0)} ms.${result.has_more ? " The CSV has all." : ""}`;
}

export function SqlView() {
  const asked = useRoute().parameters.q;
  const last = useStore(lastRun);
  const host = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<Editor>();
  const [failure, setFailure] = useState<string>();
  const reference = useQuery<ReferenceRow>(REFERENCE_SCRIPT);
  const runText = (text: string) => {
    if (!text.trim()) return;
    run(text);
    change({ q: text });
  };

  useEffect(() => {
    let opened: Editor | undefined;
    loadEditor().then(
      ({ openEditor }) => {
        if (host.current) setEditor((opened = openEditor(host.current, draft, () => runText(opened?.text() ?? ""))));
      },
      () => setFailure("The editor could not be fetched."),
    );
    return () => {
      draft = opened?.text() ?? draft;
      opened?.destroy();
    };
  }, []);
  useLayoutEffect(() => {
    if (asked && asked !== lastRun.value.script) run(asked);
    if (asked && asked !== editor?.text()) editor?.setText(asked);
  }, [asked, editor]);
  const schema = useMemo(() => {
    const tables: Record<string, string[]> = {};
    for (const row of reference.rows ?? []) (tables[row.table_name] ??= []).push(row.name);
    return tables;
  }, [reference.rows]);
  useLayoutEffect(() => editor?.setSchema(schema), [editor, schema]);

  return (
    <div class="columns console">
      <section class="card" aria-label="SQL" aria-busy={Boolean(last.controller) || (!editor && !failure)}>
        <div ref={host} class="editor" />
        <div class="controls">
          <button type="button" class="primary" title="Ctrl+Enter" onClick={() => runText(editor?.text() ?? "")}>
            Run
          </button>
          <button type="button" aria-disabled={!last.controller} onClick={() => last.controller?.abort()}>
            Cancel
          </button>
          <button type="button" disabled={!last.result?.columns.length} onClick={downloadCsv}>
            Download CSV
          </button>
          <output class="faint">
            {outcomeOf(last) || (last.error ? "" : "Ctrl+Enter runs, and Ctrl+Space completes.")}
          </output>
        </div>
        {(failure ?? last.error) && <Failure message={failure ?? last.error ?? ""} />}
        {last.script && last.result?.columns.length ? <Rows script={last.script} result={last.result} /> : null}
      </section>
      <Reference query={reference} onPick={(name) => editor?.insert(name)} />
    </div>
  );
}
