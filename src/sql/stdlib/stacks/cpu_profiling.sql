INCLUDE PERFETTO MODULE callstacks.stack_profile;

-- The samples with a stack that show where CPU time went.
CREATE PERFETTO VIEW cpu_profiling_samples AS
WITH
  -- Sessions that sample on something other than time, cycles or instructions.
  event_session AS (
    SELECT perf_session_id
    FROM perf_counter_track
    WHERE is_timebase AND (
      -- Modifiers may follow an event, as in page-faults:u.
      substr(name, 1, instr(name || ':', ':') - 1) IN (
        'page-faults', 'minor-faults', 'major-faults', 'alignment-faults', 'emulation-faults',
        'context-switches', 'cpu-migrations', 'cache-references', 'cache-misses', 'branch-instructions',
        'branch-misses', 'stalled-cycles-frontend', 'stalled-cycles-backend', 'dummy'
      )
      -- A tracepoint is group/name or group:name.
      OR name GLOB '*/*' OR name GLOB '*:*[^ukh]*'
    )
  ),
  sample AS (
    SELECT id, ts, utid, cpu, callsite_id, 'linux.perf' AS source
    FROM perf_sample
    WHERE callsite_id IS NOT NULL AND perf_session_id NOT IN event_session
    UNION ALL
    SELECT id, ts, utid, NULL, callsite_id, 'chrome' FROM cpu_profile_stack_sample
  )
SELECT sample.id, ts, utid, tid, thread.name AS thread_name, cpu AS ucpu, cpu, callsite_id, source
FROM sample
LEFT JOIN thread USING (utid)
ORDER BY ts, sample.id;

-- The stacks of those samples, with all threads added together.
CREATE PERFETTO VIEW cpu_profiling_summary_tree AS
SELECT * FROM __heapsql_sample_tree!(cpu_profiling_samples);
