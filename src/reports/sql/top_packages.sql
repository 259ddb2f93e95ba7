-- Packages, then the ten largest members of each, then the five largest paths or stacks of each of those.
WITH
  named AS MATERIALIZED (
    SELECT *, row_number() OVER (PARTITION BY package ORDER BY size DESC, name) AS second
    FROM (
      SELECT heap_group!('package', name, min(library), NULL) AS package, name, _report_sum!(size) AS size,
        sum(count) AS count
      FROM site WHERE size <> 0 OR object_id NOT NULL GROUP BY name
    )
  ),
  package AS MATERIALIZED (
    SELECT package, _report_sum!(size) AS size, sum(count) AS count,
      row_number() OVER (ORDER BY total(size) DESC, package) AS first
    FROM named GROUP BY package ORDER BY first LIMIT :limit
  ),
  member AS MATERIALIZED (SELECT named.*, first FROM package JOIN named USING (package) WHERE second <= 10),
  leaf AS (
    SELECT package, name, hash, object_id, callsite_id, site.size, site.count, first, second,
      row_number() OVER (PARTITION BY name ORDER BY site.size DESC, hash) AS third
    FROM site CROSS JOIN member USING (name) WHERE site.size <> 0 OR object_id NOT NULL
  ),
  tree(level, package, name, hash, object_id, callsite_id, size, count, first, second, third) AS (
    SELECT 0, package, package, NULL, NULL, NULL, size, count, first, 0, 0 FROM package
    UNION ALL
    SELECT 1, package, name, NULL, NULL, NULL, size, count, first, second, 0 FROM member
    UNION ALL
    SELECT 2, * FROM leaf WHERE third <= 5
  )
SELECT level, package, name, size, round(100.0 * size / :whole, 2) AS percent, count, size / count AS average_size,
  iif(level = 2, printf('%016x', hash), NULL) AS fingerprint,
  heap_path(object_id) AS path, heap_short_path(object_id) AS short_path,
  heap_stack(callsite_id, :skip, :keep_allocators) AS stack,
  (SELECT count(DISTINCT package) FROM named) AS _all_rows, :size AS _all_size
FROM tree ORDER BY first, second, third;
