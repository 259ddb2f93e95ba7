/* The rows of a script's last statement, as text that is made piece by piece. In JSON they are
 *
 *     {"start": where the statement starts, in bytes, "columns": [...], "rows": [[...], ...], "has_more":
 * false}
 *
 * and a value that JavaScript has no exact form for is {"literal": its text}. */
#ifndef EXPLORER_ANSWER_H
#define EXPLORER_ANSWER_H

#include "base/buffer.h"

#include <heapsql.h>

struct answer {
    struct hs_buffer piece; /* Its pool serves the rest too. */
    uint64_t most_rows;
    bool is_csv;

    heapsql *session;
    heapsql_cursor *cursor;
    heapsql_printer *printer;
    struct heapsql_value *values;
    uint64_t row_count;
    heapsql_status status; /* HEAPSQL_ROW while more is to come, then HEAPSQL_DONE or a failure. */
};

/* Runs the script to its first row, and makes the first piece. Whatever happens, close the answer. */
void answer_start(struct answer *answer, heapsql *session, const char *sql);

/* Replaces the piece. */
void answer_go_on(struct answer *answer);

/* Why it failed, or NULL. */
const char *answer_failure(const struct answer *answer);

void answer_close(struct answer *answer);

#endif
