INCLUDE PERFETTO MODULE counters.intervals;
INCLUDE PERFETTO MODULE linux.memory.process;

-- The most resident memory that each process has had so far. A counter without a sample counts as 0.
CREATE PERFETTO VIEW memory_rss_high_watermark_per_process AS
WITH peak AS (
  SELECT
    0 AS id, ts, upid AS track_id,
    max(ifnull(anon_rss, 0) + ifnull(file_rss, 0) + ifnull(shmem_rss, 0))
      OVER (PARTITION BY upid ORDER BY ts) AS value
  FROM memory_rss_and_swap_per_process
)
SELECT ts, dur, upid, pid, name AS process_name, cast_int!(value) AS rss_high_watermark
FROM counter_leading_intervals!(peak)
JOIN process ON upid = track_id;
