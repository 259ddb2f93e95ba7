-- The most memory, by the loader of each object's class.
SELECT iif(object_id IS NULL, '(the boot loader)',
    printf('%s, object %d', ifnull(class_name, '?'), object_id) || _heap_loader_state(object_id)) AS name,
  NULL AS library, size, round(100.0 * size / :whole, 2) AS percent, count, size / count AS average_size, retained_size,
  class_name, object_id, class_count, _all_rows, _all_size
FROM first_rows!((
  SELECT * FROM heap_graph_loaders(:dump, :measure)
  ORDER BY CASE :sort WHEN 'count' THEN count WHEN 'cumulative' THEN retained_size END DESC, size DESC, retained_size DESC,
    object_id), size, :limit);
