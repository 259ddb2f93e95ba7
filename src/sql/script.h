/* SQL text, prepared one statement at a time. Its errors say where in the text they are. */
#ifndef HS_SQL_SCRIPT_H
#define HS_SQL_SCRIPT_H

#include "sql/database.h"

struct hs_script {
    struct hs_database *database;
    const char *name, *text; /* Borrowed. */
    size_t start;            /* Of the current statement. */
    size_t next;
    sqlite3_stmt *statement; /* NULL before the first statement and after the last. */
};

/* Finalizes the current statement and prepares the next. A failure's message is put in `message`. */
hs_status hs_script_advance(struct hs_script *script, struct hs_buffer *message);

/* *has_row is false at the end of the statement. */
hs_status hs_script_step(struct hs_script *script, bool *has_row, struct hs_buffer *message);

void hs_script_close(struct hs_script *script);

#endif
