-- Activities and the like that are destroyed, but still held.
SELECT class_name, instance_count, size, object_id, held_by, is_soft, summary, fingerprint,
  heap_path(object_id) AS path, _all_rows
FROM first_rows!(heap_graph_destroyed(:dump), size, :limit);
