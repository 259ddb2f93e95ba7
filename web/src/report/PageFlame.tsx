import { useMemo, useState } from "preact/hooks";
import { FlameGraph } from "../components/FlameGraph";
import type { FlameNode } from "../components/flameLayout";

/** What heap_flame does with a search, for the nodes that the page has. Bytes below two matches count once. */
function withMatches(nodes: FlameNode[], search: string): FlameNode[] {
  const sought = search.toLowerCase();
  const marked = nodes.map((node) => ({
    ...node,
    is_match: Number(node.parent_hash !== null && node.name.toLowerCase().includes(sought)),
    matched_size: 0,
    before_matched_size: node.before_size === undefined ? undefined : 0,
  }));
  const byHash = new Map(marked.map((node) => [node.hash, node]));
  for (const node of [...marked].reverse()) {
    if (node.is_match) Object.assign(node, { matched_size: node.size, before_matched_size: node.before_size });
    const parent = byHash.get(node.parent_hash ?? "");
    if (!parent) continue;
    parent.matched_size += node.matched_size;
    if (parent.before_matched_size !== undefined) parent.before_matched_size += node.before_matched_size ?? 0;
  }
  return marked;
}

export function PageFlame({ nodes, unit }: { nodes: FlameNode[]; unit: string }) {
  const [focus, setFocus] = useState<string>();
  const [search, setSearch] = useState("");
  const shown = useMemo(() => (search ? withMatches(nodes, search) : nodes), [nodes, search]);
  return (
    <>
      <FlameGraph nodes={shown} unit={unit} focus={focus} onFocus={setFocus} search={search} onSearch={setSearch} />
      {nodes.some((node) => node.pruned_count) && (
        <p class="hint">
          The smallest frames are counted, but this page cannot show or find them. <code>heapsql ui</code> can.
        </p>
      )}
    </>
  );
}
