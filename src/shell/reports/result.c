#include "shell/reports/result.h"

#include "shell/results.h"

#include <stdlib.h>

static void keep_row(void *context, const struct rows *rows)
{
    struct result *result = context;
    for (int column = 0; column < rows->column_count; column++) {
        struct value value = rows->values[column];
        if (value.type == HEAPSQL_TEXT || value.type == HEAPSQL_BLOB)
            value.bytes = memcpy(allocated(calloc(1, value.size + 1)), value.bytes, value.size);
        buffer_append(&result->values, &value, sizeof value);
    }
    result->row_count++;
}

static void keep_names(void *context, const struct rows *rows)
{
    struct result *result = context;
    result_free(result);
    result->column_count = rows->column_count;
    result->names = allocated(calloc((size_t)rows->column_count, sizeof *result->names));
    for (int column = 0; column < rows->column_count; column++)
        result->names[column] = allocated(strdup(rows->names[column]));
}

bool result_collect(struct result *result, heapsql *handle, struct script *script)
{
    return results_visit(handle, script, (struct row_visitor){result, keep_names, keep_row});
}

void result_free(struct result *result)
{
    const struct value *values = (const struct value *)result->values.data;
    for (size_t i = 0; i < result->values.size / sizeof *values; i++) {
        if (values[i].type == HEAPSQL_TEXT || values[i].type == HEAPSQL_BLOB)
            free((char *)values[i].bytes);
    }
    for (int column = 0; column < result->column_count; column++)
        free(result->names[column]);
    free(result->names);
    buffer_free(&result->values);
    *result = (struct result){0};
}

void result_drop_hidden(struct result *result)
{
    size_t old_count = (size_t)result->column_count;
    while (result->column_count && result->names[result->column_count - 1][0] == '_')
        free(result->names[--result->column_count]);
    size_t row_size = (size_t)result->column_count * sizeof(struct value);
    for (size_t row = 0; row < result->row_count; row++)
        memmove(result->values.data + row * row_size,
                result->values.data + row * old_count * sizeof(struct value), row_size);
    result->values.size = result->row_count * row_size;
}

const struct value *result_row(const struct result *result, size_t row)
{
    return (const struct value *)result->values.data + row * (size_t)result->column_count;
}

/* -1 if there is no such column. */
static int find_column(const struct result *result, const char *name)
{
    int column = result->column_count - 1;
    while (column >= 0 && strcmp(result->names[column], name) != 0)
        column--;
    return column;
}

struct value result_value(const struct result *result, size_t row, const char *column)
{
    int index = find_column(result, column);
    return index < 0 || row >= result->row_count ? (struct value){0} : result_row(result, row)[index];
}

int64_t result_integer(const struct result *result, size_t row, const char *column)
{
    struct value value = result_value(result, row, column);
    return value.type == HEAPSQL_INTEGER ? value.integer : 0;
}

const char *result_text(const struct result *result, size_t row, const char *column)
{
    struct value value = result_value(result, row, column);
    return value.type == HEAPSQL_TEXT ? value.bytes : "";
}
