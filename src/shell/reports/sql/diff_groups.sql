-- Growth by ${by}, matched by name: what grew most, and then up to five that shrank most. A class is ranked by
-- what its added instances retain, so that the leaking class comes before the arrays in it.
WITH
  paired AS (
    SELECT name, max(library) AS library, sum(size) AS size, sum(before_size) AS before_size,
      sum(size) - sum(before_size) AS growth, sum(count) AS count, sum(count_growth) AS count_growth,
      sum(retained_size) AS retained_size, sum(retained_growth) AS retained_growth
    FROM (
      SELECT name, library, size, 0 AS before_size, count, count AS count_growth, retained_size,
        retained_size AS retained_growth
      FROM report_by_${by}
      UNION ALL
      SELECT name, library, 0, size, 0 * count, -count, 0 * retained_size, -retained_size FROM report_before_by_${by}
    )
    GROUP BY name
  ),
  changed AS MATERIALIZED (
    SELECT *,
      iif(count_growth > 0, max(growth, min(retained_growth, CAST(1.0 * retained_size * count_growth / count AS INT))),
        growth + 0 * retained_size) AS added_retained_size
    FROM paired WHERE growth <> 0
  ),
  shown AS (
    SELECT * FROM (
      SELECT * FROM changed WHERE growth > 0 ORDER BY ifnull(added_retained_size, growth) DESC, name LIMIT ${limit})
    UNION ALL
    SELECT * FROM (SELECT * FROM changed WHERE growth < 0 ORDER BY growth, name LIMIT min(${limit}, 5))
  )
SELECT name, library, growth, count_growth, added_retained_size, before_size, size, count
FROM shown ORDER BY growth < 0, iif(growth < 0, growth, ifnull(added_retained_size, growth)) DESC, name;
