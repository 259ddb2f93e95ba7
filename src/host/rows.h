/* A run of results to print, whether they come from a cursor, a server or the workers of a batch. */
#ifndef HOST_ROWS_H
#define HOST_ROWS_H

#include "host/script.h"

#include <heapsql.h>

/* It starts before its first result. Names and values are borrowed until the next call. */
struct rows {
    heapsql_status (*next_result)(struct rows *rows); /* HEAPSQL_OK, HEAPSQL_DONE or a failure. */
    heapsql_status (*step)(struct rows *rows);        /* HEAPSQL_ROW, HEAPSQL_DONE or a failure. */
    int column_count;                                 /* This and the names are set by the first step. */
    const char **names;
    struct heapsql_value *values; /* All NULL if the first step finds no row. */
    struct hs_buffer message;     /* Why it failed. Empty if that has been reported. */
};

/* Sets the number of columns, with no names and NULL values. */
void rows_resize(struct rows *rows, int column_count);
void rows_free(struct rows *rows);

/* The results of all statements of some scripts. */
struct script_rows {
    struct rows rows;
    heapsql *handle;
    heapsql_cursor *cursor;
    struct script *scripts; /* Those that have not begun. */
    size_t script_count;
    bool has_stepped;
};

struct script_rows script_rows_open(heapsql *handle, struct script *scripts, size_t count);
void script_rows_close(struct script_rows *source);

#endif
