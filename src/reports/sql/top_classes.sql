-- The most memory, by class. A page can be sorted, so it has the largest by each column.
WITH class AS MATERIALIZED (SELECT * FROM heap_classes(:dump, :measure) WHERE size <> 0)
SELECT name, NULL AS library, size, round(100.0 * size / :whole, 2) AS percent, count, size / count AS average_size,
  retained_size, _all_rows, _all_size
FROM (
  SELECT * FROM (
    SELECT * FROM class
    ORDER BY CASE :sort WHEN 'count' THEN count WHEN 'cumulative' THEN retained_size END DESC, size DESC, name LIMIT :limit)
  UNION
  SELECT * FROM (SELECT * FROM class WHERE :is_sortable ORDER BY size DESC, name LIMIT :limit)
  UNION
  SELECT * FROM (SELECT * FROM class WHERE :is_sortable ORDER BY count DESC, name LIMIT :limit)
  UNION
  SELECT * FROM (SELECT * FROM class WHERE :is_sortable ORDER BY retained_size DESC, name LIMIT :limit)
)
CROSS JOIN (SELECT count(*) AS _all_rows, total(size) AS _all_size FROM class)
ORDER BY CASE :sort WHEN 'count' THEN count WHEN 'cumulative' THEN retained_size END DESC, size DESC, name;
