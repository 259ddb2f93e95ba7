-- Numbers as people read them.
CREATE OR REPLACE PERFETTO FUNCTION report_bytes(n ANY) RETURNS STRING AS
SELECT iif(power = 0, printf('%d B', $n), printf('%.1f %siB', $n / pow(1024, power), substr('KMGTPE', power, 1)))
FROM (SELECT CAST(log2(max(abs($n * 1.0), 1)) / 10 AS INT) AS power);

CREATE OR REPLACE PERFETTO FUNCTION report_counted(n ANY, noun STRING) RETURNS STRING AS
SELECT printf('%,d %s%s', $n, $noun, iif($n = 1, '', 's'));

CREATE OR REPLACE PERFETTO FUNCTION report_amount(n ANY, unit STRING) RETURNS STRING AS
SELECT CASE $unit
  WHEN 'bytes' THEN report_bytes($n)
  WHEN 'nanoseconds' THEN printf('%.2f s', $n / 1e9)
  ELSE printf('%,d', $n)
END;

CREATE OR REPLACE PERFETTO FUNCTION report_percent(part ANY, whole ANY) RETURNS DOUBLE AS
SELECT round(100.0 * $part / nullif(max($whole, 0), 0), 2);

-- One bar of a chart that fits in a line of text.
CREATE OR REPLACE PERFETTO FUNCTION report_bar(n ANY, highest ANY) RETURNS STRING AS
SELECT substr('▁▂▃▄▅▆▇█', 1 + CAST(round(7.0 * max($n, 0) / max($highest, 1)) AS INT), 1);

-- A sum that saturates where sum() would fail.
CREATE OR REPLACE PERFETTO MACRO report_sum(n Expr) RETURNS Expr AS CAST(total($n) AS INT);

-- The same, but NULL for a profile that has no counts.
CREATE OR REPLACE PERFETTO MACRO report_count(n Expr) RETURNS Expr AS iif(count($n), report_sum!($n), NULL);

CREATE OR REPLACE PERFETTO FUNCTION report_process(name STRING, pid LONG) RETURNS STRING AS
SELECT iif($pid > 0, ifnull($name || ' (pid ' || $pid || ')', 'pid ' || $pid), $name);

-- A user's pattern, in which only * is special, for GLOB.
CREATE OR REPLACE PERFETTO FUNCTION report_glob(pattern STRING) RETURNS STRING AS
SELECT replace(replace($pattern, '[', '[[]'), '?', '[?]');

CREATE OR REPLACE PERFETTO FUNCTION report_library(path STRING) RETURNS STRING AS
SELECT ifnull(nullif(regexp_replace_simple($path, '^.*/(?=.)|[][]', ''), ''), 'unknown');

-- The rest are macros, so that their patterns are compiled once for a query and not for each name.

-- Rust's `<shop::Cache<T> as Fill>::fill` as `shop::Cache::fill`. No arrow is left to look like a bracket.
CREATE OR REPLACE PERFETTO MACRO report_unqualified(name Expr) RETURNS Expr AS regexp_replace_simple(
  replace($name, ' -> ', ' '), '^<(?:&(?:mut )?|dyn )?([\w:]++)(?:[^<>]++|(<(?:[^<>]++|(?2))*+>))*+>(?=::)', '\1');

-- A function's name without its parameters, template arguments and return type.
CREATE OR REPLACE PERFETTO MACRO report_plain(name Expr) RETURNS Expr AS regexp_replace_simple(
  regexp_replace_simple(replace(report_unqualified!(substr($name, 1, 2000)), '(anonymous namespace)::', ''), '(?x)
      (?<!operator|operator<|\.) (?:::)? (<(?:[^<>]++|(?1))*+>)
    | (?<!\boperator|\.) (?: (\((?:[^()]++|(?2))*+\)) (?:\ const)? (?=::|\#)  # Around a local class or lambda
                           | \(.* )', ''),
  '^.* (?=\S+::)|^::', '');

-- Whether a name fits a report_glob, with or without its namespace or package. Parameters are not searched.
CREATE OR REPLACE PERFETTO MACRO report_matches(name Expr, pattern Expr) RETURNS Expr AS (
  $name GLOB $pattern OR $name GLOB '*[.:$]' || $pattern AND $name NOT GLOB '*<*' AND $name NOT GLOB '*([^)*]*'
);

CREATE OR REPLACE PERFETTO MACRO report_class(name Expr) RETURNS Expr AS
regexp_extract(report_plain!($name), '^([^[].*?)(?:::|\.)[^.:/[]+(?:\[.*\])?$');

CREATE OR REPLACE PERFETTO MACRO report_package(name Expr, library Expr) RETURNS Expr AS coalesce(
  regexp_extract(report_plain!($name), '(?x) ^(?|
      (\w+)::                          # C++ and Rust
    | ([\w/]+)/[A-Z]                   # The internal form of the JVM
    | ([\w./-]+/[^./]+)\.              # Go
    | (main|runtime)\.\w+\.\w+$        # Its methods and closures, where they look like Java
    | (\w+)\.[\w.]+\.func[\d.]+$
    | ([a-z_]\w*(?:\.[a-z_]\w*)*)\. )  # Java'),
  '[' || $library || ']', '(no package)');
