// Names and sentences from a trace.
import { createContext, type ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import { fieldOf, splitName, visible } from "./format";

/** Where an object leads. The offline page has nowhere. */
export const ObjectAddress = createContext<((id: number) => string) | null>(null);

export function ObjectLink({ id, children }: { id: number | null | undefined; children?: ComponentChildren }) {
  const addressOf = useContext(ObjectAddress);
  const content = children ?? id;
  return addressOf && id != null ? <a href={addressOf(id)}>{content}</a> : <>{content}</>;
}

/** On one line. A name loses its parameters and then its start, and a string in quotes its end. */
export function Name({ text }: { text: string }) {
  const shown = visible(text);
  if (shown.startsWith('"'))
    return (
      <span class="name" title={shown}>
        <span>{shown}</span>
      </span>
    );
  const field = fieldOf(shown);
  const [head, core, tail] = splitName(shown.slice(field.length));
  return (
    <span class="name" title={shown}>
      {field && <span class="field">{field}</span>}
      <span class="core">
        <bdi dir="ltr">
          {head && <span class="faint">{head}</span>}
          {core}
        </bdi>
      </span>
      {tail && <span class="faint">{tail}</span>}
    </span>
  );
}

/** On as many lines as it takes, which break between the parts of names. */
export const Folded = ({ text }: { text: string }) => (
  <>
    {visible(text)
      .split(/(?<=\w[.$]|::)/)
      .flatMap((part, index) => [index > 0 && <wbr key={index} />, part])}
  </>
);

/** The reports put commands between backticks, and call an object "object 12". */
export function Sentence({ text }: { text: string }) {
  return (
    <>
      {visible(text)
        .split(/(`[^`]+`|\b[Oo]bject \d+\b)/)
        .map((part, index) => {
          if (index % 2 === 0) return part;
          if (part.startsWith("`")) return <code key={index}>{part.slice(1, -1)}</code>;
          return (
            <ObjectLink key={index} id={Number(part.slice("object ".length))}>
              {part}
            </ObjectLink>
          );
        })}
    </>
  );
}

export interface Note {
  kind?: string;
  summary: string;
}

/** Whether it says that the numbers may be wrong, and so has to be read first. */
export const isWarning = (note: Note) => note.kind === "data_loss" || note.kind === "no_roots";

export function Notes({ notes }: { notes: Note[] }) {
  return (
    <>
      {notes.map((note) => (
        <p
          key={note.summary}
          class={isWarning(note) ? "note warning" : "note"}
          role={isWarning(note) ? "alert" : "note"}
        >
          <Sentence text={note.summary} />
        </p>
      ))}
    </>
  );
}
