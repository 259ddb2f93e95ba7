-- The most copies first, and garbage last.
SELECT text, instance_count, object_id, held_by, is_soft,
  '"' || text || '"' || iif(fingerprint IS NULL, ' is garbage.', ifnull(' is held through ' || held_by || '.', '')) AS summary,
  fingerprint, heap_path(object_id) AS path, heap_short_path(object_id) AS short_path,
  (SELECT count(*) FROM wanted_string) AS _all_rows
FROM (SELECT * FROM wanted_string ORDER BY fingerprint IS NULL, instance_count DESC, object_id LIMIT :limit);
