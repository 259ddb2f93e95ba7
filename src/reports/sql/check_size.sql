INSERT INTO verdict
SELECT 'max-size', iif(:checked > :max_size, 'fail', 'pass'), case_name, process_name, pid, heap, :checked, :max_size,
  printf('%s holds %s%s, %s the budget of %s.', name, _report_bytes(:checked), _heap_checked_words(id, :checked),
    iif(:checked > :max_size, _report_bytes(:checked - :max_size) || ' over', 'within'), _report_bytes(:max_size))
FROM heap_dump JOIN test_case USING (heap_id) WHERE id = :dump;
