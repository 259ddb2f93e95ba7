SELECT class_name, member_count AS instance_count, size, round(100.0 * size / :whole, 2) AS percent, id AS object_id,
  path.is_soft, fingerprint, heap_path(id) AS path, heap_short_path(id) AS short_path
FROM wanted CROSS JOIN wanted_group CROSS JOIN heap_graph_retained_object ON id = largest_id
CROSS JOIN heap_graph_object_path(id) AS path;
