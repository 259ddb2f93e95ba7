INCLUDE PERFETTO MODULE android.memory.heap_graph.oome;
INCLUDE PERFETTO MODULE counters.intervals;
INCLUDE PERFETTO MODULE linux.memory.process;

-- The readings of a process counter as spans: upid, ts, dur and value.
CREATE PERFETTO MACRO __heapsql_counter_spans(track_name Expr) RETURNS TableOrSubquery AS (
  WITH reading AS (
    SELECT counter.id, ts, upid AS track_id, value
    FROM process_counter_track AS track
    JOIN counter ON counter.track_id = track.id
    WHERE track.name = $track_name
  )
  SELECT track_id AS upid, ts, dur, cast_int!(value) AS value FROM counter_leading_intervals!(reading)
);

-- For each dump, the value of the span that starts closest to it, among those that cover it or start within
-- half a second after it. Memory is often read just after a dump rather than before.
CREATE PERFETTO MACRO __heapsql_nearest_span(spans TableOrSubquery) RETURNS TableOrSubquery AS (
  SELECT heap_graph_id, value
  FROM (
    SELECT
      dump.id AS heap_graph_id,
      value,
      row_number() OVER (PARTITION BY dump.id ORDER BY abs(span.ts - dump.ts), span.ts) AS nearness
    -- CROSS and + make each span look up its dumps by time, rather than try all of its process.
    FROM $spans AS span
    CROSS JOIN heap_graph AS dump
    WHERE +dump.upid = span.upid AND dump.ts BETWEEN span.ts - 500000000 AND span.ts + span.dur
  )
  WHERE nearness = 1
);

-- The totals of each dump, with the state of its process at the time.
CREATE PERFETTO VIEW android_heap_graph_stats AS
WITH totals AS MATERIALIZED (
  -- Going dump by dump saves sorting the objects.
  SELECT
    dump.id AS heap_graph_id,
    sum(self_size) AS total_heap_size,
    sum(native_size) AS total_native_alloc_registry_size,
    count(*) AS total_obj_count,
    sum(self_size * reachable) AS reachable_heap_size,
    sum(native_size * reachable) AS reachable_native_alloc_registry_size,
    sum(reachable) AS reachable_obj_count
  FROM heap_graph AS dump
  CROSS JOIN heap_graph_object AS object
  WHERE object.upid = dump.upid AND object.graph_sample_ts = dump.ts
  GROUP BY dump.id
)
SELECT
  dump.upid,
  dump.ts AS graph_sample_ts,
  dump.ts - process.start_ts AS process_uptime,
  total_heap_size,
  total_native_alloc_registry_size,
  total_obj_count,
  reachable_heap_size,
  reachable_native_alloc_registry_size,
  reachable_obj_count,
  oom_score.value AS oom_score_adj,
  anon_rss.value AS anon_rss_and_swap_size,
  dmabuf.value AS dmabuf_rss_size,
  dump.heap_size AS art_bytes_allocated,
  dump.dump_reason = 'OOME' OR (
    SELECT max(str_value = 'com.android.telemetry.art-outofmemory') FROM metadata WHERE name = 'trace_trigger'
  ) AS is_out_of_memory_error,
  oome.allocation_size_bytes AS oome_failing_allocation_size,
  oome.free_bytes_until_oom AS oome_remaining_art_free_bytes
FROM totals
JOIN heap_graph AS dump ON dump.id = totals.heap_graph_id
JOIN process USING (upid)
LEFT JOIN __heapsql_nearest_span!(__heapsql_counter_spans!('oom_score_adj')) AS oom_score USING (heap_graph_id)
LEFT JOIN __heapsql_nearest_span!(__heapsql_counter_spans!('mem.dmabuf_rss')) AS dmabuf USING (heap_graph_id)
LEFT JOIN __heapsql_nearest_span!(
  (SELECT upid, ts, dur, anon_rss_and_swap AS value FROM memory_rss_and_swap_per_process)
) AS anon_rss USING (heap_graph_id)
LEFT JOIN android_heap_graph_java_oome_details AS oome ON oome.id = (
  SELECT max(id) FROM android_heap_graph_java_oome_details WHERE heap_graph_id = dump.id
)
ORDER BY dump.upid, dump.ts;
