-- A heap that the baseline lacks has grown from nothing.
CREATE OR REPLACE PERFETTO TABLE report_growth AS
SELECT *, checked_size - before_size AS growth,
  CAST(${max_growth} + ${max_growth_percent} * max(before_size, 0) / 100 AS INT) AS budget
FROM report_checked, (SELECT report_sum!(checked_size) AS before_size FROM report_before_checked);

INSERT INTO report_result
SELECT 'max-growth', iif(growth > budget, 'fail', 'pass'), name, process_name, pid, heap, growth, budget,
  printf('%s went from %s to %s%s: %s%s, %s the budget of %s%s.', name, report_bytes(before_size),
    report_bytes(checked_size), iif(checked_size = size, '', ' after suppressions'), iif(growth < 0, '', '+'),
    report_bytes(growth), iif(growth > budget, 'over', 'within'), report_bytes(budget),
    iif(${max_growth_percent}, printf(' (%g%%)', ${max_growth_percent}), ''))
FROM report_growth;

-- If it is over, the ${steps}s that grew most.
SELECT growth, count_growth, size, iif(is_new, 'new', NULL) AS status, printf('%016x', hash) AS fingerprint,
  report_steps(id) AS ${steps}
FROM (
  SELECT change.* FROM (SELECT 1 FROM report_growth WHERE growth > budget) CROSS JOIN report_change AS change
  WHERE growth > 0 AND id NOT IN (SELECT id FROM report_suppressed) ORDER BY growth DESC, hash LIMIT ${limit}
);
