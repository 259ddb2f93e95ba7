SELECT id, heap_id, kind, ts, size, checked_size, 1 AS as_peak
FROM _heap_earlier_checked_dumps(:heap_id, :rules, :skip, :keep_allocators) CROSS JOIN heap_earlier_dump USING (id)
ORDER BY size DESC, is_added, ts DESC;
