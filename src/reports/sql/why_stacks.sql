SELECT count, size, round(100.0 * size / :whole, 2) AS percent, printf('%016x', hash) AS fingerprint,
  heap_stack(callsite_id, :skip, :keep_allocators) AS stack, _all_rows, _all_size
FROM first_rows!((SELECT * FROM wanted_site ORDER BY size DESC, hash), size, :limit);
