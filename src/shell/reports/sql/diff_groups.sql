-- Growth by ${by}, matched by name: what grew most, and then up to five that shrank most. A class whose instances
-- have multiplied is ranked by the growth of all that they retain, so that it comes before the arrays in it;
-- but the runtime's classes only wrap it, and go by their own bytes.
WITH
  paired AS (
    SELECT name, max(library) AS library, sum(size) AS size, sum(before_size) AS before_size,
      sum(size) - sum(before_size) AS growth, sum(count) AS count, sum(count_growth) AS count_growth,
      count(retained_size) AS has_retained
    FROM (
      SELECT name, library, size, 0 AS before_size, count, count AS count_growth, retained_size FROM report_by_${by}
      UNION ALL
      SELECT name, library, 0, size, 0 * count, -count, retained_size FROM report_before_by_${by}
    )
    GROUP BY name
  ),
  changed AS MATERIALIZED (
    SELECT *, iif(has_retained, iif(growth > 0, max(growth, ifnull(${added_size}, 0)), growth), NULL) AS added_retained_size
    FROM paired WHERE growth <> 0
  ),
  ranked AS (SELECT *, iif(has_retained AND NOT report_is_plumbing!(name), added_retained_size, growth) AS weight FROM changed),
  shown AS (
    SELECT * FROM (SELECT * FROM ranked WHERE growth > 0 ORDER BY weight DESC, name LIMIT ${limit})
    UNION ALL
    SELECT * FROM (SELECT * FROM ranked WHERE growth < 0 ORDER BY growth, name LIMIT min(${limit}, 5))
  )
SELECT name, library, growth, count_growth, added_retained_size, before_size, size, count,
  (SELECT count(*) FROM changed) AS _all_rows, (SELECT total(growth) FROM changed) AS _all_size
FROM shown ORDER BY weight DESC, name;
