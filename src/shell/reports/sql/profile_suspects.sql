-- What the C and C++ runtimes keep for themselves: what they allocate as they are loaded, and their buffers.
CREATE OR REPLACE PERFETTO TABLE report_runtime_function AS
SELECT id, library GLOB 'ld-*.so*' AS is_loader,
  label REGEXP '^(_IO_w?file_doallocate|_dl_\w+|allocate_dtv|_nl_\w+|__new_exitfn)$' AS is_upkeep
FROM report_function WHERE library REGEXP '^(ld-.*|libc|libstdc\+\+|libc\+\+|libc\+\+abi|libgcc_s)\.so';

-- The leak suspects: the stacks that grew since the first dump, ranked by their growth and by how steadily it
-- came, and then the largest. The runtime's own come last.
SELECT size, report_percent(size, (SELECT size FROM report_dump)) AS percent, count,
  iif(${dumps_before}, size - first_size, NULL) AS growth, name AS function, library,
  CASE
    WHEN is_runtime THEN 'This is the runtime''s own, and seldom a leak.'
    WHEN NOT ${dumps_before} THEN NULL
    WHEN size <= first_size THEN 'It has not grown since the first dump.'
    ELSE printf('It grew from %s, in %,d of %s.', report_bytes(first_size), rise_count,
      report_counted(${dumps_before}, 'interval'))
  END AS summary,
  printf('%016x', hash) AS fingerprint, report_steps(id) AS stack,
  (SELECT count(*) FROM report_node WHERE size > 0) AS _all_rows,
  (SELECT total(size) FROM report_node WHERE size > 0) AS _all_size
FROM (
  SELECT *,
    -- So much of it is a leak all the same, such as of files that are never closed.
    size < 1 << 20 AND (function_id IN (SELECT id FROM report_runtime_function WHERE is_upkeep)
      OR function_id IN (SELECT id FROM report_runtime_function)
        AND root_function_id IN (SELECT id FROM report_runtime_function WHERE is_loader)) AS is_runtime
  FROM report_site WHERE size > 0
  ORDER BY is_runtime, max(1.0 * size - first_size, 0) * rise_count DESC, size DESC, hash LIMIT ${limit}
);
