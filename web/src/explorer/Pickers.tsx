// Chooses the process, the heap, the dump, and the dump to compare with.
import { formatAmount, visible } from "../components/format";
import { addressOf, change, go, useRoute } from "./route";
import { firstChoice, type Dump, type Scope } from "./scope";

function Picker({
  label,
  value,
  options,
  onPick,
}: {
  label: string;
  value: number | string;
  options: [number | string, string][];
  onPick: (value: string) => void;
}) {
  return options.length < 2 ? null : (
    <select aria-label={label} title={label} value={value} onChange={(event) => onPick(event.currentTarget.value)}>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {visible(text)}
        </option>
      ))}
    </select>
  );
}

const distinct = (options: [number, string][]) => [...new Map(options)];
const momentOf = (dump: Dump) => `${dump.moment} · ${formatAmount(dump.size, dump.unit)}`;

export function Pickers({ scope, earlierName }: { scope: Scope; earlierName: string }) {
  const { dump, before, dumps, earlierDumps, hasEarlierTrace } = scope;
  const { view } = useRoute();
  const isLike = (other: Dump) => other.kind === dump.kind && other.heap === dump.heap && other.unit === dump.unit;
  const rivals = earlierDumps.filter((other) => isLike(other) && (hasEarlierTrace || other.id !== dump.id));
  const hasOneHeap = rivals.every((other) => other.heap_id === (hasEarlierTrace ? rivals[0] : dump)?.heap_id);
  const rivalName = (rival: Dump) =>
    [earlierName, !hasOneHeap && rival.process, (rivals.length > 1 || !earlierName) && momentOf(rival)]
      .filter(Boolean)
      .join(", ");
  const pickAmong = (among: Dump[]) => {
    const next = firstChoice(among);
    const staysInView = ["flame", "sql", "search"].includes(view) || (next?.kind === dump.kind && view !== "object");
    go(addressOf(staysInView ? view : "overview", { dump: next?.id, before: undefined }));
  };
  const processOf = (each: Dump) => each.upid ?? -1;
  return (
    <div class="controls pickers">
      <Picker
        label="Process"
        value={processOf(dump)}
        options={distinct(dumps.map((each) => [processOf(each), each.process ?? "no process"]))}
        onPick={(upid) => pickAmong(dumps.filter((each) => processOf(each) === Number(upid)))}
      />
      <Picker
        label="Heap"
        value={dump.heap_id}
        options={distinct(dumps.filter((each) => each.upid === dump.upid).map((each) => [each.heap_id, each.heap]))}
        onPick={(id) => pickAmong(dumps.filter((each) => each.heap_id === Number(id)))}
      />
      <Picker
        label="Dump"
        value={dump.id}
        onPick={(id) => change({ dump: id })}
        options={dumps.filter((each) => each.heap_id === dump.heap_id).map((each) => [each.id, momentOf(each)])}
      />
      <Picker
        label="Compare with"
        value={before?.id ?? "none"}
        onPick={(id) => change({ before: id })}
        options={[
          ["none", "no comparison"],
          ...rivals.map((each): [number, string] => [each.id, `since ${rivalName(each)}`]),
        ]}
      />
    </div>
  );
}
