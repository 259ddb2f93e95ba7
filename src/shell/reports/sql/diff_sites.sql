-- Only a ${steps} that is as large as the growth of the last one shown can be shown, which spares most look-ups.
WITH least(size) AS (
  SELECT growth FROM (SELECT id FROM report_site ORDER BY size DESC LIMIT 1000) CROSS JOIN report_change USING (id)
  WHERE ${limit} > 0 AND '${steps}' = 'path' ORDER BY growth DESC LIMIT 1 OFFSET ${limit} - 1
)
SELECT growth, count_growth, before_size, size, count, iif(is_new, 'new', NULL) AS status,
  printf('%016x', hash) AS fingerprint, report_steps(id) AS ${steps}
FROM (
  SELECT * FROM report_change WHERE growth > 0 AND size >= ifnull((SELECT size FROM least), size)
  ORDER BY growth DESC, hash LIMIT ${limit}
);
