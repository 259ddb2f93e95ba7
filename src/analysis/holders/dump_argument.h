/* The two arguments by which a table function is told a dump. */
#ifndef HS_ANALYSIS_HOLDERS_DUMP_ARGUMENT_H
#define HS_ANALYSIS_HOLDERS_DUMP_ARGUMENT_H

#include "analysis/table_function.h"

/* clang-format off */
#define HS_DUMP_ARGUMENTS \
    {"in_upid", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The process."}, \
    {"in_graph_sample_ts", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "When the dump was taken."}
/* clang-format on */

/* NULL if they name none. */
static inline const struct hs_graph_dump *hs_dump_argument(const struct hs_graph *graph,
                                                           const struct hs_argument *arguments)
{
    const uint32_t dump = hs_find_graph_dump(graph, arguments[0].integer, arguments[1].integer);
    return dump == HS_NONE ? NULL : &graph->dumps.at[dump];
}

static inline bool hs_is_in_dump(const struct hs_graph *graph, uint32_t object,
                                 const struct hs_graph_dump *dump)
{
    return hs_is_run_of(HS_RUN_OF(&graph->runs, object), dump);
}

#endif
