-- Within one trace the earlier dump is by default the first. In another it is the one at the same moment.
WITH wanted(number) AS (SELECT ifnull(:baseline_dump, CASE WHEN :is_one_trace THEN 1 WHEN :as_peak THEN 'peak' ELSE -1 END))
SELECT b.id, b.heap_id, b.ts, b.size, number IS 'peak' AS as_peak
FROM wanted, heap_dump AS a CROSS JOIN heap_earlier_dump AS paired ON paired.id = heap_dump_before(a.id, number, :is_one_trace)
CROSS JOIN heap_earlier_dump AS b ON b.id = ifnull((
  SELECT CASE WHEN number IS 'peak' THEN id WHEN number = -1 AND ifnull(:baseline_dump, :wanted_dump) IS NULL THEN last_id END
  FROM _heap_earlier_leading_dump WHERE heap_id = paired.heap_id AND NOT :takes_each), paired.id)
WHERE a.id = :dump AND (NOT :is_one_trace OR iif(:as_peak, b.ts < a.ts, b.id <> a.id));
