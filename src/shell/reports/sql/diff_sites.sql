SELECT growth, count_growth, before_size, size, count, is_new, iif(is_new, 'new', NULL) AS status,
  printf('%016x', hash) AS fingerprint, report_steps(id) AS ${steps}
FROM (SELECT * FROM report_change WHERE growth > 0 ORDER BY growth DESC, hash LIMIT ${limit});
