INCLUDE PERFETTO MODULE heapsql.words;

-- The profiler whose file gave a heap its name: v8, jemalloc, heaptrack, massif or dhat. NULL for other heaps.
CREATE PERFETTO FUNCTION _heap_profiler(heap STRING) RETURNS STRING AS
SELECT profiler FROM (SELECT replace(str_value, '_heap_profile', '') AS profiler FROM metadata WHERE name = 'trace_type')
WHERE $heap || '.' GLOB profiler || '.*' LIMIT 1;

-- A profile that does not measure a heap counts as one dump of its own.
CREATE PERFETTO TABLE _heap_measured_dump AS
WITH
  graph AS (
    SELECT dump.upid, ts, _report_sum!(reachable_size + reachable_native_size) AS size,
      sum(reachable_count) AS count, _report_sum!(self_size + native_size) AS total_size,
      sum(object_count) AS total_count
    FROM heap_graph AS dump CROSS JOIN heap_graph_retained_class AS class ON class.upid = dump.upid AND graph_sample_ts = ts
    GROUP BY dump.id
  ),
  profile AS (
    SELECT * FROM heap_profile_total CROSS JOIN (
      SELECT upid, heap_name, ts, min(is_peak) AS is_added, min(has_frees) AS has_frees
      FROM heap_profile_sampling GROUP BY 1, 2, 3
    ) USING (upid, heap_name, ts)
  ),
  samples AS (
    SELECT p.id, sample_type_type AS name, sample_type_unit AS unit, _report_sum!(round(value)) AS size
    FROM aggregate_profile AS p LEFT JOIN aggregate_sample ON aggregate_profile_id = p.id
    WHERE scope <> 'jfr_file' AND (NOT EXISTS (SELECT 1 FROM heap_profile_allocation) OR sample_type_unit = 'nanoseconds')
    GROUP BY p.id HAVING count(value) OR scope = 'collapsed_stack_file' -- Whose counts may all be 0.
  ),
  dump(kind, upid, heap, ts, unit, size, count, total_size, total_count, profile_id, is_live, is_added) AS (
    SELECT 'graph', upid,
      iif((upid, ts) IN (SELECT upid, graph_sample_ts FROM heap_graph_v8_snapshot), 'javascript', 'java'), ts,
      'bytes', size, count, total_size, total_count, NULL, 1, 0 FROM graph
    UNION ALL
    SELECT 'profile', upid, heap_name, ts, 'bytes', unreleased_size, unreleased_count, total_size, total_count, NULL,
      has_frees, is_added
    FROM profile
    UNION ALL
    SELECT 'samples', NULL, name, 0, unit, size, NULL, size, NULL, id, 0, 0 FROM samples
  )
SELECT dense_rank() OVER (ORDER BY upid, kind, heap, profile_id) AS heap_id, *,
  sum(NOT is_added) OVER (PARTITION BY upid, kind, heap, profile_id ORDER BY ts) AS numbered_so_far
FROM dump ORDER BY heap_id, ts;

-- Every dump of every heap.
CREATE PERFETTO TABLE heap_dump AS
WITH
  summed AS (
    SELECT heap_id, upid, heap, max(kind <> 'profile' OR size <> 0 OR total_size <> 0) AS has_bytes,
      sum(NOT is_added) AS dump_count, max(size) AS peak_size,
      CASE
        WHEN kind = 'graph' THEN iif(heap = 'java', 'Java heap', 'JavaScript heap')
        WHEN kind = 'samples' THEN 'Profile ' || heap
        WHEN heap = 'unknown' THEN 'Heap profile'
        ELSE 'Heap ' || heap
      END AS subject
    FROM _heap_measured_dump GROUP BY heap_id
  ),
  whole AS MATERIALIZED (
    SELECT summed.*, process.name AS process_name, pid,
      concat_ws(' of ', subject, _report_process(process.name, pid)) AS name,
      (SELECT ts FROM _heap_measured_dump WHERE heap_id = summed.heap_id ORDER BY size DESC, is_added, ts DESC) AS peak_ts,
      (SELECT size FROM _heap_measured_dump WHERE heap_id = summed.heap_id ORDER BY is_added, ts DESC) AS last_size,
      (SELECT ts FROM _heap_measured_dump WHERE heap_id = summed.heap_id ORDER BY is_added, ts) AS first_ts,
      -- Valgrind counts time in instructions or bytes.
      NOT (heap REGEXP '^(massif|dhat)' AND EXISTS (SELECT 1 FROM metadata WHERE name = 'ts_unit' AND str_value <> 'ns')) AS has_clock
    FROM summed LEFT JOIN process AS process USING (upid)
  )
SELECT dump._auto_id + 1 AS id, heap_id, process_name, pid, kind, dump.upid, dump.heap, ts, unit, size, count, total_size,
  total_count, profile_id, is_live, is_added, has_bytes,
  -- The dumps that the recorder adds at peaks have no number.
  iif(is_added, NULL, numbered_so_far) AS dump, dump_count, numbered_so_far - (NOT is_added) AS dumps_before,
  ts = peak_ts AS is_peak, peak_size, last_size, iif(has_clock, round((ts - first_ts) / 1e9, 3), NULL) AS seconds, subject,
  CASE
    WHEN is_added THEN iif(ts = peak_ts, 'its peak', 'an earlier peak')
    ELSE printf('dump %d of %d', numbered_so_far, dump_count)
      || iif(ts = peak_ts AND numbered_so_far < dump_count, ' (its peak)', '')
  END AS moment,
  name
FROM whole CROSS JOIN _heap_measured_dump AS dump USING (heap_id) ORDER BY id;

-- Of several dumps or profiles that were loaded together: each one's process, its last dump's time, and its place in that
-- process's series, from 1.
CREATE PERFETTO VIEW heap_series_file AS
SELECT *, row_number() OVER (PARTITION BY upid ORDER BY ts) AS position
FROM (
  SELECT trace_id, max(str_value) AS file_name, max(int_value) FILTER (WHERE name = 'series_upid') AS upid,
    max(int_value) FILTER (WHERE name = 'series_ts') AS ts
  FROM metadata WHERE name IN ('series_file', 'series_upid', 'series_ts') GROUP BY trace_id
);

-- Only some of massif's snapshots have stacks, and seldom the last. So its heaps go by the largest dump that has them,
-- and the last that has them stands for the end.
CREATE PERFETTO TABLE _heap_leading_dump AS
WITH
  dump AS MATERIALIZED (SELECT * FROM heap_dump WHERE heap IN ('massif', 'massif.pages') AND size > 0),
  stackless AS MATERIALIZED (
    SELECT upid, ts, size FROM heap_profile_allocation
    WHERE callsite_id IN (
      SELECT callsite.id FROM stack_profile_frame AS frame JOIN stack_profile_callsite AS callsite ON frame_id = frame.id
      WHERE name = '[no stacks in this snapshot]')
    LIMIT iif(EXISTS (SELECT 1 FROM dump), -1, 0)
  )
SELECT heap_id, id, size, last_id FROM (
  SELECT heap_id, id, size, max(id) OVER (PARTITION BY heap_id) AS last_id,
    row_number() OVER (PARTITION BY heap_id ORDER BY size DESC, ts DESC) AS place FROM dump
  WHERE _heap_profiler(heap) NOT NULL AND (SELECT total(size) FROM stackless WHERE upid = dump.upid AND ts <= dump.ts) = 0
)
WHERE place = 1;

-- The dump of each heap that `report` starts with, and the order of the heaps there.
CREATE PERFETTO VIEW heap_usual_dump AS
SELECT id, row_number() OVER (ORDER BY kind = 'profile' AND NOT is_live, size DESC, total_size DESC, heap_id) AS rank
FROM heap_dump AS d
WHERE has_bytes AND ifnull(id = (SELECT id FROM _heap_leading_dump WHERE heap_id = d.heap_id),
  iif(kind = 'profile' AND is_live AND peak_size > 2.0 * max(last_size, 0), is_peak, dump = dump_count));

-- Whether a heap's profiler tells what has been allocated and freed. If not, its totals only add up the rises of what is live.
CREATE PERFETTO FUNCTION _heap_has_totals(heap_id LONG) RETURNS BOOL AS
SELECT
  CASE
    WHEN _heap_profiler(heap) IN ('v8', 'massif') THEN 0
    WHEN _heap_profiler(heap) = 'jemalloc' THEN total_size > size
    WHEN heap IN ('inuse_space', 'inuse-space', 'heap-space', 'heap-live-size') AND dump_count > 1 THEN
      total_size > size OR EXISTS (SELECT 1 FROM aggregate_profile WHERE sample_type_type = 'alloc_space')
    ELSE 1
  END
FROM heap_dump WHERE heap_id = $heap_id ORDER BY total_size = 0, ts LIMIT 1;

-- What a dump holds, in a sentence or two.
CREATE PERFETTO FUNCTION heap_dump_summary(dump_id LONG) RETURNS STRING AS
SELECT
  CASE
    WHEN kind = 'samples' THEN 'The samples add up to ' || _report_amount(size, unit) || '. The profile does not say that they are'
      || ' live memory, so it shows what is costly but not what leaks.'
    WHEN kind = 'graph' THEN
      _report_bytes(size) || ' in ' || _report_counted(count, 'reachable object') || (
        SELECT iif(total(reachable_native_size) > 0,
          ', of which ' || _report_bytes(total(reachable_native_size)) || ' is native memory that they own', '')
        FROM heap_graph_retained_class WHERE upid = d.upid AND graph_sample_ts = d.ts
      ) || iif(total_size > size, '. Another ' || _report_bytes(total_size - size) || ' is garbage.', '.')
    WHEN heap = 'heaptrack.temporary' THEN
      _report_bytes(total_size) || ' in ' || _report_counted(total_count, 'temporary allocation')
      || ', each freed before anything else was allocated or freed.'
    WHEN NOT is_live THEN
      _report_bytes(total_size) || ' allocated' || iif(total_count IS NULL, '', ' in ' || _report_counted(total_count, 'allocation'))
      || '. The profile does not say how much of that has been freed.'
    ELSE
      _report_bytes(size) || ' live' || iif(count IS NULL, '', ' in ' || _report_counted(count, 'allocation'))
      || iif(_heap_has_totals(heap_id) AND NOT (is_added AND _heap_profiler(heap) IS 'dhat'),
        ', of ' || _report_bytes(total_size) || ' allocated.', '.')
  END
  || CASE
    WHEN dump < dump_count AND NOT is_peak AND id IN (SELECT id FROM _heap_leading_dump) THEN
      ' The peak (--dump peak) has ' || _report_bytes(peak_size) || ', but no stacks.'
    WHEN is_peak AND size > last_size THEN ' The last dump (--dump -1) has ' || _report_bytes(last_size) || '.'
    WHEN peak_size > 1.1 * size AND size >= 0 THEN ' The peak (--dump peak) has ' || _report_bytes(peak_size) || '.'
    ELSE ''
  END
FROM heap_dump AS d WHERE id = $dump_id;

-- How the heap's size went from its first dump to this one, with a chart of at most 12 evenly spaced dumps.
CREATE PERFETTO FUNCTION heap_trend(dump_id LONG) RETURNS TABLE(growth LONG, trend STRING) AS
WITH
  last AS MATERIALIZED (SELECT * FROM heap_dump WHERE id = $dump_id AND dumps_before > 0),
  drawn AS MATERIALIZED (
    SELECT t.dump, t.ts, t.size FROM last JOIN heap_dump AS t USING (heap_id)
    WHERE t.id = last.id OR t.dump <= last.dumps_before
      AND (t.dump = 1 OR (t.dump - 1) * 11 / last.dumps_before > (t.dump - 2) * 11 / last.dumps_before)
  )
SELECT last.size - first.size AS growth,
  printf('Over %s%s it went from %s to %s: ', _report_counted(last.dumps_before + 1, 'dump'),
    iif(last.seconds, printf(' and %g s', last.seconds), ''), _report_bytes(first.size), _report_bytes(last.size))
  || (SELECT group_concat(_report_bar(size, (SELECT max(size) FROM drawn)), '' ORDER BY ts) FROM drawn) AS trend
FROM last, drawn AS first WHERE first.dump = 1;
