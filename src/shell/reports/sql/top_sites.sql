-- The most memory, by ${steps}.
SELECT size, report_percent(size, (SELECT measured_size FROM report_dump)) AS percent, count,
  size / count AS average_size, printf('%016x', hash) AS fingerprint, report_steps(id) AS ${steps},
  (SELECT count(*) FROM report_node WHERE size <> 0) AS _all_rows, (SELECT measured_size FROM report_dump) AS _all_size
FROM (SELECT * FROM report_site WHERE size <> 0 ORDER BY size DESC, hash LIMIT ${limit});
