// Suspects and the like: a line of figures, a sentence, and a path or stacks.
import { useState } from "preact/hooks";
import { Figure } from "./columns";
import { counted, formatPercent, signed } from "./format";
import { Folded, ObjectLink, Sentence } from "./text";

const FIRST_FRAMES = 8;
const STACKS = { stack: "", allocation_stack: "Allocated in", free_stack: "Freed in", found_stack: "Found in" };

export interface Step {
  id: number | null;
  text: string;
}

/** The columns of a report's lists. A list has only some of them. */
export interface Finding extends Partial<Record<"path" | "short_path" | keyof typeof STACKS, Step[] | null>> {
  size?: number | null;
  growth?: number | null;
  percent?: number | null;
  count?: number | null;
  count_growth?: number | null;
  instance_count?: number | null;
  occurrences?: number | null;
  sample_count?: number | null;
  object_id?: number | null;
  kind?: string | null;
  status?: string | null;
  summary?: string | null;
  fingerprint?: string | null;
}

/** `brief` is shown until all steps are asked for. */
function Steps({ steps, brief, isPath }: { steps: Step[]; brief: Step[]; isPath: boolean }) {
  const [isWhole, setWhole] = useState(false);
  const differs = steps.length !== brief.length || steps.some((step, index) => step.text !== brief[index]?.text);
  return (
    <>
      <ol class={isPath ? "steps path" : "steps stack"}>
        {(isWhole ? steps : brief).map((step, index) => (
          <li key={index}>
            <ObjectLink id={isPath ? step.id : null}>
              <Folded text={step.text} />
            </ObjectLink>
          </li>
        ))}
      </ol>
      {differs && (
        <button type="button" class="quiet" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? "Fewer steps" : `Every step (${steps.length})`}
        </button>
      )}
    </>
  );
}

export function Path({ path, short_path: brief }: Pick<Finding, "path" | "short_path">) {
  return path?.length ? <Steps steps={path} brief={brief?.length ? brief : path} isPath /> : null;
}

function Headline({ finding, unit, item }: { finding: Finding; unit: string; item: string }) {
  const { size, growth, percent, count, count_growth: countGrowth, instance_count: instances, occurrences } = finding;
  const facts = [
    percent != null && formatPercent(percent),
    count != null && counted(count, item),
    countGrowth != null && signed(countGrowth, counted(countGrowth, item)),
    instances != null && counted(instances, "instance"),
    occurrences != null && counted(occurrences, "time"),
    finding.status,
  ].filter(Boolean);
  return (
    <div class="headline">
      <strong>
        {finding.kind?.replaceAll("_", " ")}
        {finding.sample_count != null && counted(finding.sample_count, "sample")}
        <Figure value={growth ?? size} style={growth == null ? "amount" : "amount_change"} unit={unit} />
      </strong>
      <span>{facts.join(" · ")}</span>
      {finding.object_id != null && (
        <span>
          such as <ObjectLink id={finding.object_id} />
        </span>
      )}
      {finding.fingerprint && (
        <span class="fingerprint">
          fingerprint <code>{finding.fingerprint}</code>
        </span>
      )}
    </div>
  );
}

export function Findings({ findings, unit, isGraph }: { findings: Finding[]; unit: string; isGraph: boolean }) {
  return (
    <>
      <ol class="findings">
        {findings.map((finding, index) => (
          <li key={index}>
            <Headline finding={finding} unit={unit} item={isGraph ? "object" : "allocation"} />
            {finding.summary && (
              <p>
                <Sentence text={finding.summary} />
              </p>
            )}
            <Path path={finding.path} short_path={finding.short_path} />
            {Object.entries(STACKS).map(([key, label]) => {
              const stack = finding[key as keyof typeof STACKS];
              return stack?.length ? (
                <div key={key}>
                  {label && <p class="faint">{label}</p>}
                  <Steps steps={stack} brief={stack.slice(0, FIRST_FRAMES)} isPath={false} />
                </div>
              ) : null;
            })}
          </li>
        ))}
      </ol>
      {findings.some((finding) => finding.fingerprint) && (
        <p class="hint">
          A fingerprint names a {isGraph ? "path" : "stack"} across runs. Give it to <code>heapsql why</code>, or list
          it for <code>heapsql check --suppressions</code>.
        </p>
      )}
    </>
  );
}
