-- The most memory, by group. A page can be sorted, so it has the largest by each column.
WITH grouped AS MATERIALIZED (SELECT * FROM heap_groups!(site, :group) WHERE size <> 0)
SELECT name, library, size, round(100.0 * size / :whole, 2) AS percent, count, size / count AS average_size,
  NULL AS retained_size, _all_rows, _all_size
FROM (
  SELECT * FROM (SELECT * FROM grouped ORDER BY iif(:sort = 'count', count, size) DESC, size DESC, name LIMIT :limit)
  UNION
  SELECT * FROM (SELECT * FROM grouped WHERE :is_sortable ORDER BY iif(:sort = 'count', size, count) DESC, size DESC, name LIMIT :limit)
)
CROSS JOIN (SELECT count(*) AS _all_rows, total(size) AS _all_size FROM grouped)
ORDER BY iif(:sort = 'count', count, size) DESC, size DESC, name;
