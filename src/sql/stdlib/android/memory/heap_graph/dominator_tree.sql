INCLUDE PERFETTO MODULE android.memory.heap_graph.raw_dominator_tree;

-- What each reachable object alone keeps alive.
CREATE PERFETTO VIEW heap_graph_dominator_tree AS
SELECT
  id,
  dominator_id AS idom_id,
  retained_count AS dominated_obj_count,
  retained_size AS dominated_size_bytes,
  retained_native_size AS dominated_native_size_bytes,
  depth
FROM __heapsql_retained_object
WHERE depth IS NOT NULL;
