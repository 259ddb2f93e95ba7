-- The leak suspects.
SELECT size, percent, count, class_name, instance_count, object_id, accumulation_class_name, accumulation_object_id,
  held_by, is_soft, is_runtime, summary, fingerprint, heap_path(object_id) AS path, heap_short_path(object_id) AS short_path,
  _all_rows, _all_size
FROM first_rows!(heap_graph_suspects(:dump), size, :limit);
