-- The largest objects. One may be inside another, so the rows do not add up.
SELECT _report_java(ifnull(class_name, '?')) AS name, class_name, object.id, dominator_id,
  own.self_size + own.native_size AS size, retained_size + retained_native_size AS retained_size,
  round(100.0 * (retained_size + retained_native_size) / :whole, 2) AS percent, retained_count AS count, d.count AS _all_rows
FROM heap_dump AS d
CROSS JOIN heap_graph_largest_objects(d.upid, d.ts,
  CASE :object_sort WHEN 'size' THEN 'self_size' WHEN 'count' THEN 'retained_count' ELSE 'retained_size' END, :limit)
CROSS JOIN heap_graph_retained_object AS object ON object.id = object_id
CROSS JOIN heap_graph_object AS own ON own.id = object_id
WHERE d.id = :dump;
