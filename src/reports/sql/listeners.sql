INCLUDE PERFETTO MODULE heapsql.javascript;

-- Events with many listeners.
SELECT class_name, instance_count, size, object_id, held_by, summary, fingerprint,
  heap_path(object_id) AS path, heap_short_path(object_id) AS short_path, _all_rows
FROM first_rows!(heap_graph_listeners(:dump), size, :limit);
