// The SQL editor. It is a bundle of its own, which only the console loads.
import { acceptCompletion, autocompletion, closeBrackets, type CompletionSource } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { sql, SQLite } from "@codemirror/lang-sql";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export interface Editor {
  text(): string;
  setText(text: string): void;
  insert(text: string): void;
  /** The columns of each table. */
  setSchema(schema: Record<string, string[]>): void;
  destroy(): void;
}

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName], color: "var(--accent)" },
  { tag: [tags.string, tags.number, tags.bool, tags.null], color: "var(--literal)" },
  { tag: tags.comment, color: "var(--faint)" },
]);

const theme = EditorView.theme({
  "&": { maxHeight: "40vh", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
  ".cm-content": { minHeight: "130px", caretColor: "var(--ink)" },
  ".cm-gutters": { border: "none", background: "none", color: "var(--faint)" },
  ".cm-tooltip": { border: "1px solid var(--line)", borderRadius: "6px", background: "var(--card)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent-wash)", color: "var(--ink)" },
});

/** In a shadow root its styles are constructed sheets, which the page's policy allows. */
export function openEditor(host: HTMLElement, text: string, onRun: () => void): Editor {
  let schema: Record<string, string[]> = {};
  const names: CompletionSource = (context) => {
    const word = context.matchBefore(/\w+/);
    if (!word && !context.explicit) return null;
    const named = new Set(context.state.doc.toString().match(/\w+/g));
    const columns = new Set(Object.entries(schema).flatMap(([table, all]) => (named.has(table) ? all : [])));
    return {
      from: word?.from ?? context.pos,
      validFor: /^\w*$/,
      options: [
        ...[...columns].map((label) => ({ label, detail: "column", boost: 2 })),
        ...Object.keys(schema).map((label) => ({ label, detail: "table", boost: 1 })),
      ],
    };
  };
  const run = () => {
    onRun();
    return true;
  };
  const root = host.attachShadow({ mode: "open" });
  const view = new EditorView({
    doc: text,
    root,
    parent: root,
    extensions: [
      keymap.of([{ key: "Mod-Enter", run }, { key: "Tab", run: acceptCompletion }, ...defaultKeymap, ...historyKeymap]),
      sql({ dialect: SQLite, upperCaseKeywords: true }),
      SQLite.language.data.of({ autocomplete: names }),
      autocompletion({ icons: false }),
      [history(), closeBrackets(), bracketMatching(), lineNumbers(), syntaxHighlighting(colours), theme],
      placeholder("SELECT * FROM heapsql_table"),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "SQL" }),
    ],
  });
  return {
    text: () => view.state.doc.toString(),
    setText: (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } }),
    insert(inserted) {
      view.dispatch(view.state.replaceSelection(inserted));
      view.focus();
    },
    setSchema: (given) => void (schema = given),
    destroy: () => view.destroy(),
  };
}
