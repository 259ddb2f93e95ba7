-- What the dump can be grouped and ranked by.
SELECT count NOT NULL AS has_counts, _heap_profiler(heap) IS NOT 'massif' AS has_totals,
  :group = 'line' AND EXISTS (SELECT 1 FROM _heap_function WHERE line_number > 0) AS has_lines,
  EXISTS (SELECT 1 FROM heap_graph_class WHERE classloader_id NOT NULL) AS has_loaders
FROM heap_dump WHERE id = :dump;
