-- What grew most, by who holds it, unless that is suppressed.
SELECT growth, count_growth, before_size, size, count, status, object_id, held_by, summary, fingerprint,
  heap_path(object_id) AS path, heap_short_path(object_id) AS short_path, _all_rows, _all_size
FROM first_rows!((
  SELECT * FROM heap_graph_findings(:before, :dump)
  WHERE (SELECT fingerprint FROM heap_graph_object_path(member_id)) NOT IN (SELECT printf('%016x', hash) FROM suppressed)
), growth, :limit);
