-- The leak suspects.
SELECT size, percent, count, growth, function, library, summary, fingerprint,
  heap_stack(callsite_id, :skip, :keep_allocators) AS stack, _all_rows, _all_size
FROM _heap_suspects_among!(site, :dump, :limit)
CROSS JOIN (SELECT count(*) AS _all_rows, total(size) AS _all_size FROM site WHERE size > 0);
