SELECT b.process_name AS before_process_name, b.pid AS before_pid, b.ts AS before_ts, b.dump AS before_dump,
  b.size AS before_size, a.size - b.size AS growth,
  _report_percent(a.size - b.size, b.size) AS growth_percent,
  printf('Since %s%s%s it went from %s to %s: ', b.moment,
    -- A page is passed around, so it does not tell where the trace is kept.
    ifnull(' in ' || iif(:wants_page, regexp_extract(:baseline, '([^/]*)/*$'), :baseline), ''),
    iif(b.name = a.name, '', ' (' || _report_process(b.process_name, b.pid) || ')'),
    _report_amount(b.size, b.unit), _report_amount(a.size, a.unit))
  || iif(a.size < b.size, '', '+') || _report_amount(a.size - b.size, a.unit)
  || iif(b.size > 0, printf(' (%+.1f%%).', 100.0 * a.size / b.size - 100), '.')
  -- Massif seldom has stacks for the end itself, but it has the size.
  || iif(NOT :is_one_trace AND :wanted_dump IS NULL AND a.id IN (SELECT id FROM _heap_leading_dump)
    AND (a.size, b.size) <> (a.last_size, b.last_size),
    printf(' At the end it went from %s to %s.', _report_bytes(b.last_size), _report_bytes(a.last_size)), '') AS trend
FROM heap_dump AS a, heap_earlier_dump AS b WHERE a.id = :dump AND b.id = :before;
