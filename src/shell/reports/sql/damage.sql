-- What is wrong with the trace, for people: the first warnings, and the statistics that have none.
CREATE OR REPLACE PERFETTO VIEW report_${from}damage AS
WITH damage AS (SELECT DISTINCT name FROM ${from}stats WHERE value > 0 AND severity IN ('error', 'data_loss'))
SELECT name, ifnull(name || ': ' || (SELECT rtrim(message, '.') FROM ${from}trace_warning WHERE stat_name = name), name) AS cause
FROM damage;
