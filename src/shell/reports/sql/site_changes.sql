-- Each ${steps} of the later dump, with what it had before.
CREATE OR REPLACE PERFETTO VIEW report_change AS
SELECT a.id, a.hash, a.size, a.count, ifnull(b.size, 0) AS before_size, a.size - ifnull(b.size, 0) AS growth,
  a.count - ifnull(b.count, 0) AS count_growth, b.id IS NULL AS is_new
FROM report_site AS a LEFT JOIN report_before_site AS b USING (hash);
