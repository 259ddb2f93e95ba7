SELECT class_name, 1 AS instance_count, retained_size + retained_native_size AS size,
  round(100.0 * (retained_size + retained_native_size) / :whole, 2) AS percent,
  id AS object_id, path.is_soft, fingerprint, heap_path(id) AS path, heap_short_path(id) AS short_path
FROM heap_graph_retained_object, heap_graph_object_path(id) AS path WHERE id = (SELECT largest_id FROM wanted);
