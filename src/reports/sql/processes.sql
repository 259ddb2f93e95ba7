-- The processes with the most resident memory at their last sample.
SELECT process.name AS process_name, pid, upid, CAST(last.value AS INT) AS rss_size,
  CAST(last.value - first.value AS INT) AS rss_growth, CAST(peak AS INT) AS peak_rss_size,
  _report_process(process.name, pid) AS process, count(*) OVER () AS _all_rows
FROM (
  SELECT upid, min(counter.id) AS first_id, max(counter.id) AS last_id, max(value) AS peak
  FROM process_counter_track AS track JOIN counter ON track_id = track.id
  WHERE name = 'mem.rss' GROUP BY upid
)
JOIN counter AS first ON first.id = first_id
JOIN counter AS last ON last.id = last_id
JOIN process USING (upid)
ORDER BY rss_size DESC, pid LIMIT :limit;
