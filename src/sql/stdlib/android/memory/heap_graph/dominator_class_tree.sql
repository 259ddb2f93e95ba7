INCLUDE PERFETTO MODULE android.memory.heap_graph.raw_dominator_tree;

-- The dominator tree, merged by class.
CREATE PERFETTO VIEW _heap_graph_dominator_class_tree AS
SELECT
  graph_sample_ts, upid, id, parent_id, name, root_type, heap_type, self_count, self_size,
  path_hash AS path_hash_stable
FROM __heapsql_dominator_class_tree;
