-- Activities and the like that are destroyed, but still held.
SELECT class_name, instance_count, size, object_id, held_by, is_soft, summary, fingerprint,
  heap_path(object_id) AS path, heap_short_path(object_id) AS short_path, _all_rows
FROM first_rows!(heap_graph_destroyed(:dump), size, :limit);
