SELECT :rule_lines ->> rule.key AS line, rule.value AS name, _report_sum!(size) AS size
FROM json_each(:rules) AS rule LEFT JOIN suppressed ON line = rule.key GROUP BY rule.key ORDER BY rule.key;
