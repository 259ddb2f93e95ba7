/* One statement while it is read and carried out: the steps that all of the dialect's statements share.
 * A function that fails with HS_SQL has put a traceback in `message`. */
#ifndef HS_SQL_DIALECT_STATEMENT_H
#define HS_SQL_DIALECT_STATEMENT_H

#include "sql/dialect/dialect.h"
#include "sql/dialect/text.h"
#include "sql/dialect/tokens.h"

struct hs_statement {
    struct hs_dialect *dialect;
    struct hs_buffer *message;
    struct hs_source source; /* The script that it is a part of. */
    const char *kept_text;   /* A lasting copy of that text, once a macro needs one. */

    struct hs_pool pool; /* Cleared when the statement ends. */
    struct hs_arena arena;
    struct hs_sql sql;
    struct hs_lexer lexer;
    bool replaces;    /* It says OR REPLACE. */
    const char *name; /* Of what it creates, without quotes. */
    const uint8_t *name_at;
};

static inline sqlite3 *hs_statement_db(const struct hs_statement *statement)
{
    return statement->dialect->database->db;
}

/* Fails, pointing at a byte of the statement's text, or at its start for NULL. */
hs_status hs_statement_fail(struct hs_statement *statement, const uint8_t *at, const char *format, ...)
    HS_PRINTF(3, 4);

/* The status for a result of SQLite's. SQLITE_ROW and SQLITE_DONE are successes. */
hs_status hs_statement_check(struct hs_statement *statement, int result);

/* Fails with a syntax error at the current token. */
hs_status hs_expected(struct hs_statement *statement, const char *what);

/* As hs_lexer_take, but the words must be there. */
hs_status hs_expect(struct hs_statement *statement, const char *words);
hs_status hs_expect_end(struct hs_statement *statement);

/* Reads a plain or quoted name into the statement's arena. */
hs_status hs_expect_name(struct hs_statement *statement, const char **name);

/* Reads statement->name. */
hs_status hs_expect_new_name(struct hs_statement *statement);

/* Prepares the rest of the statement. */
hs_status hs_prepare_rest(struct hs_statement *statement, sqlite3_stmt **out);

/* The same, where the rest must be a query. */
hs_status hs_prepare_select(struct hs_statement *statement, sqlite3_stmt **out);

/* Runs SQL made by sqlite3_mprintf. If `answer` is not NULL, it gets the first value of the first row as
 * text in the statement's arena, or NULL. */
hs_status hs_statement_run(struct hs_statement *statement, const char **answer, const char *format, ...);

#endif
