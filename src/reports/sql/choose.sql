-- The dumps that the flags allow, best first. What grew all run long may have been freed at exit, so a profile that
-- ends far below its peak leads with that. A command that shows only one dump takes it only if next to nothing is left.
WITH allowed AS (
  SELECT *, NOT :takes_each AND :wanted_dump IS NULL AND kind = 'profile' AND is_live AND :measure <> 'total'
    AND iif(:shows_peak_and_end, peak_size > 2.0 * max(last_size, 0), peak_size > 20.0 * max(last_size, 0)
      AND max(is_peak AND is_added) OVER (PARTITION BY heap_id)) AS peak_leads,
    (SELECT id FROM _heap_leading_dump WHERE heap_id = d.heap_id AND NOT :takes_each AND :wanted_dump IS NULL) AS leader,
    EXISTS (SELECT 1 FROM _heap_leading_dump AS l WHERE last_id = d.id AND l.size > 2.0 * d.size) AS follows_leader
  FROM heap_dump AS d
  WHERE (:process IS NULL OR CAST(pid AS TEXT) = :process OR process_name GLOB _report_glob(:process)
      OR _report_library(process_name) GLOB _report_glob(:process))
    AND (:heap IS NULL OR heap = :heap)
    AND (heap <> 'heaptrack.temporary' OR :heap NOT NULL OR :shows_peak_and_end AND :wanted_dump IS NULL)
    AND iif(:takes_each, is_live OR :heap NOT NULL, has_bytes)
    AND CASE WHEN :by = 'tag' THEN kind = 'profile' WHEN :by IN ('classloader', 'object') THEN kind = 'graph'
      WHEN :by IN ('function', 'line', 'library') THEN kind <> 'graph' ELSE 1 END
)
SELECT id, heap_id, kind, kind = 'graph' AND heap = 'javascript' AS is_snapshot, ts, size, total_size, is_live, dumps_before,
  ifnull(pid, 0) = 0 AND kind = 'graph' AND heap = 'java' AS is_hprof, -- That format names no process.
  ifnull(id = leader, is_peak AND (peak_leads OR :wanted_dump IS 'peak')) AS as_peak,
  ifnull(id <> leader, peak_leads AND NOT is_peak) AND size < 256 << 10 AS is_remnant -- No more than a runtime leaves behind.
FROM allowed
WHERE CASE
  WHEN leader NOT NULL THEN id = leader OR follows_leader AND :shows_peak_and_end
  WHEN :wanted_dump IS 'peak' THEN is_peak
  ELSE ifnull(:wanted_dump, -1) IN (dump, dump - dump_count - 1) OR peak_leads AND is_peak
END
ORDER BY kind = 'profile' AND NOT is_live, iif(peak_leads OR leader NOT NULL, peak_size, size) DESC,
  max(total_size) OVER (PARTITION BY heap_id) DESC, heap_id, ts;
