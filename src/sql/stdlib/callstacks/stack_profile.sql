INCLUDE PERFETTO MODULE graphs.hierarchy;
INCLUDE PERFETTO MODULE graphs.scan;

-- All call stacks, with a node for each function: a callsite has several where calls were inlined.
CREATE PERFETTO VIEW _callstack_spc_forest AS
SELECT
  id, parent_id, name, mapping_id, source_file, line_number, 0 AS column_number, inlined, callsite_id,
  is_leaf AS is_leaf_function_in_callsite_frame
FROM __heapsql_callstack_forest;

-- Before release 3.46, SQLite's parser takes only about 14 queries inside each other. So that callers have
-- most of those, the macros below put their steps side by side in a WITH rather than inside each other.

-- The ids of the nodes on the stacks of a table with callsite_id.
CREATE PERFETTO MACRO __heapsql_nodes_on_stacks(samples TableOrSubquery) RETURNS TableOrSubquery AS (
  WITH
    __heapsql_callsite AS (SELECT sample.callsite_id FROM $samples AS sample),
    __heapsql_leaf AS (
      SELECT id AS node_id FROM __heapsql_callstack_forest WHERE is_leaf AND callsite_id IN __heapsql_callsite
    ),
    __heapsql_call AS (SELECT id AS source_node_id, parent_id AS dest_node_id FROM __heapsql_callstack_forest)
  SELECT node_id FROM graph_reachable_dfs!(__heapsql_call, __heapsql_leaf)
);

-- Those nodes.
CREATE PERFETTO MACRO _callstacks_for_stack_profile_samples(samples TableOrSubquery)
RETURNS TableOrSubquery AS (
  SELECT
    id, parent_id, callsite_id, name, mapping_name, source_file, line_number, inlined,
    is_leaf AS is_leaf_function_in_callsite_frame
  FROM __heapsql_callstack_forest
  WHERE id IN __heapsql_nodes_on_stacks!($samples)
);

-- What follows FROM: the nodes on the stacks of the table named `sums`, which has one row per callsite_id. The
-- innermost function of a callsite is joined to that row, and the others to NULLs.
CREATE PERFETTO MACRO __heapsql_nodes_with_sums(sums TableOrSubquery) RETURNS TableOrSubquery AS
__heapsql_callstack_forest AS node
LEFT JOIN $sums AS sums ON sums.callsite_id = node.callsite_id AND is_leaf
WHERE id IN __heapsql_nodes_on_stacks!($sums);

-- The nodes on the stacks of a table with callsite_id and value, and the sum of the values that end in each.
CREATE PERFETTO MACRO _callstacks_for_callsites_weighted(samples TableOrSubquery) RETURNS TableOrSubquery AS (
  WITH __heapsql_sums AS MATERIALIZED (
    SELECT callsite_id, sum(value) AS value FROM $samples GROUP BY callsite_id
  )
  SELECT id, parent_id, name, mapping_name, source_file, line_number, coalesce(value, 0) AS self_value
  FROM __heapsql_nodes_with_sums!(__heapsql_sums)
);

-- The nodes on the stacks of a table with callsite_id, and the number of its rows that end in each.
CREATE PERFETTO MACRO _callstacks_for_callsites(samples TableOrSubquery) RETURNS TableOrSubquery AS (
  WITH __heapsql_sums AS MATERIALIZED (SELECT callsite_id, count(*) AS count FROM $samples GROUP BY callsite_id)
  SELECT id, parent_id, name, mapping_name, source_file, line_number, coalesce(count, 0) AS self_count
  FROM __heapsql_nodes_with_sums!(__heapsql_sums)
);

-- The sum of self_count over each subtree of a table with id, parent_id and self_count.
CREATE PERFETTO MACRO _callstacks_self_to_cumulative(callstacks TableOrSubquery) RETURNS TableOrSubquery AS (
  WITH __heapsql_node AS MATERIALIZED (SELECT id, parent_id, self_count FROM $callstacks)
  -- Node n becomes 2n, with a leaf 2n + 1 that holds its own count. A step then only adds up what arrives,
  -- and need not read the table again.
  SELECT id / 2 AS id, cumulative_count
  FROM _graph_aggregating_scan!(
    (
      SELECT 2 * id + 1 AS source_node_id, 2 * id AS dest_node_id FROM __heapsql_node
      UNION ALL
      SELECT 2 * id, 2 * parent_id FROM __heapsql_node WHERE parent_id IS NOT NULL
    ),
    (SELECT 2 * id + 1 AS id, self_count AS cumulative_count FROM __heapsql_node),
    (cumulative_count),
    (SELECT id, sum(cumulative_count) AS cumulative_count FROM $table GROUP BY id)
  )
  WHERE id % 2 = 0
);

-- The nodes on the stacks of a table with callsite_id, with its rows counted in each node and subtree.
CREATE PERFETTO MACRO __heapsql_sample_tree(samples TableOrSubquery) RETURNS TableOrSubquery AS (
  WITH node AS MATERIALIZED (SELECT * FROM _callstacks_for_callsites!($samples))
  SELECT node.*, cumulative_count
  FROM node
  JOIN _callstacks_self_to_cumulative!(node) USING (id)
  ORDER BY id
);
