INCLUDE PERFETTO MODULE android.memory.heap_graph.excluded_refs;

-- The immediate dominator of each reachable object.
CREATE PERFETTO VIEW _raw_heap_graph_dominator_tree AS
SELECT id, dominator_id AS idom_id
FROM __heapsql_retained_object
WHERE depth IS NOT NULL;
