-- The paths or stacks that grew most.
WITH grown AS NOT MATERIALIZED (SELECT * FROM change WHERE growth > 0)
SELECT growth, count_growth, before_size, size, count, iif(is_new, 'new', NULL) AS status, printf('%016x', hash) AS fingerprint,
  heap_path(object_id) AS path, heap_short_path(object_id) AS short_path,
  heap_stack(callsite_id, :skip, :keep_allocators) AS stack, _all_rows, _all_size
FROM (SELECT * FROM grown ORDER BY growth DESC, hash LIMIT :limit)
CROSS JOIN (SELECT count(*) AS _all_rows, total(growth) AS _all_size FROM grown);
