/* Counts what SQLite holds for one connection against the handle's memory limit.
 *
 * SQLite's own limit and allocator belong to the whole process, so they are left alone. Instead, the pages of
 * tables are counted every few steps, no value may take more than half of the room that is left, and sorts go
 * to files. The rest of a statement's memory shows only in SQLite's total for the process, which says
 * something about this connection only while no other thread exists. */
#ifndef HS_SQL_BUDGET_H
#define HS_SQL_BUDGET_H

#include <sqlite3.h>

#include "base/env.h"

/* A zeroed one counts nothing. */
struct hs_budget {
    sqlite3 *db;
    struct hs_env *env;
    int longest_value;     /* Without a memory limit. */
    uint64_t charged;      /* To `env`. */
    int64_t pages, schema; /* Bytes, when they were last measured. */
    unsigned statements_until_schema;
    int64_t own_total, other_total; /* The parts of SQLite's total, when it was last divided. */
    bool is_alone, is_inside, has_stopped_statement;
};

/* Does nothing without a memory limit. */
hs_status hs_budget_open(struct hs_budget *budget, sqlite3 *db, struct hs_env *env);
void hs_budget_close(struct hs_budget *budget);

/* Around each call from the program, which may use SQLite in between. The first also enters. */
void hs_budget_begin_statement(struct hs_budget *budget);
void hs_budget_enter(struct hs_budget *budget);
void hs_budget_leave(struct hs_budget *budget);

/* For the progress handler. False if the statement must stop. */
bool hs_budget_check(struct hs_budget *budget);

/* Whether setting this pragma would move memory out of sight. */
bool hs_budget_ignores_pragma(const struct hs_budget *budget, const char *name);

/* HS_NOMEM or HS_CANCELLED if that is what a result of SQLite's means, and otherwise HS_OK. */
hs_status hs_budget_explain(const struct hs_budget *budget, int result);

#endif
