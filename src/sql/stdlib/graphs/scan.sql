-- Values that flow along the edges (source_node_id, dest_node_id) of a graph. The result starts as the rows
-- of init_table: id and the scan columns. Each new row is copied along the edges of its node, with id set to
-- the target. The step reads a round of copies as $table, and its rows are new rows in turn.

-- A round is all the copies of the rows of the round before. The step's columns are taken in order.
CREATE PERFETTO MACRO _graph_scan(
  graph_table TableOrSubquery, init_table TableOrSubquery, scan_columns ColumnNameList,
  step_query TableOrSubquery)
RETURNS TableOrSubquery AS
__heapsql_scan_with!(__heapsql_scan, $graph_table, $init_table, $scan_columns, $step_query);

-- All copies for a node come in one round, so the step can group by id. Its columns are taken by name.
CREATE PERFETTO MACRO _graph_aggregating_scan(
  graph_table TableOrSubquery, init_table TableOrSubquery, agg_columns ColumnNameList,
  agg_query TableOrSubquery)
RETURNS TableOrSubquery AS
__heapsql_scan_with!(__heapsql_aggregating_scan, $graph_table, $init_table, $agg_columns,
  (SELECT __heapsql_scan_columns!($agg_columns) FROM $agg_query));

CREATE PERFETTO MACRO __heapsql_scan_with(
  scanner Expr, graph_table TableOrSubquery, init_table TableOrSubquery, columns ColumnNameList,
  step TableOrSubquery)
RETURNS TableOrSubquery AS (
  SELECT __heapsql_scan_aliases!($columns)
  FROM __heapsql_rows($scanner(
    (SELECT __heapsql_graph(edge.source_node_id, edge.dest_node_id) FROM $graph_table AS edge),
    (SELECT __heapsql_collect(__heapsql_scan_columns!($columns)) FROM $init_table),
    __heapsql_quote!(
      WITH "$table" AS (SELECT __heapsql_scan_aliases!($columns) FROM __heapsql_rows(?1))
      SELECT * FROM $step)))
  LIMIT -1 OFFSET 0
);
