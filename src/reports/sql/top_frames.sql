-- The most memory, by function, line, library or class, with what each calls.
SELECT name, library, size, round(100.0 * size / :whole, 2) AS percent, count, size / count AS average_size,
  NULL AS retained_size, cumulative_size, round(100.0 * cumulative_size / :whole, 2) AS cumulative_percent,
  cumulative_count, source_file, line_number, _all_rows, iif(:sort = 'cumulative', NULL, _all_size) AS _all_size
FROM first_rows!((
  SELECT *, CASE :sort WHEN 'count' THEN count WHEN 'cumulative' THEN cumulative_size ELSE size END AS rank
  FROM heap_profile_groups(:dump, :group, :measure, :skip, :keep_allocators)
  WHERE rank <> 0 ORDER BY rank DESC, size DESC, name, library, source_file), size, :limit);
