INCLUDE PERFETTO MODULE graphs.search;

-- The starts (id) and all their ancestors in a tree (id, parent_id), once each.
CREATE PERFETTO MACRO _tree_reachable_ancestors_or_self(tree TableOrSubquery, start_nodes TableOrSubquery)
RETURNS TableOrSubquery AS (
  SELECT node_id AS id
  FROM graph_reachable_dfs!(
    (SELECT node.id AS source_node_id, node.parent_id AS dest_node_id FROM $tree AS node),
    (SELECT node.id AS node_id FROM $start_nodes AS node))
);
