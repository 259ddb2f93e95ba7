-- The dump to compare with. In another trace it is of the same heap and program, in whatever folder that was built.
-- Processes that share a name are paired by size, and a lone one on each side whatever its name.
WITH
  heap(side, heap_id, name, size) AS MATERIALIZED (
    SELECT 'before', b.heap_id, b.process_name, b.peak_size FROM report_dump AS a
    JOIN report_${baseline}dumps AS b USING (kind, heap, unit, is_live) WHERE b.is_peak
    UNION ALL
    SELECT 'after', b.heap_id, b.process_name, b.peak_size FROM report_dump AS a
    JOIN report_dumps AS b USING (kind, heap, unit, is_live) WHERE b.is_peak
  ),
  name AS (
    SELECT process_name, EXISTS (SELECT 1 FROM heap WHERE side = 'before' AND name IS process_name) AS is_exact
    FROM report_dump
  ),
  alike AS MATERIALIZED (
    SELECT side, heap_id, row_number() OVER (PARTITION BY side ORDER BY size DESC, heap_id) AS place FROM heap, name
    WHERE iif(is_exact, name IS process_name, report_library(name) = report_library(process_name))
      OR (SELECT count(*) FROM heap) = 2
  ),
  paired AS (
    SELECT iif('${baseline}' = '', a.heap_id, b.heap_id) AS heap_id
    FROM report_dump JOIN alike AS a USING (heap_id) JOIN alike AS b ON a.side = 'after' AND b.side = 'before'
    ORDER BY abs(a.place - b.place) LIMIT 1
  ),
  wanted(number) AS (SELECT ifnull(${baseline_dump}, CASE WHEN '${baseline}' = '' THEN 1 WHEN ${as_peak} THEN 'peak' ELSE -1 END))
SELECT b.id, b.heap_id, b.kind, b.upid, b.heap, b.ts, b.profile_id, b.dumps_before, b.size, number IS 'peak' AS as_peak
FROM paired JOIN report_${baseline}dumps AS b USING (heap_id), wanted, report_dump AS a
WHERE iif(number IS 'peak', b.is_peak, number IN (b.dump, b.dump - b.dump_count - 1))
  AND ('${baseline}' <> '' OR iif(${as_peak}, b.ts < a.ts, b.id <> a.id));
