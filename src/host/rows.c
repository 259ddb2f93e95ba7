#include "host/rows.h"

#include <stdlib.h>

void rows_resize(struct rows *rows, int column_count)
{
    free(rows->names);
    free(rows->values);
    rows->column_count = column_count;
    rows->names = allocated(calloc((size_t)column_count + 1, sizeof *rows->names));
    rows->values = allocated(calloc((size_t)column_count + 1, sizeof *rows->values));
}

void rows_free(struct rows *rows)
{
    free(rows->names);
    free(rows->values);
    free_buffer(&rows->message);
}

static heapsql_status noting_failure(struct script_rows *source, heapsql_status status)
{
    if (status != HEAPSQL_OK && status != HEAPSQL_ROW && status != HEAPSQL_DONE)
        hs_buffer_add_text(&source->rows.message, heapsql_message(source->handle));
    return status;
}

static heapsql_status next_statement(struct rows *rows)
{
    struct script_rows *source = (struct script_rows *)rows;
    source->has_stepped = false;
    heapsql_status status = source->cursor ? heapsql_next_statement(source->cursor) : HEAPSQL_DONE;
    if (status == HEAPSQL_DONE && source->script_count) {
        struct script *script = source->scripts++;
        source->script_count--;
        heapsql_cursor_close(source->cursor);
        status = heapsql_query_named(source->handle, script->name ? script->name : "stdin",
                                     hs_buffer_string(&script->sql), &source->cursor);
    }
    return noting_failure(source, status);
}

static heapsql_status step_cursor(struct rows *rows)
{
    struct script_rows *source = (struct script_rows *)rows;
    heapsql_status status = heapsql_step(source->cursor);
    if (!source->has_stepped) {
        source->has_stepped = true;
        rows_resize(rows, heapsql_column_count(source->cursor));
        for (int column = 0; column < rows->column_count; column++)
            rows->names[column] = heapsql_column_name(source->cursor, column);
    }
    if (status != HEAPSQL_ROW)
        return noting_failure(source, status);
    for (int column = 0; column < rows->column_count; column++)
        rows->values[column] = heapsql_column_value(source->cursor, column);
    return HEAPSQL_ROW;
}

struct script_rows script_rows_open(heapsql *handle, struct script *scripts, size_t count)
{
    return (struct script_rows){
        .rows = {.next_result = next_statement, .step = step_cursor, .message = new_buffer()},
        .handle = handle,
        .scripts = scripts,
        .script_count = count};
}

void script_rows_close(struct script_rows *source)
{
    heapsql_cursor_close(source->cursor);
    rows_free(&source->rows);
}
