INCLUDE PERFETTO MODULE heapsql.flame;
INCLUDE PERFETTO MODULE before.heapsql.flame;

-- The nodes that heap_flame gives for either dump, with their amounts in both.
CREATE PERFETTO FUNCTION heap_flame_changes(before_id LONG, dump_id LONG, measure STRING, skip STRING, keep_allocators BOOL,
  is_bottom_up BOOL, focus STRING, search STRING, max_nodes LONG)
RETURNS TABLE(hash STRING, parent_hash STRING, depth LONG, name STRING, size LONG, count LONG, self_size LONG,
  self_count LONG, pruned_size LONG, pruned_count LONG, matched_size LONG, is_match BOOL, class_name STRING, object_id LONG,
  growth LONG, before_size LONG, before_self_size LONG, before_pruned_size LONG, before_matched_size LONG) AS
WITH
  drawn AS MATERIALIZED (
    SELECT group_concat(hash) AS hashes FROM (
      SELECT hash FROM heap_flame($dump_id, $measure, $skip, $keep_allocators, $is_bottom_up, $focus, NULL, $max_nodes)
      UNION
      SELECT hash FROM before_heap_flame($before_id, $measure, $skip, $keep_allocators, $is_bottom_up, $focus, NULL, $max_nodes)
    )
  ),
  side AS (
    SELECT 1 AS is_after, node.*
    FROM drawn, _heap_flame($dump_id, $measure, $skip, $keep_allocators, $is_bottom_up, NULL, $search, NULL, hashes) AS node
    UNION ALL
    SELECT 0, node.*
    FROM drawn, before__heap_flame($before_id, $measure, $skip, $keep_allocators, $is_bottom_up, NULL, $search, NULL, hashes) AS node
  )
SELECT hash, parent_hash, depth, name, sum(is_after * size) AS size, sum(is_after * count) AS count,
  sum(is_after * self_size) AS self_size, sum(is_after * self_count) AS self_count, sum(is_after * pruned_size) AS pruned_size,
  max(pruned_count) AS pruned_count, sum(is_after * matched_size) AS matched_size, is_match, class_name,
  max(iif(is_after, object_id, NULL)) AS object_id, _report_sum!(iif(is_after, size, -size)) AS growth,
  sum((NOT is_after) * size) AS before_size, sum((NOT is_after) * self_size) AS before_self_size,
  sum((NOT is_after) * pruned_size) AS before_pruned_size, sum((NOT is_after) * matched_size) AS before_matched_size
FROM side GROUP BY depth, hash;
