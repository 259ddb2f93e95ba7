-- The most memory, by path or stack.
SELECT size, round(100.0 * size / :whole, 2) AS percent, count, size / count AS average_size, printf('%016x', hash) AS fingerprint,
  heap_path(object_id) AS path, heap_short_path(object_id) AS short_path,
  heap_stack(callsite_id, :skip, :keep_allocators) AS stack,
  (SELECT count(*) FROM site WHERE size <> 0) AS _all_rows, :size AS _all_size
FROM (SELECT * FROM site WHERE size <> 0 ORDER BY iif(:sort = 'count', count, size) DESC, hash LIMIT :limit);
