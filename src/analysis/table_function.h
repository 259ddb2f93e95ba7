/* A table that is computed from arguments each time it is read. */
#ifndef HS_ANALYSIS_TABLE_FUNCTION_H
#define HS_ANALYSIS_TABLE_FUNCTION_H

#include "tables/store.h"

struct hs_table_function {
    /* Its source is the array of result rows. The last `argument_count` columns are the arguments; they are
     * declared as always NULL and read back as they were given. */
    struct hs_table table;
    unsigned argument_count;
    /* Fills `rows`, an empty array that may have room left from an earlier call. */
    hs_status (*run)(struct hs_store *store, const struct hs_cell *arguments, struct hs_pool *pool,
                     void *rows);
};

#define HS_RESULT_ROWS(row_type) .row_size = sizeof(row_type)

extern const struct hs_table_function hs_root_path_function;

#endif
