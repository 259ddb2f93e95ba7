-- Numbers as people read them.
CREATE PERFETTO FUNCTION _report_bytes(n ANY) RETURNS STRING AS
SELECT iif(power = 0, printf('%d B', $n), printf('%.1f %siB', $n / pow(1024, power), substr('KMGTPE', power, 1)))
FROM (SELECT CAST(log2(max(abs($n * 1.0), 1)) / 10 AS INT) AS power);

CREATE PERFETTO FUNCTION _report_counted(n ANY, noun STRING) RETURNS STRING AS
SELECT printf('%,d %s%s', $n, $noun, iif($n = 1, '', 's'));

CREATE PERFETTO FUNCTION _report_amount(n ANY, unit STRING) RETURNS STRING AS
SELECT CASE $unit
  WHEN 'bytes' THEN _report_bytes($n)
  WHEN 'nanoseconds' THEN printf('%.2f s', $n / 1e9)
  ELSE printf('%,d', $n)
END;

CREATE PERFETTO FUNCTION _report_percent(part ANY, whole ANY) RETURNS DOUBLE AS
SELECT round(100.0 * $part / nullif(max($whole, 0), 0), 2);

-- One bar of a chart that fits in a line of text.
CREATE PERFETTO FUNCTION _report_bar(n ANY, highest ANY) RETURNS STRING AS
SELECT substr('▁▂▃▄▅▆▇█', 1 + CAST(round(7.0 * max($n, 0) / max($highest, 1)) AS INT), 1);

-- A sum that saturates where sum() would fail.
CREATE PERFETTO MACRO _report_sum(n Expr) RETURNS Expr AS CAST(total($n) AS INT);

-- The same, but NULL for a profile that has no counts.
CREATE PERFETTO MACRO _report_count(n Expr) RETURNS Expr AS iif(count($n), _report_sum!($n), NULL);

CREATE PERFETTO FUNCTION _report_process(name STRING, pid LONG) RETURNS STRING AS
SELECT iif($pid > 0, ifnull($name || ' (pid ' || $pid || ')', 'pid ' || $pid), $name);

-- The first rows of a list, each with the length of the whole list and its sum of `amount`.
CREATE PERFETTO MACRO first_rows(list TableOrSubquery, amount Expr, row_count Expr) RETURNS TableOrSubquery AS (
  SELECT *, count(*) OVER () AS _all_rows, sum($amount * 1.0) OVER () AS _all_size FROM $list LIMIT $row_count
);

-- The same rows, for a join. SQLite takes a table function to give a few, and so would make no index on them; it takes a
-- recursive query to give billions.
CREATE PERFETTO MACRO _report_many(source TableOrSubquery) RETURNS TableOrSubquery AS (
  WITH RECURSIVE once(n) AS (SELECT 1 UNION ALL SELECT n FROM once WHERE 0)
  SELECT many.* FROM once CROSS JOIN $source AS many
);
