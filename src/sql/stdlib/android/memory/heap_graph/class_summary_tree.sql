INCLUDE PERFETTO MODULE android.memory.heap_graph.class_tree;

-- Shortest paths, merged by class, with the totals of each subtree.
CREATE PERFETTO VIEW android_heap_graph_class_summary_tree AS
SELECT
  graph_sample_ts, upid, id, parent_id, name, root_type, self_count, self_size, cumulative_count,
  cumulative_size
FROM __heapsql_path_class_tree;
