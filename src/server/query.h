/* Runs SQL for a client, and gives its result a batch at a time, so that a big one is never held whole. */
#ifndef SERVER_QUERY_H
#define SERVER_QUERY_H

#include "base/bytes.h"
#include "server/cells.h"

struct query_request {
    const char *name; /* What error messages call the text. */
    struct hs_bytes sql;
    bool keeps_nuls;
    /* Runs only the first statement after byte `start`. Otherwise all run, and the last gives the rows. */
    bool is_one_statement;
    size_t start;
};

struct query {
    heapsql *handle;
    heapsql_cursor *cursor;
    heapsql_status status; /* HEAPSQL_ROW while the cursor is on a row that is in no batch yet. */
    struct hs_buffer sql, statement, error, names;
    size_t next_start; /* Where the text goes on after the statement that gives the rows. */
    uint32_t statement_count, statements_with_rows;
    int64_t start_time;
    bool has_begun, has_ended;
    struct cell_writer cells;
    Hs__CellBatch batch;
    Hs__QueryResult result;
};

/* One that has not started. */
struct query query_new(void);

/* Runs as far as the first row of the result. A failure becomes part of the result. */
void query_start(struct query *query, heapsql *handle, struct query_request request);

/* After the last batch of one statement, starts on the next. Returns false if the script has failed or
 * ended. The result that follows the last statement has no statement. */
bool query_go_on(struct query *query);

/* Stops a query, or one that has not started, and makes its next batch the last. It no longer uses its
 * handle.
 */
void query_fail(struct query *query, const char *message);

/* NULL after the last batch. Borrowed until the next call. */
Hs__QueryResult *query_next(struct query *query);

void query_free(struct query *query);

#endif
