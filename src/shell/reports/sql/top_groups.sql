-- The most memory, by ${by}.
SELECT name, library, size, report_percent(size, (SELECT measured_size FROM report_dump)) AS percent, count,
  size / count AS average_size, retained_size, _all_rows, _all_size
FROM (
  SELECT *, count(*) OVER () AS _all_rows, total(size) OVER () AS _all_size
  FROM report_by_${by} WHERE size <> 0 ORDER BY size DESC, name LIMIT ${limit}
);
