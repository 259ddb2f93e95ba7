-- What the dump can be grouped and ranked by.
SELECT count NOT NULL AS has_counts,
  iif(_heap_has_totals(heap_id), NULL, 'the profile has only what is live' || ifnull('; for all that was allocated, ' ||
    CASE _heap_profiler(heap) WHEN 'massif' THEN 'use DHAT' WHEN 'jemalloc' THEN 'set prof_accum:true' END, '')) AS why_no_totals,
  :group = 'line' AND EXISTS (SELECT 1 FROM _heap_function WHERE line_number > 0) AS has_lines,
  EXISTS (SELECT 1 FROM heap_graph_class WHERE classloader_id NOT NULL) AS has_loaders
FROM heap_dump WHERE id = :dump;
