-- Searches of a graph that has a row for each edge: source_node_id and dest_node_id.
--
-- Here and in the other graph modules, OFFSET keeps SQLite from merging the macro into a join, where it
-- would search again for each row of the other table.

-- What the starts (node_id) reach, breadth first, each node with the one that found it.
CREATE PERFETTO MACRO graph_reachable_bfs(graph_table TableOrSubquery, start_nodes TableOrSubquery)
RETURNS TableOrSubquery AS (
  SELECT c0 AS node_id, c1 AS parent_node_id
  FROM __heapsql_rows(__heapsql_bfs(
    (SELECT __heapsql_graph(edge.source_node_id, edge.dest_node_id) FROM $graph_table AS edge),
    (SELECT __heapsql_collect(start.node_id) FROM $start_nodes AS start)))
  LIMIT -1 OFFSET 0
);

-- The same in depth-first preorder, from the last start to the first.
CREATE PERFETTO MACRO graph_reachable_dfs(graph_table TableOrSubquery, start_nodes TableOrSubquery)
RETURNS TableOrSubquery AS (
  SELECT c0 AS node_id, c1 AS parent_node_id
  FROM __heapsql_rows(__heapsql_dfs(
    (SELECT __heapsql_graph(edge.source_node_id, edge.dest_node_id) FROM $graph_table AS edge),
    (SELECT __heapsql_collect(start.node_id) FROM $start_nodes AS start)))
  LIMIT -1 OFFSET 0
);

-- A depth-first search from each root (root_node_id, root_target_weight), which ends when the edge_weight of
-- all edges taken passes the target. The node that passes it is kept if the target is a floor.
CREATE PERFETTO MACRO graph_reachable_weight_bounded_dfs(
  graph_table TableOrSubquery, root_table TableOrSubquery, is_target_weight_floor Expr)
RETURNS TableOrSubquery AS (
  SELECT c2 AS root_node_id, c0 AS node_id, c1 AS parent_node_id
  FROM __heapsql_rows(__heapsql_weight_bounded_dfs(
    (SELECT __heapsql_graph(edge.source_node_id, edge.dest_node_id, edge.edge_weight)
     FROM $graph_table AS edge),
    (SELECT __heapsql_collect(root.root_node_id, root.root_target_weight) FROM $root_table AS root),
    $is_target_weight_floor))
  LIMIT -1 OFFSET 0
);

-- For each node (node_id, node_parent_id, sort_key), the next one under the same parent.
CREATE PERFETTO MACRO graph_next_sibling(node_parent_table TableOrSubquery)
RETURNS TableOrSubquery AS (
  SELECT
    node.node_id AS node_id,
    lead(node.node_id) OVER (PARTITION BY node.node_parent_id ORDER BY node.sort_key) AS next_node_id
  FROM $node_parent_table AS node
);
