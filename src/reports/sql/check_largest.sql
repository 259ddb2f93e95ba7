-- The largest paths or stacks, unless they are suppressed.
WITH kept AS MATERIALIZED (
  SELECT * FROM _heap_held_sites(iif(:checked > :max_size, :dump, NULL), :skip, :keep_allocators)
  WHERE hash NOT IN (SELECT hash FROM suppressed WHERE hash NOT NULL)
)
SELECT size, count, printf('%016x', hash) AS fingerprint,
  heap_path(object_id) AS path, heap_short_path(object_id) AS short_path,
  heap_stack(callsite_id, :skip, :keep_allocators) AS stack, _all_rows, :checked AS _all_size
FROM (
  SELECT *, (SELECT count(*) FROM kept) AS _all_rows FROM kept ORDER BY size DESC, hash LIMIT :limit
)
WHERE size > :checked / 1000;
