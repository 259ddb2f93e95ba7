/* The rows of a query, kept in memory. */
#ifndef SHELL_REPORTS_RESULT_H
#define SHELL_REPORTS_RESULT_H

#include "host/rows.h"

/* All zeros has no columns and no rows. */
struct result {
    int column_count;
    char **names;
    size_t row_count;
    struct buffer values; /* Row by row. Each owns its text. */
};

/* Runs the script and keeps the rows of its last statement. Returns false after reporting a failure. */
bool result_collect(struct result *result, heapsql *handle, struct script *script);
void result_free(struct result *result);

/* Drops the columns whose names start with an underscore, which must be the last and hold no text. */
void result_drop_hidden(struct result *result);

const struct value *result_row(const struct result *result, size_t row);

/* A missing row or column reads as NULL, which is 0 or "". */
struct value result_value(const struct result *result, size_t row, const char *column);
int64_t result_integer(const struct result *result, size_t row, const char *column);
const char *result_text(const struct result *result, size_t row, const char *column);

#endif
