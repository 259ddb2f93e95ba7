-- What has grown since the first dump, by who holds it.
SELECT growth, count_growth, before_size, size, count, status, object_id, held_by, rise_count, summary, fingerprint,
  heap_path(object_id) AS path, heap_short_path(object_id) AS short_path, _all_rows, _all_size
FROM first_rows!(heap_graph_growth(:dump), growth, :limit);
