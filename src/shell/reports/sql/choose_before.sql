-- The dump to compare with: of the same heap, in the process of the same name or else the only one.
-- Processes that share a name are paired by size.
WITH
  before AS (
    SELECT b.*, row_number() OVER (PARTITION BY b.process_name ORDER BY b.size DESC) AS place,
      count(*) OVER () AS choices
    FROM report_${baseline}dumps AS b, report_dump AS a
    WHERE b.kind = a.kind AND b.heap = a.heap AND b.unit = a.unit
      AND ifnull(${baseline_dump}, iif('${baseline}' = '', 1, -1)) IN (b.dump, b.dump - b.dump_count - 1)
      AND ('${baseline}' <> '' OR b.heap_id = a.heap_id AND b.id <> a.id)
  ),
  after AS (
    SELECT a.process_name, 1 + count(other.id) AS place FROM report_dump AS a
    LEFT JOIN report_dumps AS other ON other.process_name IS a.process_name AND other.heap = a.heap
      AND other.dump = other.dump_count AND other.heap_id <> a.heap_id AND other.size > a.size
  )
SELECT id, kind, upid, heap, ts, profile_id, dump FROM before, after
WHERE before.process_name IS after.process_name OR choices = 1
ORDER BY abs(before.place - after.place) LIMIT 1;
