-- The stacks that grew most, unless they are suppressed.
WITH grown AS MATERIALIZED (
  SELECT * FROM _heap_stack_changes(:before, :dump, :skip, :keep_allocators)
  WHERE growth > 0 AND hash NOT IN (SELECT hash FROM suppressed WHERE hash NOT NULL)
)
SELECT growth, count_growth, before_size, size, count, iif(is_new, 'new', NULL) AS status, printf('%016x', hash) AS fingerprint,
  heap_stack(callsite_id, :skip, :keep_allocators) AS stack, _all_rows, _all_size
FROM (SELECT * FROM grown ORDER BY growth DESC, hash LIMIT :limit)
CROSS JOIN (SELECT count(*) AS _all_rows, total(growth) AS _all_size FROM grown);
