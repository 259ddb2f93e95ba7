INSERT INTO report_result
SELECT 'max-size', iif(checked_size > ${max_size}, 'fail', 'pass'), report_case_name(heap_id, subject), process_name,
  pid, heap, checked_size, ${max_size},
  printf('%s holds %s%s%s, %s the budget of %s.', name, report_bytes(checked_size),
    iif(is_added OR dump < dump_count, ' at ' || moment, ''), iif(checked_size = size, '', ' after suppressions'),
    iif(checked_size > ${max_size}, report_bytes(checked_size - ${max_size}) || ' over', 'within'),
    report_bytes(${max_size}))
FROM report_checked;

-- If it is over, the largest ${steps}s.
SELECT size, count, printf('%016x', hash) AS fingerprint, report_steps(id) AS ${steps}, checked_size AS _all_size,
  (SELECT count(*) FROM report_node WHERE size <> 0) - (SELECT count(*) FROM report_suppressed) AS _all_rows
FROM (
  SELECT id, hash, site.size, site.count, checked_size
  FROM (SELECT checked_size FROM report_checked WHERE checked_size > ${max_size})
  CROSS JOIN report_site AS site WHERE site.size > checked_size / 1000
    AND id NOT IN (SELECT id FROM report_suppressed)
  ORDER BY site.size DESC, hash LIMIT ${limit}
);
