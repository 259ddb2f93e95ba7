-- A heap error or an OutOfMemoryError is certain however the trace ended. A budget cannot be judged on a damaged trace.
SELECT exit_code, CASE exit_code WHEN 0 THEN 'pass' WHEN 2 THEN 'fail' ELSE 'error' END AS status,
  CASE exit_code
    WHEN 0 THEN 'Passed.'
    WHEN 2 THEN printf('Failed: %d of %s.', failures, _report_counted(checks, 'check'))
    ELSE 'Not passed: there is no sound heap data to judge.'
  END AS answer
FROM (
  SELECT sum(status <> 'skip') AS checks, sum(status = 'fail') AS failures,
    CASE WHEN max(name IN ('heap-errors', 'out-of-memory')) THEN 2 WHEN max(status = 'error') THEN 3 ELSE 2 * max(status = 'fail') END
    AS exit_code
  FROM verdict
);
