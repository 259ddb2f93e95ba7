SELECT b.process_name AS before_process_name, b.pid AS before_pid, b.ts AS before_ts, b.dump AS before_dump,
  b.measured_size AS before_size, a.measured_size - b.measured_size AS growth,
  report_percent(a.measured_size - b.measured_size, b.measured_size) AS growth_percent,
  printf('Since %s%s%s it went from %s to %s: ', b.moment, iif('${baseline}' = '', '', ' in ' || concat(${baseline_name})),
    iif(b.name = a.name, '', ' (' || report_process(b.process_name, b.pid) || ')'),
    report_amount(b.measured_size, b.unit), report_amount(a.measured_size, a.unit))
  || iif(a.measured_size < b.measured_size, '', '+') || report_amount(a.measured_size - b.measured_size, a.unit)
  || iif(b.measured_size > 0, printf(' (%+.1f%%).', 100.0 * a.measured_size / b.measured_size - 100), '.') AS trend
FROM report_dump AS a, report_before_dump AS b;
