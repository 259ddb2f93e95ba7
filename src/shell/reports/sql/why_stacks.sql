SELECT count, size, report_percent(size, (SELECT size FROM report_dump)) AS percent,
  printf('%016x', hash) AS fingerprint, report_steps(id) AS stack,
  (SELECT count(*) FROM report_wanted WHERE size <> 0) AS _all_rows, (SELECT total(size) FROM report_wanted) AS _all_size
FROM (SELECT * FROM report_wanted WHERE size <> 0 ORDER BY size DESC, hash LIMIT ${limit});
