-- At most 12 evenly spaced dumps, from the heap's first to the chosen one.
CREATE OR REPLACE PERFETTO TABLE report_moment AS
SELECT t.* FROM report_dump AS d JOIN report_dumps AS t USING (heap_id)
WHERE t.id = d.id OR t.dump <= d.dumps_before
  AND (t.dump = 1 OR (t.dump - 1) * 11 / d.dumps_before > (t.dump - 2) * 11 / d.dumps_before)
ORDER BY t.ts;

SELECT last.size - first.size AS growth,
  printf('Over %s and %g s it went from %s to %s: ', report_counted(last.dumps_before + 1, 'dump'), last.seconds,
    report_bytes(first.size), report_bytes(last.size))
  || (SELECT group_concat(report_bar(size, (SELECT max(size) FROM report_moment)), '') FROM report_moment) AS trend
FROM report_dump AS last, report_moment AS first WHERE first.dump = 1 AND last.dumps_before > 0;
