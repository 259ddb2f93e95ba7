/* A table that is computed from arguments each time it is read. */
#ifndef HS_ANALYSIS_TABLE_FUNCTION_H
#define HS_ANALYSIS_TABLE_FUNCTION_H

#include "analysis/derived.h"

struct hs_argument {
    enum { HS_ARGUMENT_NULL, HS_ARGUMENT_INTEGER, HS_ARGUMENT_TEXT, HS_ARGUMENT_OTHER } type;
    struct hs_cell integer; /* The integer that it equals in SQL, as '5' and 5.0 equal 5, if there is one. */
    struct hs_bytes text;   /* Absent unless it is text. */
};

struct hs_table_function {
    /* Its source is the array of result rows. The last `argument_count` columns are the arguments; they are
     * declared as always NULL and read back as they were given. */
    struct hs_table table;
    unsigned argument_count;
    /* Fills `rows` from `call.kept`. It is an empty array that may have room left from an earlier call.
     * A bad argument is HS_SQL with a message. The caller takes a failure to read files. */
    hs_status (*run)(struct hs_derivation call, const struct hs_argument *arguments, void *rows);
    /* Optional, so that a query pays only for the rows that it takes: replaces `rows` by those that follow
     * them, or by none at the end. With it, each call starts with an empty `call.kept`. */
    hs_status (*resume)(struct hs_derivation call, void *rows);
    /* Optional, for text that is costly or too much to intern: writes that of a derived text column, whose
     * cell then only says whether it is NULL. */
    hs_status (*write_text)(struct hs_store *store, const void *rows, uint32_t row, unsigned column,
                            struct hs_buffer *text);
};

#define HS_RESULT_ROWS(row_type) .row_size = sizeof(row_type)

#endif
