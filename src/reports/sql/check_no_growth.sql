INSERT INTO verdict(name, status, subject, process_name, pid, heap, summary)
SELECT 'max-growth', 'skip', case_name, process_name, pid, heap, name || ' has no earlier dump.'
FROM heap_dump JOIN test_case USING (heap_id) WHERE id = :dump;
