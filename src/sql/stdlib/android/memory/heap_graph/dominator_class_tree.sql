INCLUDE PERFETTO MODULE android.memory.heap_graph.raw_dominator_tree;

-- The node of the class tree that each reachable object falls into.
CREATE PERFETTO VIEW _heap_graph_dominator_path_hashes AS
SELECT id, path_hash, parent_path_hash FROM __heapsql_dominator_tree_object WHERE path_hash IS NOT NULL;

-- The dominator tree, merged by class.
CREATE PERFETTO VIEW _heap_graph_dominator_class_tree AS
SELECT
  graph_sample_ts, upid, id, parent_id, name, root_type, heap_type, self_count, self_size,
  path_hash AS path_hash_stable
FROM __heapsql_dominator_class_tree;
