INCLUDE PERFETTO MODULE heapsql.dumps;
INCLUDE PERFETTO MODULE heapsql.stacks;

-- JDK 19 to 21 list neither virtual threads nor what the frames of those that are parked hold.
CREATE PERFETTO FUNCTION heap_graph_lacks_frames(dump_id LONG) RETURNS BOOL AS
SELECT kind = 'graph' AND EXISTS (
    SELECT 1 FROM heap_graph_retained_class AS class
    WHERE class_name = 'jdk.internal.vm.StackChunk' AND reachable_count AND class.upid = dump.upid AND graph_sample_ts = ts)
  AND NOT EXISTS (
    SELECT 1 FROM heap_graph_thread AS t JOIN heap_graph_object AS object ON object.id = t.object_id
    JOIN heap_graph_class AS class ON class.id = object.type_id
    WHERE t.upid = dump.upid AND t.graph_sample_ts = ts AND class.name = 'java.lang.VirtualThread')
FROM heap_dump AS dump WHERE id = $dump_id;

-- What could mislead in a heap dump.
CREATE PERFETTO FUNCTION heap_graph_notes(dump_id LONG) RETURNS TABLE(kind STRING, summary STRING) AS
WITH dump AS MATERIALIZED (SELECT * FROM heap_dump WHERE id = $dump_id AND kind = 'graph')
SELECT 'out_of_memory' AS kind,
  printf('The dump was taken at an OutOfMemoryError, with %s asked for and %s free.',
    _report_bytes(allocation_size_bytes), _report_bytes(total_bytes_free)) AS summary
FROM heap_graph AS graph JOIN android_heap_graph_java_oome_details ON heap_graph_id = graph.id
WHERE upid = (SELECT upid FROM dump) AND ts = (SELECT ts FROM dump)
UNION ALL
SELECT 'out_of_memory',
  'The dump was taken at an OutOfMemoryError in ' || iif(name <> '', 'the thread "' || name || '"', 'an unnamed thread')
  || ifnull((
    SELECT ', at ' || class_name || '.' || method_name || ifnull(' (' || source_file || ':' || line_number || ')', '')
    FROM heap_graph_thread_frame WHERE thread_id = thread.id AND depth > 0
    ORDER BY class_name REGEXP '^(java|jdk|sun)\.', depth LIMIT 1), '')
  || '. That thread asked last, and need not be the one that holds the memory.'
FROM heap_graph_thread AS thread WHERE is_out_of_memory AND upid = (SELECT upid FROM dump) AND graph_sample_ts = (SELECT ts FROM dump)
UNION ALL
-- Each collection queues a few objects, so only many, or large ones, are a backlog.
SELECT 'finalizer_backlog',
  printf('The finalizer queue has %s, mostly %s, and keeps %s alive. They are freed only once the finalizer thread'
    || ' has run their finalize(), so it is blocked or too slow.', _report_counted(count, 'object'), class_name,
    _report_bytes(size))
FROM (
  SELECT class_name, sum(count(*)) OVER () AS count, sum(sum(held_size)) OVER () AS size
  FROM heap_graph_finalizer_queue WHERE upid = (SELECT upid FROM dump) AND graph_sample_ts = (SELECT ts FROM dump)
  GROUP BY class_name ORDER BY sum(held_size) DESC LIMIT 1
)
WHERE count >= 1000 OR count > 1 AND size >= min(512 << 10, (SELECT size / 20 FROM dump))
UNION ALL
SELECT 'virtual_threads',
  printf('This JVM left the frames of virtual threads out of the dump. What only they hold is alive, so the %s'
    || ' of garbage may be theirs. JDK 22 and later dump those frames.', _report_bytes(total_size - size))
FROM dump WHERE heap_graph_lacks_frames(id)
UNION ALL
SELECT 'single_dump',
  'There is a single snapshot, which is normal: it shows what is large, but not what grows. To see growth, take'
  || ' another later and use `heapsql diff`' || iif(pid > 0 AND heap = 'java', ', or record with continuous_dump_config.', '.')
FROM dump WHERE dump_count = 1
UNION ALL
SELECT 'obfuscated', 'Many class names look obfuscated. To restore them, pass --mapping with R8''s mapping.txt.'
FROM (
  SELECT sum(class_name REGEXP '^([a-z0-9]+\.)*[a-zA-Z][a-z0-9]?$') AS short_names, count(*) AS names
  FROM heap_graph_retained_class WHERE upid = (SELECT upid FROM dump) AND graph_sample_ts = (SELECT ts FROM dump)
)
WHERE short_names > max(20, names / 20);

-- The libraries that have frames without names, and the bytes on stacks with such a frame.
CREATE PERFETTO FUNCTION heap_profile_missing_symbols(dump_id LONG)
RETURNS TABLE(name STRING, mapping_name STRING, build_id STRING, size LONG, percent DOUBLE) AS
WITH
  dump AS MATERIALIZED (SELECT * FROM heap_dump WHERE id = $dump_id AND kind = 'profile'),
  unnamed AS (
    SELECT mapping_name, build_id, max(cumulative_unreleased_size) AS size
    FROM (
      SELECT name AS mapping_name, build_id FROM stack_profile_mapping
      WHERE id IN (SELECT mapping_id FROM _heap_function WHERE is_unnamed AND NOT is_allocator) GROUP BY 1, 2
    )
    CROSS JOIN heap_profile_function USING (mapping_name)
    WHERE upid = (SELECT upid FROM dump) AND heap_name = (SELECT heap FROM dump) AND ts = (SELECT ts FROM dump) AND +name IN ('', 'unknown', '[unknown]')
      AND cumulative_unreleased_size > 0
    GROUP BY mapping_name, build_id
  )
SELECT _report_library(mapping_name) AS name, mapping_name, nullif(build_id, '') AS build_id, size,
  _report_percent(size, (SELECT size FROM dump)) AS percent
FROM unnamed ORDER BY size DESC, name;

-- What could mislead in a heap profile.
CREATE PERFETTO FUNCTION heap_profile_notes(dump_id LONG) RETURNS TABLE(kind STRING, summary STRING) AS
WITH
  dump AS MATERIALIZED (SELECT * FROM heap_dump WHERE id = $dump_id AND kind = 'profile'),
  unnamed AS MATERIALIZED (SELECT * FROM heap_profile_missing_symbols($dump_id)),
  sampling AS (
    SELECT from_startup, dump_at_max, requested_interval_bytes AS requested,
      CASE
        WHEN _heap_profiler(heap_name) NOT NULL THEN _heap_profiler(heap_name)
        WHEN EXISTS (SELECT 1 FROM metadata WHERE name = 'trace_attribute.recorder') THEN 'heapsql'
        WHEN (SELECT pid > 0 AND upid NOT IN (SELECT upid FROM heap_series_file) FROM dump) THEN 'heapprofd'
      END AS recorder,
      -- Android 10 leaves the interval out of its dumps.
      ifnull(interval_bytes, (
        SELECT CAST(regexp_extract(str_value, 'sampling_interval_bytes: (\d+)') AS INT) FROM metadata
        WHERE name = 'trace_config_pbtxt')) AS interval
    FROM heap_profile_sampling WHERE upid = (SELECT upid FROM dump) AND heap_name = (SELECT heap FROM dump) AND ts = (SELECT ts FROM dump) LIMIT 1
  ),
  resident AS (
    SELECT name, value AS size FROM process_counter_track AS track CROSS JOIN counter ON track_id = track.id
    WHERE upid = (SELECT upid FROM dump) AND name IN ('mem.rss.anon', 'mem.rss') AND value > 0
    ORDER BY name DESC, abs(counter.ts - (SELECT ts FROM dump) * 1.0) LIMIT 1
  ),
  profiled AS (
    -- Memory that was freed often stays resident, so it is the peaks that should explain the RSS.
    SELECT total(size) AS size FROM heap_dump WHERE upid = (SELECT upid FROM dump) AND is_live AND is_peak
  ),
  -- A recording that does not give these may have had guards, with the default quarantine.
  guard AS (
    SELECT recorder IS 'heapsql' AND ifnull((SELECT max(int_value) FROM metadata WHERE name = 'trace_attribute.guard'), 1) AS is_on,
      ifnull((SELECT max(int_value) FROM metadata WHERE name = 'trace_attribute.quarantine'), 64 << 20) AS quarantine
    FROM sampling
  ),
  -- The most that is resident besides the bytes asked for. A block costs malloc up to 32 bytes, heapsql's recorder 80 if
  -- it is sampled, and guards 160. The quarantine counts a block as its size and 64, and may take four times that.
  overhead AS (
    SELECT total(32.0 * count + iif(recorder IS 'heapsql', 80.0 * min(count, size / ifnull(interval, 1)), 0)
      + iif(is_on AND heap = 'libc.malloc', 160.0 * count + min(total_size + 256.0 * total_count, 4.0 * quarantine), 0)) AS size
    FROM sampling, guard, (
      SELECT heap, max(size) AS size, max(count) AS count, max(total_size) AS total_size, max(total_count) AS total_count
      FROM heap_dump WHERE upid = (SELECT upid FROM dump) AND kind = 'profile' AND is_live GROUP BY heap
    )
  ),
  engine AS (
    SELECT column1 AS name, _report_plain!(label) AS function
    FROM (SELECT DISTINCT label FROM _heap_function) CROSS JOIN (VALUES
      ('Unity', 'UnityDefaultAllocator*'), ('Unity', 'DynamicHeapAllocator*'), ('Unity', 'MemoryManager::*llocate(*'),
      ('Unreal Engine', 'FMalloc*::*'), ('Unreal Engine', 'FMemory::*lloc*'), ('Godot', 'Memory::*alloc_static*'),
      ('V8', 'v8::internal::*Allocator::*'), ('Python', '_PyObject_Malloc'), ('Python', '_PyMem_RawMalloc'))
    CROSS JOIN heap_profile_function AS function ON function.name = label
    WHERE label GLOB column2 AND upid = (SELECT upid FROM dump) AND heap_name = (SELECT heap FROM dump) AND ts = (SELECT ts FROM dump)
      AND 10 * cumulative_unreleased_size >= (SELECT max(size, 1) FROM dump)
    ORDER BY cumulative_unreleased_size DESC LIMIT 1
  ),
  advice(text) AS (VALUES (
    'Only what goes through malloc is profiled. To see the rest, switch the allocator to malloc (Unity:'
    || ' -systemallocator), or have it report a heap of its own (AHeapProfile_registerHeap, or heapsql_record.h).'
    || ' To find its mappings, use `dumpsys meminfo` or linux.smaps on Android, and `heapsql record --mmap` on Linux.'
  ))
SELECT 'churn' AS kind,
  'com.android.art is a sample of Java allocations with no frees, so it shows churn and not leaks: most of these'
  || ' bytes are garbage by now. To find a Java leak, take a heap dump (android.java_hprof, or `am dumpheap`).'
  AS summary
WHERE (SELECT heap FROM dump) = 'com.android.art'
UNION ALL
SELECT 'churn',
  'The profile has only what was allocated, so it shows churn and not leaks. To find a leak, take one of the memory'
  || ' in use, such as inuse_space.'
FROM dump WHERE NOT is_live AND heap NOT IN ('com.android.art', 'heaptrack.temporary', 'jfr.allocations')
UNION ALL
SELECT 'churn', 'These are allocations with no frees, so they show churn and not leaks: most of these bytes are garbage by now.'
FROM dump WHERE heap = 'jfr.allocations'
UNION ALL
SELECT 'churn',
  'Temporary allocations cost time, and are no leak. To rank them by number, use `heapsql top --heap heaptrack.temporary'
  || ' --sort count`.'
FROM dump WHERE heap = 'heaptrack.temporary'
UNION ALL
SELECT 'overhead',
  printf('Massif counts another %s of extra bytes, for headers and rounding.', _report_bytes(value))
FROM (
  SELECT value FROM dump CROSS JOIN process_counter_track AS track USING (upid) CROSS JOIN counter ON track_id = track.id
  WHERE heap = 'massif' AND track.name = 'massif.extra' AND counter.ts <= dump.ts ORDER BY counter.id DESC LIMIT 1
)
WHERE value > 0
UNION ALL
SELECT 'few_stacks',
  'Massif kept stacks for only some snapshots. To see them in all, and so at the end, record with --detailed-freq=1.'
FROM dump WHERE heap IN ('massif', 'massif.pages')
  AND EXISTS (SELECT 1 FROM _heap_function WHERE name = '[no stacks in this snapshot]')
UNION ALL
SELECT 'custom_allocator',
  printf('The profile shows at most %s, but the process has %s resident%s. That points to a custom allocator or mmap%s. %s',
    _report_bytes(profiled.size), _report_bytes(resident.size), iif(name = 'mem.rss', '', ' and not backed by files'),
    iif(from_startup, '', ', or to memory from before the profile began'), text)
FROM resident, profiled, overhead, sampling, advice
WHERE resident.size > 4 * profiled.size + overhead.size + (16 << 20) AND (SELECT is_live FROM dump)
  AND recorder IS NOT 'heaptrack' -- Its own tables are resident too.
UNION ALL
SELECT 'possible_custom_allocator',
  printf('The top frames are %s''s allocator (%s). The engine may take most of its memory from mmap, so the %s'
    || ' here could be a small part of it; the trace has no RSS to compare with. %s',
    name, function, (SELECT _report_bytes(size) FROM dump), text)
FROM engine, advice WHERE NOT EXISTS (SELECT 1 FROM resident)
UNION ALL
SELECT 'single_dump',
  CASE
    WHEN dump_at_max THEN 'This one snapshot is the heap at its peak, as dump_at_max asks.'
    WHEN peak_size > last_size THEN 'There are only the peak and the end, which show what is large, but not what grows.'
    ELSE 'There is a single snapshot, which is normal: it shows what is large, but not what grows.'
  END
  || CASE recorder
    WHEN 'heapsql' THEN ' For more, record with --every 5s, or use `heapsql diff` on two traces.'
    WHEN 'heapprofd' THEN
      ' For more, record with continuous_dump_config { dump_interval_ms: 5000 }, or use `heapsql diff` on two traces.'
    WHEN 'dhat' THEN ' To compare two runs, use `heapsql diff`.'
    WHEN 'heaptrack' THEN ' To compare two runs, use `heapsql diff`.'
    ELSE ' To see growth, take another profile later and use `heapsql diff`.'
  END
FROM dump, sampling WHERE dump_count = 1 AND heap NOT IN ('heaptrack.temporary', 'jfr.allocations')
UNION ALL
SELECT 'earlier_peak',
  printf('The heap was much larger at its peak, with %s. Memory that is freed at exit shows there: pass --dump peak.',
    _report_bytes(peak.size))
FROM dump AS d JOIN heap_dump AS peak USING (heap_id)
WHERE peak.is_peak AND peak.ts < d.ts AND peak.size > 2.0 * d.size
UNION ALL
SELECT 'sampling',
  CASE
    WHEN interval = 1 THEN 'The sampling interval is 1 byte, so sizes are exact and not estimates.'
    WHEN interval > 1 THEN
      printf('Sizes are estimates: the sampling interval is %,d bytes%s, so amounts not far above that are noise.%s',
        interval, iif(interval > requested, printf(' (raised from %,d to keep up)', requested), ''),
        iif(recorder = 'heapprofd', ' Counts are of the sampled allocations only.', ''))
    WHEN recorder = 'jfr' THEN
      'Sizes are estimates: an event stands for all that its thread has allocated since the one before. So a thread''s first'
      || ' may carry bytes from before the recording, on a stack that did not allocate them.'
    ELSE 'The trace does not give its sampling interval. If it was sampled, sizes are estimates.'
  END
FROM sampling
UNION ALL
SELECT 'late_start', 'Profiling began after the process did, so memory from before then is not seen.'
FROM sampling, dump WHERE NOT from_startup AND is_live AND (recorder IN ('heapprofd', 'heaptrack') OR recorder = 'heapsql' AND pid > 0)
UNION ALL
SELECT 'unwinding',
  'Some stacks end in ' || label || ', where the profiler could unwind no further. Their inner frames are right.'
FROM (
  SELECT name AS label FROM heap_profile_flame_tree
  WHERE upid = (SELECT upid FROM dump) AND heap_name = (SELECT heap FROM dump) AND ts = (SELECT ts FROM dump) AND parent_id IS NULL AND cumulative_total_size <> 0
    AND name IN (SELECT label FROM _heap_function WHERE label GLOB 'ERROR *')
  LIMIT iif(EXISTS (SELECT 1 FROM _heap_function WHERE label GLOB 'ERROR *'), 1, 0)
)
UNION ALL
SELECT 'missing_symbols',
  'Some frames have no symbols, and go by their library, as in [' || _report_library(mapping_name) || '].'
  || CASE
    WHEN EXISTS (SELECT 1 FROM unnamed WHERE build_id <> '') THEN
      ' To name them, pass --symbols DIR with unstripped binaries that have the listed build ids.'
    WHEN recorder = 'jemalloc' THEN ' To name them, pass --symbols DIR with unstripped binaries of the build that ran.'
    WHEN recorder IN ('heaptrack', 'massif', 'dhat') THEN ' To name them, record again with binaries that have symbols.'
    ELSE ' The profile has no build ids to find symbols by, so symbolize it with the tool that wrote it.'
  END
FROM (SELECT mapping_name, max(size), count(*) AS libraries FROM unnamed) LEFT JOIN sampling WHERE libraries
UNION ALL
SELECT 'changed_binary',
  mapping_name || ' gives no names, because it is newer than the profile or has other code. If it is the build that ran,'
  || ' pass it with --symbols.'
FROM unnamed WHERE mapping_name IN (SELECT str_value FROM metadata WHERE name = 'changed_binary');

-- What is wrong with the trace, for people. It has no row if nothing is.
CREATE PERFETTO VIEW _heap_damage AS
SELECT group_concat(cause, '; ') AS causes
FROM (SELECT DISTINCT name || ifnull(': ' || rtrim(message, '.'), '') AS cause FROM trace_damage) HAVING count(*);

-- What could mislead in the trace as a whole, for a reader who sees the dumps in this JSON array.
CREATE PERFETTO FUNCTION heap_trace_notes(shown_ids STRING) RETURNS TABLE(kind STRING, summary STRING) AS
SELECT 'data_loss' AS kind,
  'The trace is damaged or lost data' || ifnull(' (' || (SELECT causes FROM _heap_damage) || ')', '')
  || ', so sizes may be wrong'
  || iif(EXISTS (SELECT 1 FROM heap_dump WHERE kind = 'graph'), ', and live objects may seem to be garbage', '')
  || iif(EXISTS (SELECT 1 FROM heap_dump WHERE kind = 'profile'), ', and freed memory may seem to leak', '') || '.'
  || iif(max(name GLOB '*buf*' OR name GLOB '*packet_loss*'),
    ' A buffer overflowed: record again with a larger size_kb or shmem_size_bytes, or with block_client: true.', '')
  AS summary
FROM trace_damage WHERE name NOT GLOB 'perf_*' HAVING count(*)
UNION ALL
SELECT 'redacted',
  'The dump is redacted. Sizes and paths are right, but it has no text or values, so duplicates cannot be found, threads'
  || ' have no names, and primitive fields read as 0.'
WHERE EXISTS (SELECT 1 FROM stats WHERE name = 'hprof_redacted' AND value)
UNION ALL
SELECT 'series',
  CASE
    WHEN count(*) = 1 THEN 'The files are taken as one process: '
    WHEN EXISTS (SELECT 1 FROM metadata WHERE name = 'series_lacks_order') THEN
      'Nothing in the files or their names tells their order. To see what grows, number the names, or use `heapsql diff'
      || printf(' BEFORE AFTER` or --baseline. They are taken as %d heaps: ', count(*))
    ELSE printf('The files are of %d processes or runs, each with its own heap: ', count(*))
  END
  || group_concat(files, '; ') FILTER (WHERE place <= 5) || iif(count(*) > 5, printf('; and %d more', count(*) - 5), '') || '.'
FROM (
  SELECT row_number() OVER (ORDER BY count(*) DESC, upid) AS place,
    max(file_name) FILTER (WHERE position = 1) || iif(count(*) = 1, '',
      printf(' to %s (%,d files)', max(file_name) FILTER (WHERE position = file_count), count(*))) AS files
  FROM (SELECT *, count(*) OVER (PARTITION BY upid) AS file_count FROM heap_series_file) GROUP BY upid
)
HAVING count(*)
UNION ALL
SELECT 'no_roots',
  'The heap dump has no roots, as when its end is cut off, so every object counts as garbage and has no path.'
  || ' `heapsql top --total` still shows the classes.'
WHERE EXISTS (SELECT 1 FROM heap_dump WHERE id IN (SELECT value FROM json_each($shown_ids)) AND kind = 'graph' AND count = 0)
UNION ALL
SELECT 'no_heap_data',
  iif(EXISTS (SELECT 1 FROM heap_profile_sampling),
    'A heap was profiled, but no allocation was sampled. The program may allocate less than the sampling interval,'
    || ' or not through malloc.'
    || iif(_heap_profiler('jemalloc') IS NULL, '', ' jemalloc also samples nothing until prof_active is true.'),
    'The trace has no heap dump or heap profile'
    || iif(EXISTS (SELECT 1 FROM perf_sample), ', only CPU samples (the table perf_sample)', '')
    || '. On Android, add the data source android.heapprofd or android.java_hprof, and make the app profileable'
    || ' or debuggable. On Linux, use `heapsql record`.')
WHERE NOT EXISTS (SELECT 1 FROM heap_dump WHERE has_bytes)
  AND NOT EXISTS (SELECT 1 FROM trace_damage WHERE name = 'memory_packet_skipped')
  AND NOT EXISTS (SELECT 1 FROM metadata WHERE name = 'trace_type' AND str_value = 'jfr') -- It has notes of its own.
UNION ALL
SELECT 'other_heaps',
  'Not shown: ' || group_concat(name, '; ') FILTER (WHERE place <= 3)
  || iif(count(*) > 3, printf('; and %d more', count(*) - 3), '') || '. Choose with --process and --heap.'
FROM (
  SELECT concat_ws(' of ', heap, _report_process(process_name, pid)) AS name,
    row_number() OVER (ORDER BY size DESC) AS place
  FROM heap_dump
  WHERE is_peak AND has_bytes
    AND heap_id NOT IN (SELECT heap_id FROM heap_dump WHERE id IN (SELECT value FROM json_each($shown_ids)))
)
HAVING count(*);
