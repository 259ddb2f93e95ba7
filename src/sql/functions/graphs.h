/* A graph as a pointer value, made by the aggregate __heapsql_graph(source, target [, weight]). */
#ifndef HS_SQL_FUNCTIONS_GRAPHS_H
#define HS_SQL_FUNCTIONS_GRAPHS_H

#include "analysis/algorithms/id_graph.h"
#include "sql/functions/rows.h"

struct hs_graph_value {
    struct hs_pool pool; /* Holds this too. */
    struct hs_id_graph graph;
};

/* Borrowed for the call. */
hs_status hs_graph_argument(const struct hs_invocation *call, int index, struct hs_graph_value **graph);

/* The node whose id is in a row's first column. It is added if the graph lacks it, and HS_NONE for NULL. */
hs_status hs_node_of_row(const struct hs_invocation *call, struct hs_graph_value *graph,
                         const struct hs_rows *rows, uint32_t row, uint32_t *node);

/* Appends the id of a node, or NULL for HS_NONE. */
hs_status hs_rows_add_id(struct hs_rows *rows, const struct hs_id_graph *graph, uint32_t node);

#endif
