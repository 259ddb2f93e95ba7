-- The immediate dominator of each node that the root reaches, in depth-first preorder. The graph has a row
-- for each edge: source_node_id and dest_node_id. As in Perfetto, a NULL root is node 0.
CREATE PERFETTO MACRO graph_dominator_tree(graph_table TableOrSubquery, root_node_id Expr)
RETURNS TableOrSubquery AS (
  SELECT c0 AS node_id, c1 AS dominator_node_id
  FROM __heapsql_rows(__heapsql_dominator_tree(
    (SELECT __heapsql_graph(edge.source_node_id, edge.dest_node_id) FROM $graph_table AS edge),
    (SELECT __heapsql_collect(root.id) FROM (SELECT ifnull($root_node_id, 0) AS id) AS root)))
  LIMIT -1 OFFSET 0
);
