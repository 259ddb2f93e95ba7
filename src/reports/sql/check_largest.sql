-- The largest paths or stacks, unless they are suppressed.
SELECT size, count, printf('%016x', hash) AS fingerprint,
  heap_path(object_id) AS path, heap_stack(callsite_id, :skip, :keep_allocators) AS stack, _all_rows, :checked AS _all_size
FROM (
  SELECT *, count(*) OVER () AS _all_rows FROM heap_sites(iif(:checked > :max_size, :dump, NULL), 'unreleased', :skip, :keep_allocators)
  WHERE size <> 0 AND hash NOT IN (SELECT hash FROM suppressed WHERE hash NOT NULL) ORDER BY size DESC, hash LIMIT :limit
)
WHERE size > :checked / 1000;
