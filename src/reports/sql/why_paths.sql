-- Their instances, grouped by root path. Those that only soft references hold come last.
SELECT class_name, instance_count, size, round(100.0 * size / :whole, 2) AS percent, example_object_id AS object_id,
  is_soft, fingerprint, heap_path(example_object_id) AS path, heap_short_path(example_object_id) AS short_path,
  all_path_count AS _all_rows,
  -- Rows do not add up if the instances of one hold those of another.
  iif(all_size = all_path_size, all_size, NULL) AS _all_size
FROM wanted_path;
