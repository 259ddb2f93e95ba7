-- The heap's size at each of its dumps.
SELECT t.dump, t.ts, t.seconds, t.size, t.count FROM heap_dump AS d JOIN heap_dump AS t USING (heap_id)
WHERE d.id = :dump AND d.dump_count > 1 AND NOT t.is_added ORDER BY t.dump;
