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
