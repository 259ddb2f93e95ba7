DROP TABLE IF EXISTS report_result;
CREATE TABLE report_result(name, status, subject, process_name, pid, heap, value, budget, summary);

CREATE OR REPLACE PERFETTO TABLE report_suppression(line LONG, rule STRING, pattern STRING, hash LONG) AS
SELECT column1 AS line, column2 AS rule,
  report_glob(regexp_replace_simple(column2, '^(static|class) ', '')) AS pattern,
  CASE WHEN digits NOT NULL THEN unhex(substr(digits, 1, 8)) << 32 | unhex(substr(digits, 9)) END AS hash
FROM (
  SELECT *, regexp_extract(column2, '^\[?([[:xdigit:]]{16})\]?$') AS digits FROM (VALUES (NULL, NULL)${suppressions})
)
WHERE line NOT NULL;

INSERT INTO report_result(name, status, summary)
SELECT 'trace', iif(${is_damaged} OR NOT ${has_heaps}, 'error', 'pass'),
  CASE
    WHEN NOT ${has_heaps} AND EXISTS (SELECT 1 FROM report_dumps) THEN
      'No heap in the trace matches --process, --heap and --dump. A profile that does not measure live bytes is'
      || ' checked only if --heap names it.'
    WHEN NOT ${has_heaps} THEN 'The trace has no heap data.'
    WHEN ${is_damaged} THEN 'The trace is damaged or lost data.'
    ELSE 'The trace is whole.'
  END;

INSERT INTO report_result(name, status, value, budget, summary)
SELECT 'heap-errors', 'fail', count(*), 0,
  report_counted(count(*), 'heap error') || ': ' || replace(group_concat(DISTINCT kind), ',', ', ') || '.'
FROM heap_error HAVING count(*);
