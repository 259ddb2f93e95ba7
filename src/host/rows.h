/* A run of results to print, whether they come from a cursor, a server or the workers of a batch. */
#ifndef HOST_ROWS_H
#define HOST_ROWS_H

#include "host/script.h"

#include <heapsql.h>

struct value {
    heapsql_type type;
    union {
        int64_t integer;
        double real;
        const char *bytes; /* Of a blob, or of text, which a NUL follows. */
    };
    size_t size; /* Of `bytes`. */
};

/* It starts before its first result. Names and values are borrowed until the next call. */
struct rows {
    heapsql_status (*next_result)(struct rows *rows); /* HEAPSQL_OK, HEAPSQL_DONE or a failure. */
    heapsql_status (*step)(struct rows *rows);        /* HEAPSQL_ROW, HEAPSQL_DONE or a failure. */
    int column_count;                                 /* This and the names are set by the first step. */
    const char **names;
    struct value *values;  /* All NULL if the first step finds no row. */
    struct buffer message; /* Why it failed. Empty if that has been reported. */
};

/* Sets the number of columns, with no names and NULL values. */
void rows_resize(struct rows *rows, int column_count);
void rows_free(struct rows *rows);

struct value value_read(const heapsql_cursor *cursor, int column);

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
