SELECT 'data_loss' AS kind,
  'The trace is damaged or lost data' || ifnull(' (' || (SELECT causes FROM _heap_damage) || ')', '')
  || ', so sizes may be wrong'
  || iif(EXISTS (SELECT 1 FROM heap_dump WHERE kind = 'graph'), ', and live objects may seem to be garbage', '')
  || iif(EXISTS (SELECT 1 FROM heap_dump WHERE kind = 'profile'), ', and freed memory may seem to leak', '') || '.'
  || iif(max(name GLOB '*buf*' OR name GLOB '*packet_loss*'),
    ' A buffer overflowed: record again with a larger size_kb or shmem_size_bytes, or with block_client: true.', '')
  AS summary
FROM trace_damage WHERE name NOT GLOB 'perf_*'
HAVING count(*)
UNION ALL
SELECT 'no_roots',
  'The heap dump has no roots, as when its end is cut off, so every object counts as garbage and has no path.'
  || ' `heapsql top --total` still shows the classes.'
WHERE EXISTS (SELECT 1 FROM heap_dump WHERE id IN (SELECT value FROM json_each(:shown_dumps)) AND kind = 'graph' AND count = 0)
UNION ALL
SELECT 'no_heap_data',
  iif(EXISTS (SELECT 1 FROM heap_profile_sampling),
    'A heap was profiled, but no allocation was sampled. The program may allocate less than the sampling interval,'
    || ' or not through malloc.',
    'The trace has no heap dump or heap profile'
    || iif(EXISTS (SELECT 1 FROM perf_sample), ', only CPU samples (the table perf_sample)', '')
    || '. On Android, add the data source android.heapprofd or android.java_hprof, and make the app profileable'
    || ' or debuggable. On Linux, use `heapsql record`.')
WHERE NOT EXISTS (SELECT 1 FROM heap_dump WHERE has_bytes) AND NOT EXISTS (SELECT 1 FROM trace_damage WHERE name = 'memory_packet_skipped')
UNION ALL
SELECT 'other_heaps',
  'Not shown: ' || group_concat(name, '; ') FILTER (WHERE place <= 3)
  || iif(count(*) > 3, printf('; and %d more', count(*) - 3), '') || '. Choose with --process and --heap.'
FROM (
  SELECT concat_ws(' of ', heap, _report_process(process_name, pid)) AS name,
    row_number() OVER (ORDER BY size DESC) AS place
  FROM heap_dump
  WHERE is_peak AND has_bytes AND heap_id NOT IN (SELECT heap_id FROM heap_dump WHERE id IN (SELECT value FROM json_each(:shown_dumps)))
)
HAVING count(*);
