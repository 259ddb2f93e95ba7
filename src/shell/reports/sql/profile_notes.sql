WITH
  sampling AS (
    SELECT from_startup, dump_at_max, requested_interval_bytes AS requested,
      CASE
        WHEN EXISTS (SELECT 1 FROM metadata WHERE name = 'trace_attribute.recorder') THEN 'heapsql'
        WHEN (SELECT pid > 0 FROM report_dump) THEN 'heapprofd'
      END AS recorder,
      -- Android 10 leaves the interval out of its dumps.
      ifnull(interval_bytes, (
        SELECT CAST(regexp_extract(str_value, 'sampling_interval_bytes: (\d+)') AS INT) FROM metadata
        WHERE name = 'trace_config_pbtxt')) AS interval
    FROM heap_profile_sampling WHERE upid = ${upid} AND heap_name = ${heap} AND ts = ${ts} LIMIT 1
  ),
  resident AS (
    SELECT name, value AS size FROM process_counter_track AS track CROSS JOIN counter ON track_id = track.id
    WHERE upid = ${upid} AND name IN ('mem.rss.anon', 'mem.rss') AND value > 0
    ORDER BY name DESC, abs(counter.ts - ${ts} * 1.0) LIMIT 1
  ),
  profiled AS (
    -- Memory that was freed often stays resident, so it is the peaks that should explain the RSS.
    SELECT total(size) AS size FROM report_dumps WHERE upid = ${upid} AND is_live AND is_peak
  ),
  engine AS (
    SELECT column1 AS name, report_plain!(label) AS function
    FROM (SELECT DISTINCT label FROM report_function) CROSS JOIN (VALUES
      ('Unity', 'UnityDefaultAllocator*'), ('Unity', 'DynamicHeapAllocator*'), ('Unity', 'MemoryManager::*llocate(*'),
      ('Unreal Engine', 'FMalloc*::*'), ('Unreal Engine', 'FMemory::*lloc*'), ('Godot', 'Memory::*alloc_static*'),
      ('V8', 'v8::internal::*Allocator::*'), ('Python', '_PyObject_Malloc'), ('Python', '_PyMem_RawMalloc'))
    CROSS JOIN heap_profile_function AS function ON function.name = label
    WHERE label GLOB column2 AND upid = ${upid} AND heap_name = ${heap} AND ts = ${ts}
      AND 10 * cumulative_unreleased_size >= (SELECT max(size, 1) FROM report_dump)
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
WHERE ${heap} = 'com.android.art'
UNION ALL
SELECT 'churn',
  'The profile has only what was allocated, so it shows churn and not leaks. To find a leak, take one of the memory'
  || ' in use, such as inuse_space.'
FROM report_dump WHERE NOT is_live AND heap <> 'com.android.art'
UNION ALL
SELECT 'custom_allocator',
  printf('The profile shows at most %s, but the process has %s resident%s. That points to a custom allocator or mmap%s. %s',
    report_bytes(profiled.size), report_bytes(resident.size), iif(name = 'mem.rss', '', ' and not backed by files'),
    iif(from_startup, '', ', or to memory from before the profile began'), text)
FROM resident, profiled, sampling, advice
WHERE resident.size > 4 * profiled.size + (16 << 20) AND (SELECT is_live FROM report_dump)
UNION ALL
SELECT 'possible_custom_allocator',
  printf('The top frames are %s''s allocator (%s). The engine may take most of its memory from mmap, so the %s'
    || ' here could be a small part of it; the trace has no RSS to compare with. %s',
    name, function, (SELECT report_bytes(size) FROM report_dump), text)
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
    ELSE ' To see growth, take another profile later and use `heapsql diff`.'
  END
FROM report_dump, sampling WHERE dump_count = 1
UNION ALL
SELECT 'earlier_peak',
  printf('The heap was much larger at its peak, with %s. Memory that is freed at exit shows there: pass --dump peak.',
    report_bytes(peak.size))
FROM report_dump AS d JOIN report_dumps AS peak USING (heap_id)
WHERE peak.is_peak AND peak.ts < d.ts AND peak.size > 2.0 * d.size AND peak.id NOT IN (${shown_dumps})
UNION ALL
SELECT 'sampling',
  CASE
    WHEN interval = 1 THEN 'The sampling interval is 1 byte, so sizes are exact and not estimates.'
    WHEN interval > 1 THEN
      printf('Sizes are estimates: the sampling interval is %,d bytes%s, so amounts not far above that are noise.%s',
        interval, iif(interval > requested, printf(' (raised from %,d to keep up)', requested), ''),
        iif(recorder = 'heapprofd', ' Counts are of the sampled allocations only.', ''))
    ELSE 'The trace does not give its sampling interval. If it was sampled, sizes are estimates.'
  END
FROM sampling
UNION ALL
SELECT 'standard_library',
  'Much of this is allocated inside the C++ library. To give it to the callers, pass --skip ''std::*''.'
WHERE 4 * (
  SELECT total(size) FROM (SELECT name, total(size) AS size FROM report_site GROUP BY name)
  WHERE report_plain!(name) GLOB 'std::*') > (SELECT max(size, 0) FROM report_dump)
UNION ALL
SELECT 'late_start', 'Profiling began after the process did, so memory from before then is not seen.'
FROM sampling, report_dump WHERE NOT from_startup AND pid > 0 AND is_live
UNION ALL
SELECT 'unwinding',
  'Some stacks end in ' || label || ', where the profiler could unwind no further. Their inner frames are right.'
FROM (
  SELECT label FROM report_function AS function CROSS JOIN report_node ON function_id = function.id
  WHERE label GLOB 'ERROR *' AND +parent_id IS NULL LIMIT 1
)
UNION ALL
SELECT 'missing_symbols',
  'Some frames have no symbols, and go by their library, as in [' || report_library(mapping_name) || '].'
  || iif(EXISTS (SELECT 1 FROM report_unnamed WHERE build_id <> ''),
    ' To name them, pass --symbols DIR with unstripped binaries that have the listed build ids.',
    ' The profile has no build ids to find symbols by, so symbolize it with the tool that wrote it.')
FROM (SELECT mapping_name, max(size), count(*) AS libraries FROM report_unnamed) WHERE libraries;
