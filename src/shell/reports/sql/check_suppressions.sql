SELECT line, rule AS name, report_sum!(size) AS size
FROM report_suppression LEFT JOIN report_suppressed USING (line) GROUP BY line ORDER BY line;
