-- The root paths that did not exist before.
SELECT size, printf('%016x', hash) AS fingerprint, heap_path(object_id) AS path, heap_short_path(object_id) AS short_path,
  _all_rows, _all_size
FROM first_rows!(heap_new_paths(:before, :dump), size, :limit);
