INSERT INTO verdict(name, status, subject, value, budget, summary)
VALUES ('assert', iif(:row_count, 'fail', 'pass'), :file, :row_count, 0,
  :file || ' gave ' || iif(:row_count, _report_counted(:row_count, 'row') || ': ' || :first_rows, 'no rows.'));
