INSERT INTO report_result
SELECT 'max-growth', iif(growth > budget, 'fail', 'pass'), report_case_name(heap_id, subject), process_name, pid, heap,
  growth, budget,
  printf('%s went from %s to %s%s%s: %s%s, %s the budget of %s%s.', name, report_bytes(before_size),
    report_bytes(checked_size), iif(is_added OR dump < dump_count, ' at ' || moment, ''),
    iif(checked_size = size, '', ' after suppressions'), iif(growth < 0, '', '+'),
    report_bytes(growth), iif(growth > budget, 'over', 'within'), report_bytes(budget),
    iif(${max_growth_percent}, printf(' (%g%%)', ${max_growth_percent}), ''))
FROM report_growth;
