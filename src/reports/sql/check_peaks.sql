-- The dumps at which a heap may be largest, once the suppressed bytes are taken out.
SELECT id, heap_id, kind, ts, size, checked_size, 1 AS as_peak
FROM _heap_checked_dumps(:heap_id, :rules, :skip, :keep_allocators) CROSS JOIN heap_dump USING (id)
WHERE :since IS NULL OR ts > :since ORDER BY size DESC, is_added, ts DESC;
