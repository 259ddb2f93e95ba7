-- A heap that the baseline lacks has grown from nothing.
CREATE OR REPLACE PERFETTO TABLE report_growth AS
SELECT *, checked_size - before_size AS growth,
  CAST(${max_growth} + ${max_growth_percent} * max(before_size, 0) / 100 AS INT) AS budget
FROM report_checked, (SELECT report_sum!(checked_size) AS before_size FROM report_before_checked);

SELECT CAST(growth - budget AS INT) AS excess FROM report_growth;
