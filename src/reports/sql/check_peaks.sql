-- The dumps at which a heap may be largest, once the suppressed bytes are taken out.
SELECT id, heap_id, kind, ts, size, 1 AS as_peak FROM heap_dump
WHERE heap_id = :heap_id AND (:since IS NULL OR ts > :since) ORDER BY size DESC, is_added, ts DESC;
