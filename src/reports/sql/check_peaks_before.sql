SELECT id, heap_id, kind, ts, size, 1 AS as_peak FROM heap_earlier_dump
WHERE heap_id = :heap_id ORDER BY size DESC, is_added, ts DESC;
