-- The memory of each process over time: a row for each stretch in which none of its four counters has a new
-- sample.
CREATE PERFETTO VIEW memory_rss_and_swap_per_process AS
WITH
  -- Counter ids rise with time, so the largest so far is the sample in force.
  moments AS (
    SELECT
      track.upid,
      counter.ts,
      max(counter.id) FILTER (WHERE track.name = 'mem.rss.anon') AS anon_id,
      max(counter.id) FILTER (WHERE track.name = 'mem.rss.file') AS file_id,
      max(counter.id) FILTER (WHERE track.name = 'mem.rss.shmem') AS shmem_id,
      max(counter.id) FILTER (WHERE track.name = 'mem.swap') AS swap_id
    FROM process_counter_track AS track
    JOIN counter ON counter.track_id = track.id
    WHERE track.name IN ('mem.rss.anon', 'mem.rss.file', 'mem.rss.shmem', 'mem.swap')
    GROUP BY track.upid, counter.ts
  ),
  stretches AS (
    SELECT
      upid,
      ts,
      lead(ts) OVER so_far AS next_ts,
      max(anon_id) OVER so_far AS anon_id,
      max(file_id) OVER so_far AS file_id,
      max(shmem_id) OVER so_far AS shmem_id,
      max(swap_id) OVER so_far AS swap_id
    FROM moments
    WINDOW so_far AS (PARTITION BY upid ORDER BY ts)
  ),
  sizes AS (
    SELECT
      upid,
      ts,
      next_ts,
      (SELECT CAST(value AS INT) FROM counter WHERE id = anon_id) AS anon_rss,
      (SELECT CAST(value AS INT) FROM counter WHERE id = file_id) AS file_rss,
      (SELECT CAST(value AS INT) FROM counter WHERE id = shmem_id) AS shmem_rss,
      (SELECT CAST(value AS INT) FROM counter WHERE id = swap_id) AS swap
    FROM stretches
  )
SELECT
  ts,
  coalesce(next_ts, process.end_ts + 1, trace_end() + 1) - ts AS dur,
  upid,
  process.pid,
  process.name AS process_name,
  anon_rss,
  file_rss,
  shmem_rss,
  anon_rss + file_rss + ifnull(shmem_rss, 0) AS rss,
  swap,
  anon_rss + ifnull(swap, 0) AS anon_rss_and_swap,
  anon_rss + file_rss + ifnull(shmem_rss, 0) + ifnull(swap, 0) AS rss_and_swap
FROM sizes
JOIN process USING (upid);
