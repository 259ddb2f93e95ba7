-- Their instances, grouped by root path. Those that only soft references hold come last.
SELECT class_name, instance_count, size, round(100.0 * size / :whole, 2) AS percent, object_id,
  is_soft, fingerprint, heap_path(object_id) AS path, (SELECT count(*) FROM wanted_path) AS _all_rows,
  -- Rows do not add up if the instances of one hold those of another.
  (SELECT size FROM wanted_set WHERE size = (SELECT total(size) FROM wanted_path)) AS _all_size
FROM (SELECT * FROM wanted_path ORDER BY is_soft, size DESC, object_id LIMIT :limit);
