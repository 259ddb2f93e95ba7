SELECT 'out_of_memory' AS kind,
  printf('The dump was taken at an OutOfMemoryError, with %s asked for and %s free.',
    report_bytes(allocation_size_bytes), report_bytes(total_bytes_free)) AS summary
FROM heap_graph AS graph JOIN android_heap_graph_java_oome_details ON heap_graph_id = graph.id
WHERE upid = ${upid} AND ts = ${ts}
UNION ALL
SELECT 'out_of_memory',
  'The dump was taken at an OutOfMemoryError in ' || iif(name <> '', 'the thread "' || name || '"', 'an unnamed thread')
  || ifnull((
    SELECT ', at ' || class_name || '.' || method_name || ifnull(' (' || source_file || ':' || line_number || ')', '')
    FROM heap_graph_thread_frame WHERE thread_id = thread.id AND depth > 0
    ORDER BY class_name REGEXP '^(java|jdk|sun)\.', depth LIMIT 1), '')
  || '. That thread asked last, and need not be the one that holds the memory.'
FROM heap_graph_thread AS thread WHERE is_out_of_memory AND upid = ${upid} AND graph_sample_ts = ${ts}
UNION ALL
-- Each collection queues a few objects, so only many, or large ones, are a backlog.
SELECT 'finalizer_backlog',
  printf('The finalizer queue has %s, mostly %s, and keeps %s alive. They are freed only once the finalizer thread'
    || ' has run their finalize(), so it is blocked or too slow.', report_counted(count, 'object'), class_name,
    report_bytes(size))
FROM (
  SELECT class_name, sum(count(*)) OVER () AS count, sum(sum(held_size)) OVER () AS size
  FROM heap_graph_finalizer_queue WHERE upid = ${upid} AND graph_sample_ts = ${ts}
  GROUP BY class_name ORDER BY sum(held_size) DESC LIMIT 1
)
WHERE count >= 1000 OR count > 1 AND size >= min(512 << 10, (
  SELECT size / 20 FROM report_dumps WHERE kind = 'graph' AND upid = ${upid} AND ts = ${ts}))
UNION ALL
-- JDK 19 to 21 list neither virtual threads nor what the frames of those that are parked hold.
SELECT 'virtual_threads',
  printf('This JVM left the frames of virtual threads out of the dump (%s). What only they hold is alive, so the %s'
    || ' of garbage may be theirs. JDK 22 and later dump those frames.', report_counted(chunks, 'stack chunk'),
    report_bytes(garbage))
FROM (
  SELECT sum(reachable_count) FILTER (WHERE class_name = 'jdk.internal.vm.StackChunk') AS chunks,
    report_sum!(self_size - reachable_size) AS garbage
  FROM heap_graph_retained_class WHERE upid = ${upid} AND graph_sample_ts = ${ts}
)
WHERE chunks > 0 AND NOT EXISTS (
  SELECT 1 FROM heap_graph_thread AS thread JOIN heap_graph_object AS object ON object.id = thread.object_id
  JOIN heap_graph_class AS class ON class.id = object.type_id
  WHERE thread.upid = ${upid} AND thread.graph_sample_ts = ${ts} AND class.name = 'java.lang.VirtualThread')
UNION ALL
SELECT 'single_dump',
  'There is a single snapshot, which is normal: it shows what is large, but not what grows. To see growth, take'
  || ' another later and use `heapsql diff`' || iif(pid > 0, ', or record with continuous_dump_config.', '.')
FROM report_dump WHERE dump_count = 1
UNION ALL
SELECT 'obfuscated', 'Many class names look obfuscated. To restore them, pass --mapping with R8''s mapping.txt.'
FROM (
  SELECT sum(class_name REGEXP '^([a-z0-9]+\.)*[a-zA-Z][a-z0-9]?$') AS short_names, count(*) AS names
  FROM heap_graph_retained_class WHERE upid = ${upid} AND graph_sample_ts = ${ts}
)
WHERE short_names > max(20, names / 20);
