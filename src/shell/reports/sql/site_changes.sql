-- Each ${steps} of the later dump, with what it had before. For a LEFT JOIN, SQLite would copy the earlier dump.
CREATE OR REPLACE PERFETTO VIEW report_change AS
SELECT *, size - before_size AS growth
FROM (
  SELECT id, hash, size, count,
    ifnull((SELECT size FROM report_before_site WHERE hash = a.hash), 0) AS before_size,
    count - ifnull((SELECT count FROM report_before_site WHERE hash = a.hash), 0) AS count_growth,
    NOT EXISTS (SELECT 1 FROM report_before_site WHERE hash = a.hash) AS is_new
  FROM report_site AS a
);
