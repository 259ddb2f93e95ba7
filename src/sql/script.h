/* PerfettoSQL text, run one statement at a time. After a failure with HS_SQL, `message` says what is wrong
 * and where; other failures are for hs_env_explain. */
#ifndef HS_SQL_SCRIPT_H
#define HS_SQL_SCRIPT_H

#include "sql/dialect/statement.h"

struct hs_script {
    struct hs_lexer lexer; /* At the end of the current statement. */
    struct hs_statement current;
    bool has_statement;     /* False before the first statement and after the last. */
    hs_action *action;      /* For a statement of the dialect. */
    sqlite3_stmt *prepared; /* For one of SQLite's. */
    bool has_output;        /* It has columns, and is not run only for its effects. */
};

/* The source is borrowed, and `script` must not move. Memory comes from the env of `message`. */
void hs_script_open(struct hs_script *script, struct hs_database *database, struct hs_source source,
                    struct hs_buffer *message);

/* Ends the current statement and prepares the next. */
hs_status hs_script_advance(struct hs_script *script);

/* *has_row is false at the end of the statement. One without output runs to its end in one step. */
hs_status hs_script_step(struct hs_script *script, bool *has_row);

/* Where the current statement ends in the source. */
static inline size_t hs_script_offset(const struct hs_script *script)
{
    return (size_t)(script->lexer.token.data - script->current.source.text.data);
}

bool hs_script_is_at_last(const struct hs_script *script);

void hs_script_close(struct hs_script *script);

/* Runs a script, from byte *done on, inside a statement of another. None of its statements may give a row.
 * *done moves past each that succeeds. */
hs_status hs_script_run(struct hs_database *database, struct hs_source source, size_t *done,
                        struct hs_buffer *message);

#endif
