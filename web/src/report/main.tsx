// The offline page: draws the sections that src/render/report/page.c has put in it.
import { render } from "preact";
import { Chart, type Point } from "../components/Chart";
import { Findings } from "../components/Findings";
import type { FlameNode } from "../components/flameLayout";
import { visible } from "../components/format";
import { isWarning, Notes, Sentence, type Note } from "../components/text";
import { PageFlame } from "./PageFlame";
import { PageTable } from "./PageTable";
import { rowsOf, type Report, type Section } from "./sections";

const sentencesOf = (section: Section) =>
  (section.rows[1] ?? [])
    .filter((value, at) => section.columns.some(({ key }) => key === section.rows[0]?.[at]))
    .filter((value) => typeof value === "string");

function notesOf(section: Section): Note[] {
  return rowsOf<Record<string, string | undefined>>(section).map((row) => ({
    kind: row.kind,
    summary: section.columns.map(({ key }) => row[key] ?? "").join(" "),
  }));
}

function Content({ section }: { section: Section }) {
  const { unit } = section;
  switch (section.layout) {
    case "list":
      return <Findings findings={rowsOf(section)} unit={unit} isGraph={section.heap_kind === "graph"} />;
    case "notes":
      return <Notes notes={notesOf(section).filter((note) => !isWarning(note))} />;
    case "chart":
      return <Chart points={rowsOf<Point>(section)} unit={unit} />;
    case "flame":
      return <PageFlame nodes={rowsOf<FlameNode>(section)} unit={unit} />;
    default:
      return <PageTable section={section} />;
  }
}

function Part({ section }: { section: Section }) {
  if (section.layout === "heap" || section.layout === "facts") {
    return sentencesOf(section).map((text, at) =>
      section.layout === "heap" && !at ? (
        <h2 key={at} class="heap">
          {visible(text)}
        </h2>
      ) : (
        <p key={at}>
          <Sentence text={text} />
        </p>
      ),
    );
  }
  if (section.layout === "notes" && notesOf(section).every(isWarning)) return null;
  return (
    <section class="card" aria-label={section.heading}>
      {section.heading && <h3>{visible(section.heading)}</h3>}
      <Content section={section} />
      {section.rest && <p class="hint">{section.rest}</p>}
    </section>
  );
}

function Page({ report }: { report: Report }) {
  const notes = report.sections.filter((section) => section.layout === "notes").flatMap(notesOf);
  return (
    <main class="document">
      <h1>
        heapsql {report.command}: {visible(report.trace)}
      </h1>
      <Notes notes={notes.filter(isWarning)} />
      {report.sections.map((section, index) => (
        <Part key={index} section={section} />
      ))}
    </main>
  );
}

const report = JSON.parse(document.getElementById("report")?.textContent ?? "") as Report;
render(<Page report={report} />, document.body.appendChild(document.createElement("div")));
