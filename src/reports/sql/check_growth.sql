INSERT INTO verdict
SELECT 'max-growth', iif(growth > :budget, 'fail', 'pass'), case_name, process_name, pid, heap, growth, :budget,
  printf('%s went from %s to %s%s: %s%s, %s the budget of %s%s.', name, _report_bytes(:before_checked),
    _report_bytes(:checked), _heap_checked_words(id, :checked), iif(growth < 0, '', '+'), _report_bytes(growth),
    iif(growth > :budget, 'over', 'within'), _report_bytes(:budget), ' (' || :max_share || ')')
FROM heap_dump JOIN test_case USING (heap_id), (SELECT :checked - :before_checked AS growth) WHERE id = :dump;
