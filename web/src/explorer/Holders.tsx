// Every holder of some objects as a diagram, in which fields can be cleared to see what that would free.
import { Figure } from "../components/columns";
import { counted, formatCount } from "../components/format";
import { Name, ObjectLink } from "../components/text";
import { Failure, Panel } from "./Panel";
import { useQuery } from "./queries";
import { change, useRoute } from "./route";
import { script, sql, type Sql } from "./sql";

const USUAL_WIDTH = 6;

interface Holder {
  level: number;
  name: string;
  field_name: string | null;
  is_static: number;
  root_type: string | null;
  count: number;
  object_id: number;
  sibling_count: number;
  is_partial: number;
}

interface Effect {
  freed_member_count: number;
  kept_member_count: number;
  freed_size: number;
}

/** `group` is the two arguments that name objects and classes in heap_graph_holders. */
export function holdersScript(group: Sql, fieldIds: Sql | null = null, width = USUAL_WIDTH) {
  return script(
    ["holders"],
    sql`
      SELECT * FROM heap_graph_named_holders(${group}, ${fieldIds}, NULL, ${width})`,
  );
}

function Verdict({ group, fieldIds }: { group: Sql; fieldIds: Sql }) {
  const { rows, error, isBusy } = useQuery<Effect>(
    script(
      ["holders"],
      sql`
        SELECT freed_member_count, kept_member_count, all_freed_size + all_freed_native_size AS freed_size
        FROM heap_graph_without(${group}, ${fieldIds}, NULL)`,
    ),
  );
  const effect = rows?.[0];
  if (error) return <Failure message={error} />;
  if (isBusy || !effect)
    return (
      <p class="faint verdict" aria-busy="true">
        Searching the heap…
      </p>
    );
  const { freed_member_count: freed, kept_member_count: kept } = effect;
  const fate =
    freed + kept === 1
      ? freed
        ? "It would be freed"
        : "It would stay"
      : `${formatCount(freed)} of ${formatCount(freed + kept)} would be freed`;
  return (
    <p class="verdict" role="status">
      <strong>{fate}</strong>, and the heap would shrink by{" "}
      <Figure value={effect.freed_size} style="amount" unit="bytes" />.
    </p>
  );
}

function Branches({ holders, level, onClear }: { holders: Holder[]; level: number; onClear: (field: string) => void }) {
  const starts = holders.flatMap((holder, at) => (holder.level === level ? [{ holder, at }] : []));
  return starts.length === 0 ? null : (
    <ul>
      {starts.map(({ holder, at }, place) => (
        <li key={at}>
          <div class={holder.is_static || holder.root_type ? "holder end" : "holder"}>
            <ObjectLink id={holder.object_id}>
              <Name text={holder.name} />
            </ObjectLink>
            {holder.count > 1 && (
              <span class="faint" title={counted(holder.count, "owner")}>
                ×{formatCount(holder.count)}
              </span>
            )}
            {holder.field_name && (
              <button
                type="button"
                class="quiet"
                aria-label={`What if ${holder.field_name} were cleared?`}
                title="What if this field were cleared, in all objects?"
                onClick={() => onClear(holder.field_name ?? "")}
              >
                clear
              </button>
            )}
          </div>
          <Branches holders={holders.slice(at + 1, starts[place + 1]?.at)} level={level + 1} onClear={onClear} />
        </li>
      ))}
    </ul>
  );
}

export function Holders({ group, subject }: { group: Sql; subject: string }) {
  const { parameters } = useRoute();
  const cleared = parameters.clear?.split("\n") ?? [];
  const width = Number(parameters.width) || USUAL_WIDTH;
  const setCleared = (fields: string[]) => change({ clear: fields.join("\n") });
  const fieldIds =
    cleared.length === 0
      ? null
      : sql`
        (SELECT group_concat(field_id) FROM json_each(${JSON.stringify(cleared)}), heap_graph_named_fields(value))`;
  const query = useQuery<Holder>(holdersScript(group, fieldIds, width));
  const whatIf = fieldIds && (
    <div class="what-if">
      <div class="controls">
        Without
        {cleared.map((field) => (
          <button
            key={field}
            type="button"
            aria-label={`Restore ${field}`}
            onClick={() => setCleared(cleared.filter((each) => each !== field))}
          >
            <Name text={field} /> ×
          </button>
        ))}
      </div>
      <Verdict group={group} fieldIds={fieldIds} />
    </div>
  );
  const isCut = query.rows?.some(
    (row) => row.is_partial || (width > 0 && row.sibling_count > width) || row.name.endsWith(" …"),
  );
  return (
    <Panel
      title="Holders"
      query={query}
      preface={whatIf}
      empty={whatIf ? "Nothing else holds it." : "No root reaches it, so nothing holds it."}
    >
      {(holders) => (
        <>
          <div class="holders">
            <div class="holder subject">
              <Name text={subject} />
            </div>
            <Branches holders={holders} level={0} onClear={(field) => setCleared([...cleared, field])} />
          </div>
          <p class="hint">
            Each is held by those below it, down to a root, or a field that is static or global.{" "}
            {isCut && (
              <>
                Not all are shown.{" "}
                <button type="button" class="quiet" onClick={() => change({ width: width > 100 ? -1 : width * 5 })}>
                  Look for more
                </button>
              </>
            )}
          </p>
        </>
      )}
    </Panel>
  );
}
