/* PerfettoSQL, as a rewriter above sqlite3_prepare: what scripts have defined on one connection, and the
 * statements that define it. docs/reference/sql.md is the manual. */
#ifndef HS_SQL_DIALECT_DIALECT_H
#define HS_SQL_DIALECT_DIALECT_H

#include "sql/database.h"

/* Pointers by name. A zeroed registry is empty. */
struct hs_registry {
    struct hs_strings names;
    HS_ARRAY(void *) values; /* In the order of `names`; NULL for a name that is not in use. */
};

/* What nesting.c knows about the views and triggers without reading them all again. */
struct hs_nesting {
    uint64_t deepest;                  /* Chain, when they were last read. */
    uint64_t added_count, added_depth; /* Since then. */
    bool is_unknown;
    /* While each definition has a name that none before it has among its words, chains only grow at the top.
     */
    bool is_out_of_order;
    struct hs_strings words;
    hs_u32_array depths; /* By word. */
};

struct hs_dialect {
    struct hs_database *database;
    struct hs_pool *pool;
    const char *schema;      /* Where its tables and views go: never into the file of a host. */
    struct hs_strings texts; /* Names and scripts that outlive their statement. */
    struct hs_registry macros, functions, indexes, packages, modules, views;
    uint64_t views_era, views_checked; /* See views.c. */
    size_t opened_modules;             /* How many of the built-in ones are in `modules`. */
    struct hs_object *objects;
    uint64_t objects_made;
    bool is_publishing, may_have_garbage;
    bool must_undo_replace;
    struct hs_routine *routines;
    struct hs_nesting nesting;
    bool hears_closing; /* See closing.h. */
    unsigned depth;     /* Of the calls and includes that are under way. */
};

struct hs_statement;

/* Sets database->dialect. */
hs_status hs_dialect_attach(struct hs_database *database);

/* Gives up all that the dialect holds of the connection, so that it can be closed. */
void hs_dialect_detach(struct hs_dialect *dialect);

/* Calls and includes run on the C stack. Enter before each, and leave after it if entering succeeded. A
 * failure's message is in the env. */
hs_status hs_dialect_enter(struct hs_dialect *dialect);

static inline void hs_dialect_leave(struct hs_dialect *dialect)
{
    dialect->depth--;
}

/* A copy that lasts as long as the connection and ends with a NUL. NULL if it is refused. */
const char *hs_dialect_keep(struct hs_dialect *dialect, struct hs_bytes text);

/* NULL if the name is not in use. */
void *hs_registry_get(const struct hs_registry *registry, struct hs_bytes name);

/* Where the name's value is kept, until the next call. NULL if it is refused. */
void **hs_registry_slot(struct hs_dialect *dialect, struct hs_registry *registry, struct hs_bytes name);

/* Each reads the rest of a statement, after its opening words, and carries it out. */
typedef hs_status hs_action(struct hs_statement *statement);
hs_action hs_create_table, hs_create_view, hs_create_function, hs_create_macro, hs_create_index,
    hs_drop_index, hs_include_module;

/* Passes the opening words of a statement of the dialect. NULL for a statement of SQLite's. */
hs_action *hs_take_action(struct hs_statement *statement);

#endif
