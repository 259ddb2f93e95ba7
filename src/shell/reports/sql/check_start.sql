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

-- Names that stay the same from run to run, so with no pid and no folder. Namesakes are numbered by size.
CREATE OR REPLACE PERFETTO TABLE report_case AS
SELECT heap_id, iif(place > 1, ifnull(program, 'process') || ' #' || place, program) AS program
FROM (
  SELECT heap_id, iif(process_name IS NULL, NULL, report_library(process_name)) AS program,
    row_number() OVER (PARTITION BY kind, heap, report_library(process_name) ORDER BY size DESC, id) AS place
  FROM report_dumps WHERE is_peak
);

CREATE OR REPLACE PERFETTO FUNCTION report_case_name(heap_id LONG, subject STRING) RETURNS STRING AS
SELECT concat_ws(' of ', $subject, program) FROM report_case WHERE heap_id = $heap_id;

INSERT INTO report_result(name, status, summary)
SELECT 'trace', iif(${is_damaged} OR NOT ${has_heaps}, 'error', 'pass'),
  CASE
    WHEN NOT ${has_heaps} AND EXISTS (SELECT 1 FROM report_dumps) THEN
      'No heap in the trace matches --process, --heap and --dump. A profile that does not measure live bytes is'
      || ' checked only if --heap names it.'
    WHEN NOT ${has_heaps} THEN 'The trace has no heap data.'
    WHEN ${is_damaged} THEN
      'The trace is damaged or lost data' || ifnull(' (' || (SELECT group_concat(cause, '; ') FROM report_damage) || ')', '') || '.'
    ELSE 'The trace is whole.'
  END;

INSERT INTO report_result(name, status, value, budget, summary)
SELECT 'heap-errors', 'fail', count(*), 0,
  report_counted(count(*), 'heap error') || ': ' || replace(group_concat(DISTINCT kind), ',', ', ') || '.'
FROM heap_error HAVING count(*);

INSERT INTO report_result(name, status, value, budget, summary)
SELECT 'out-of-memory', 'fail', count(*), 0, 'The dump was taken at an OutOfMemoryError'
  || ifnull(', in the thread "' || (SELECT name FROM heap_graph_thread WHERE is_out_of_memory AND name <> '') || '"', '') || '.'
FROM heap_graph WHERE dump_reason = 'OOME' HAVING count(*);
