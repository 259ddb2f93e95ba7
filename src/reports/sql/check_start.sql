DROP TABLE IF EXISTS verdict;
CREATE TABLE verdict(name, status, subject, process_name, pid, heap, value, budget, summary);

-- This is filled anew for each dump, because making a table has SQLite prepare every function again.
DROP TABLE IF EXISTS suppressed;
CREATE TABLE suppressed(line INT, hash INT, size INT);

-- Names that stay the same from run to run, so with no pid and no folder. Namesakes are numbered by size.
DROP TABLE IF EXISTS test_case;
CREATE TABLE test_case(heap_id INTEGER PRIMARY KEY, case_name);
INSERT INTO test_case
SELECT heap_id, concat_ws(' of ', subject, iif(place > 1, ifnull(program, 'process') || ' #' || place, program)) AS case_name
FROM (
  SELECT heap_id, subject, iif(process_name IS NULL, NULL, _report_library(process_name)) AS program,
    row_number() OVER (PARTITION BY kind, heap, _report_library(process_name) ORDER BY size DESC, id) AS place
  FROM heap_dump WHERE is_peak
);

INSERT INTO verdict(name, status, summary)
SELECT 'trace', iif(damage NOT NULL OR NOT :has_heaps OR is_unsampled, 'error', 'pass'),
  CASE
    WHEN NOT :has_heaps AND EXISTS (SELECT 1 FROM heap_dump) THEN
      'No heap in the trace matches --process, --heap and --dump. A profile that does not measure live bytes is'
      || ' checked only if --heap names it.'
    WHEN NOT :has_heaps THEN 'The trace has no heap data.'
    WHEN damage NOT NULL THEN 'The trace is damaged or lost data (' || damage || ').'
    WHEN is_unsampled THEN 'jemalloc sampled nothing. Set prof_active:true, or lower lg_prof_sample.'
    ELSE 'The trace is whole.'
  END
FROM (SELECT max(causes) AS damage FROM _heap_damage),
  -- It writes the same empty profiles for a heap of any size while its sampling is switched off.
  (SELECT min(heap = 'jemalloc' AND NOT has_bytes) AND _heap_profiler('jemalloc') NOT NULL AS is_unsampled FROM heap_dump);

INSERT INTO verdict(name, status, value, budget, summary)
SELECT 'heap-errors', 'fail', count(*), 0,
  _report_counted(count(*), 'heap error') || ': ' || replace(group_concat(DISTINCT kind), ',', ', ') || '.'
FROM heap_error HAVING count(*);

INSERT INTO verdict(name, status, value, budget, summary)
SELECT 'out-of-memory', 'fail', count(*), 0, 'The dump was taken at an OutOfMemoryError'
  || ifnull(', in the thread "' || (SELECT name FROM heap_graph_thread WHERE is_out_of_memory AND name <> '') || '"', '') || '.'
FROM heap_graph WHERE dump_reason = 'OOME' HAVING count(*);
