-- At most 12 evenly spaced dumps, from the heap's first to the chosen one.
CREATE OR REPLACE PERFETTO TABLE report_moment AS
SELECT t.* FROM report_dump AS d JOIN report_dumps AS t USING (heap_id)
WHERE t.dump = 1 OR t.dump <= d.dump AND (t.dump - 1) * 11 / (d.dump - 1) > (t.dump - 2) * 11 / (d.dump - 1)
ORDER BY t.dump;

SELECT last.size - first.size AS growth,
  printf('Over %s and %g s it went from %s to %s: ', report_counted(last.dump, 'dump'), last.seconds,
    report_bytes(first.size), report_bytes(last.size))
  || (SELECT group_concat(report_bar(size, (SELECT max(size) FROM report_moment)), '') FROM report_moment) AS trend
FROM report_dump AS last, report_moment AS first WHERE first.dump = 1 AND last.dump > 1;
