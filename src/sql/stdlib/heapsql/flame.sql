INCLUDE PERFETTO MODULE heapsql.sites;

-- The nodes with the given hashes, or else as for heap_flame.
CREATE PERFETTO FUNCTION _heap_flame(dump_id LONG, measure STRING, skip STRING, keep_allocators BOOL, is_bottom_up BOOL,
  focus STRING, search STRING, max_nodes LONG, hashes STRING)
RETURNS TABLE(hash STRING, parent_hash STRING, depth LONG, name STRING, size LONG, count LONG, self_size LONG,
  self_count LONG, pruned_size LONG, pruned_count LONG, matched_size LONG, is_match BOOL, class_name STRING,
  object_id LONG) AS
WITH node AS MATERIALIZED (
  SELECT node.id, parent_id, hash, depth, node.size, node.count, self_size, self_count, pruned_size, pruned_count,
    matched_size, is_match, class_name, example_object_id AS object_id,
    iif($is_bottom_up AND field_name NOT NULL,
      _report_java(ifnull(class_name, '?') || '.' || regexp_extract(field_name, '[^.]*$')),
      ifnull(regexp_extract(field_name, '[^.]*$') || ': ', '') || _report_java(ifnull(class_name, '?'))) AS name
  FROM heap_dump AS dump
  CROSS JOIN __heapsql_graph_flame(upid, ts, $measure, $search, $is_bottom_up, $focus, $max_nodes, $hashes) AS node
  WHERE dump.id = $dump_id AND kind = 'graph'
  UNION ALL
  SELECT node.id, parent_id, hash, depth, node.size, iif(dump.count IS NULL, NULL, node.count), self_size,
    iif(dump.count IS NULL, NULL, self_count), pruned_size, pruned_count, matched_size, is_match, NULL, NULL,
    (SELECT label FROM _heap_function WHERE _auto_id = function_id)
  FROM heap_dump AS dump
  CROSS JOIN __heapsql_stack_flame(upid, heap, ts, profile_id, $measure <> 'total', _heap_skipped_ids($skip, $keep_allocators),
    iif($search <> '', (SELECT group_concat(id) FROM _heap_function WHERE instr(lower(label), lower($search))), NULL),
    $is_bottom_up, $focus, $max_nodes, $hashes) AS node
  WHERE dump.id = $dump_id AND kind <> 'graph'
)
SELECT printf('%016x', node.hash) AS hash, iif(node.depth, printf('%016x', parent.hash), NULL) AS parent_hash, node.depth,
  iif(node.depth, node.name, 'all') AS name, node.size, node.count, node.self_size, node.self_count, node.pruned_size,
  node.pruned_count, node.matched_size, node.is_match, node.class_name, node.object_id
FROM _report_many!(node) AS node LEFT JOIN node AS parent ON parent.id = node.parent_id;

-- A flame graph at one zoom, parents first: the whole, the way to the node whose hash is `focus`, and the largest nodes
-- below that. A node's size is its own, its children's and that of the children that are pruned.
CREATE PERFETTO FUNCTION heap_flame(dump_id LONG, measure STRING, skip STRING, keep_allocators BOOL, is_bottom_up BOOL,
  focus STRING, search STRING, max_nodes LONG)
RETURNS TABLE(hash STRING, parent_hash STRING, depth LONG, name STRING, size LONG, count LONG, self_size LONG,
  self_count LONG, pruned_size LONG, pruned_count LONG, matched_size LONG, is_match BOOL, class_name STRING,
  object_id LONG) AS
SELECT * FROM _heap_flame($dump_id, $measure, $skip, $keep_allocators, $is_bottom_up, $focus, $search, $max_nodes, NULL);
