-- If it is over, the ${steps}s that grew most.
SELECT growth, count_growth, size, iif(is_new, 'new', NULL) AS status, printf('%016x', hash) AS fingerprint,
  report_steps(id) AS ${steps}, _all_rows, _all_size
FROM (
  SELECT change.*, count(*) OVER () AS _all_rows, total(growth) OVER () AS _all_size
  FROM (SELECT 1 FROM report_growth WHERE growth > budget) CROSS JOIN report_change AS change
  WHERE growth > 0 AND id NOT IN (SELECT id FROM report_suppressed) ORDER BY growth DESC, hash LIMIT ${limit}
);
