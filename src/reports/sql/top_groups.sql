-- The most memory, by group.
SELECT name, library, size, round(100.0 * size / :whole, 2) AS percent, count, size / count AS average_size,
  NULL AS retained_size, _all_rows, _all_size
FROM first_rows!((
  SELECT * FROM heap_groups!(site, :group) WHERE size <> 0 ORDER BY iif(:sort = 'count', count, size) DESC, size DESC, name
), size, :limit);
