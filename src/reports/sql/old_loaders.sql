-- The class loaders that a redeploy left behind.
SELECT size, percent, count, class_name, loader_count, loader_id, evidence, held_by, object_id, summary, fingerprint,
  heap_path(object_id) AS path, heap_short_path(object_id) AS short_path, _all_rows, _all_size
FROM first_rows!(heap_graph_old_loaders(:dump), size, :limit);
