-- A tree (id, parent_id, group_key) in which each parent is replaced by the nearest ancestor that has the
-- same key, or by NULL.
CREATE PERFETTO MACRO tree_structural_partition_by_group(tree_table TableOrSubquery)
RETURNS TableOrSubquery AS (
  SELECT c0 AS id, c1 AS parent_id, c2 AS group_key
  FROM __heapsql_rows(__heapsql_partition(
    (SELECT __heapsql_collect(node.id, node.parent_id, node.group_key) FROM $tree_table AS node)))
  LIMIT -1 OFFSET 0
);
