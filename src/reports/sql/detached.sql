INCLUDE PERFETTO MODULE heapsql.javascript;

-- DOM nodes that are in no document, but still held.
SELECT class_name, instance_count, size, object_id, held_by, summary, fingerprint,
  heap_path(object_id) AS path, heap_short_path(object_id) AS short_path, _all_rows
FROM first_rows!(heap_graph_detached(:dump), size, :limit);
