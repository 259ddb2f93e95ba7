#include "server/query.h"

#include "host/clock.h"

struct query query_new(void)
{
    struct hs_buffer empty = new_buffer();
    return (struct query){
        .status = HEAPSQL_DONE, .sql = empty, .statement = empty, .error = empty, .names = empty};
}

static void close_cursor(struct query *query)
{
    heapsql_cursor_close(query->cursor);
    query->cursor = NULL;
}

void query_fail(struct query *query, const char *message)
{
    if (query->error.bytes.count == 0)
        hs_buffer_add_text(&query->error, message);
    query->status = HEAPSQL_DONE;
    close_cursor(query);
}

static void take_status(struct query *query, heapsql_status status)
{
    query->status = status;
    if (status != HEAPSQL_ROW && status != HEAPSQL_DONE)
        hs_buffer_add_text(&query->error, heapsql_message(query->handle));
}

/* The statements that have already run become spaces, so that errors keep their line numbers. */
static void blank_out(char *sql, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (sql[i] != '\n')
            sql[i] = ' ';
    }
}

/* Steps the current statement once, and returns whether it is the one that gives the result. */
static bool begin_statement(struct query *query, heapsql_status *status, bool is_one_statement)
{
    const char *sql = hs_buffer_string(&query->sql);
    size_t start = query->next_start + strspn(sql + query->next_start, " \t\n\f\r;");
    size_t end = heapsql_statement_end(query->cursor);
    hs_buffer_reset(&query->statement);
    hs_buffer_add(&query->statement, hs_bytes_at(sql + start, end - start));
    query->next_start = end + (sql[end] == ';');
    *status = heapsql_step(query->cursor);
    query->statement_count++;
    query->statements_with_rows += *status == HEAPSQL_ROW;
    return is_one_statement || heapsql_is_last_statement(query->cursor);
}

static heapsql_status run_to_result(struct query *query, const struct query_request *request)
{
    heapsql_status status =
        heapsql_query_named(query->handle, request->name, hs_buffer_string(&query->sql), &query->cursor);
    while (status == HEAPSQL_OK && !begin_statement(query, &status, request->is_one_statement)) {
        while (status == HEAPSQL_ROW)
            status = heapsql_step(query->cursor);
        if (status == HEAPSQL_DONE)
            status = heapsql_next_statement(query->cursor);
    }
    return status;
}

void query_start(struct query *query, heapsql *handle, struct query_request request)
{
    *query = query_new();
    query->handle = handle;
    query->next_start = request.start;
    query->start_time = clock_now();
    query->cells.keeps_nuls = request.keeps_nuls;
    hs_buffer_add(&query->sql, request.sql);
    char *sql = (char *)hs_buffer_string(&query->sql);
    if (strlen(sql) < query->sql.bytes.count) {
        query_fail(query, "the SQL holds a NUL");
    } else if (request.start > query->sql.bytes.count) {
        query_fail(query, "the start offset is past the end of the SQL");
    } else if (!request.is_one_statement || !script_is_blank(sql + request.start)) {
        blank_out(sql, request.start);
        take_status(query, run_to_result(query, &request));
    }
}

bool query_go_on(struct query *query)
{
    if (query->error.bytes.count || query->statement_count == 0)
        return false;
    query->has_begun = query->has_ended = false;
    query->statement_count = query->statements_with_rows = 0;
    hs_buffer_reset(&query->statement);
    hs_buffer_reset(&query->names);
    heapsql_status status = heapsql_next_statement(query->cursor);
    if (status == HEAPSQL_OK)
        begin_statement(query, &status, true);
    take_status(query, status);
    return true;
}

static void describe_result(struct query *query)
{
    Hs__QueryResult *result = &query->result;
    result->n_column_names = (size_t)heapsql_column_count(query->cursor);
    for (size_t column = 0; column < result->n_column_names; column++) {
        const char *name = heapsql_column_name(query->cursor, (int)column);
        hs_buffer_add(&query->names, hs_bytes_at(&name, sizeof name));
    }
    result->column_names = (char **)query->names.bytes.at;
    result->has_statement_count = result->has_statements_with_rows = true;
    result->statement_count = query->statement_count;
    result->statements_with_rows = query->statements_with_rows;
    result->last_statement = (char *)hs_buffer_string(&query->statement);
}

Hs__QueryResult *query_next(struct query *query)
{
    if (query->has_ended)
        return NULL;
    int column_count = heapsql_column_count(query->cursor);
    while (query->status == HEAPSQL_ROW && !cells_are_enough(&query->cells)) {
        for (int column = 0; column < column_count; column++)
            cells_add(&query->cells, heapsql_column_value(query->cursor, column));
        take_status(query, heapsql_step(query->cursor));
    }
    Hs__QueryResult *result = &query->result;
    hs__query_result__init(result);
    if (!query->has_begun)
        describe_result(query);
    query->has_begun = true;
    query->has_ended = query->status != HEAPSQL_ROW;
    query->batch = cells_finish(&query->cells, query->has_ended);
    result->batch = &query->batch;
    result->error = query->error.bytes.count ? (char *)hs_buffer_string(&query->error) : NULL;
    result->has_milliseconds = query->has_ended && query->handle;
    result->milliseconds = (double)(clock_now() - query->start_time) / NANOSECONDS_PER_MILLISECOND;
    return result;
}

void query_free(struct query *query)
{
    close_cursor(query);
    free_buffer(&query->sql);
    free_buffer(&query->statement);
    free_buffer(&query->error);
    free_buffer(&query->names);
    cells_free(&query->cells);
}
