-- Packages, then the ten largest members of each, then the five largest ${steps}s of each of those.
CREATE OR REPLACE PERFETTO TABLE report_member AS
SELECT *, row_number() OVER (PARTITION BY package ORDER BY size DESC, name) AS place
FROM (
  SELECT report_package!(name, min(library)) AS package, name,
    report_sum!(size) AS size, sum(count) AS count
  FROM report_site GROUP BY name
);

WITH
  package AS MATERIALIZED (
    SELECT package, report_sum!(size) AS size, sum(count) AS count,
      row_number() OVER (ORDER BY total(size) DESC, package) AS first
    FROM report_member GROUP BY package ORDER BY first LIMIT ${limit}
  ),
  member AS MATERIALIZED (
    SELECT package, name, m.size, m.count, first, place AS second
    FROM package JOIN report_member AS m USING (package) WHERE place <= 10
  ),
  site AS (
    SELECT package, name, id, hash, s.size, s.count, first, second,
      row_number() OVER (PARTITION BY name ORDER BY s.size DESC, hash) AS third
    FROM member CROSS JOIN report_site AS s USING (name)
  ),
  tree(level, package, name, id, hash, size, count, first, second, third) AS (
    SELECT 0, package, package, NULL, NULL, size, count, first, 0, 0 FROM package
    UNION ALL
    SELECT 1, package, name, NULL, NULL, size, count, first, second, 0 FROM member
    UNION ALL
    SELECT 2, * FROM site WHERE third <= 5
  )
SELECT level, package, name, size, report_percent(size, (SELECT measured_size FROM report_dump)) AS percent,
  count, size / count AS average_size, iif(level = 2, printf('%016x', hash), NULL) AS fingerprint,
  report_steps(id) AS ${steps}, (SELECT count(DISTINCT package) FROM report_member) AS _all_rows,
  (SELECT total(size) FROM report_member) AS _all_size
FROM tree ORDER BY first, second, third;
