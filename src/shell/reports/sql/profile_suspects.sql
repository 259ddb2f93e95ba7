-- The leak suspects: the stacks that grew since the first dump, ranked by their growth and by how steadily it
-- came, and then the largest.
SELECT size, report_percent(size, (SELECT size FROM report_dump)) AS percent, count,
  iif(${dump} > 1, size - first_size, NULL) AS growth, name AS function, library,
  CASE
    WHEN ${dump} = 1 THEN NULL
    WHEN size <= first_size THEN 'It has not grown since the first dump.'
    ELSE printf('It grew from %s, in %,d of %s.', report_bytes(first_size), rise_count,
      report_counted(${dump} - 1, 'interval'))
  END AS summary,
  printf('%016x', hash) AS fingerprint, report_steps(id) AS stack
FROM (
  SELECT * FROM report_site WHERE size > 0
  ORDER BY max(1.0 * size - first_size, 0) * rise_count DESC, size DESC, hash LIMIT ${limit}
);
