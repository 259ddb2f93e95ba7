SELECT growth, count_growth, before_size, size, count, iif(is_new, 'new', NULL) AS status,
  printf('%016x', hash) AS fingerprint, report_steps(id) AS ${steps}, _all_rows, _all_size
FROM (
  SELECT *, count(*) OVER () AS _all_rows, total(growth) OVER () AS _all_size
  FROM report_change WHERE growth > 0 ORDER BY growth DESC, hash LIMIT ${limit}
);
