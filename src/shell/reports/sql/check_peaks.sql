-- The dumps at which a heap may be largest, once the suppressed bytes are taken out.
SELECT id, heap_id, kind, upid, heap, ts, profile_id, dumps_before, size, 1 AS as_peak FROM report_${from}dumps
WHERE heap_id = ${heap_id} AND (${since} IS NULL OR ts > ${since}) ORDER BY size DESC, is_added, ts DESC;
