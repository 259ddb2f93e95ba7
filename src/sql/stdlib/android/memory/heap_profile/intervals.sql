-- The time that each dump of a heap covers, and the bytes allocated in it. `retained` leaves out the stacks
-- that freed as many blocks as they allocated, or more; `delta` does not.
CREATE PERFETTO VIEW _android_heap_profile_intervals AS
WITH
  stack AS (
    SELECT
      min(id) AS id, upid, heap_name, ts, sum(count) AS count, sum(size) AS size,
      sum(max(size, 0)) AS allocated
    FROM heap_profile_allocation
    GROUP BY upid, heap_name, ts, callsite_id
  ),
  dump AS (
    SELECT
      min(id) AS id, upid, heap_name, ts,
      lag(ts, 1, trace_start()) OVER (PARTITION BY upid, heap_name ORDER BY ts) AS previous_ts,
      sum(iif(count > 0, size, 0)) AS retained,
      sum(allocated) AS allocated,
      sum(size) AS delta
    FROM stack
    GROUP BY upid, heap_name, ts
  ),
  interval AS (
    SELECT dump.*, iif(profile.ts < dump.ts, profile.ts, min(previous_ts + 1, dump.ts)) AS start_ts
    FROM dump
    JOIN heap_profile_sampling AS sampling USING (upid, heap_name, ts)
    JOIN heap_profile AS profile ON profile.id = sampling.id
  )
SELECT id, upid, heap_name, start_ts AS ts, ts - start_ts AS dur, retained, allocated, delta
FROM interval;
