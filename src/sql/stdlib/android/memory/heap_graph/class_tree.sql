INCLUDE PERFETTO MODULE android.memory.heap_graph.excluded_refs;

-- The holder of each reachable object on its shortest path from a root.
CREATE PERFETTO VIEW _heap_graph_object_min_depth_tree AS
SELECT id, holder_id AS parent_id FROM __heapsql_path_tree_object WHERE path_hash IS NOT NULL;

-- The node of the class tree that each reachable object falls into.
CREATE PERFETTO VIEW _heap_graph_path_hashes AS
SELECT id, path_hash, parent_path_hash FROM __heapsql_path_tree_object WHERE path_hash IS NOT NULL;

-- Shortest paths, merged by class.
CREATE PERFETTO VIEW _heap_graph_class_tree AS
SELECT
  graph_sample_ts, upid, id, parent_id, name, root_type, heap_type, self_count, self_size,
  path_hash AS path_hash_stable
FROM __heapsql_path_class_tree;
