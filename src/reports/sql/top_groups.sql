-- The most memory, by group.
WITH grouped AS MATERIALIZED (SELECT * FROM heap_groups!(site, :group) WHERE size <> 0)
SELECT name, library, size, round(100.0 * size / :whole, 2) AS percent, count, size / count AS average_size,
  NULL AS retained_size, _all_rows, _all_size
FROM (SELECT * FROM grouped ORDER BY iif(:sort = 'count', count, size) DESC, size DESC, name LIMIT :limit)
CROSS JOIN (SELECT count(*) AS _all_rows, total(size) AS _all_size FROM grouped);
