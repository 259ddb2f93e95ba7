/* The names of tables, views and table functions in SQLite's schema. Built-in tables are not in it, so a
 * script may take their names. */
#ifndef HS_SQL_DIALECT_NAMES_H
#define HS_SQL_DIALECT_NAMES_H

#include "sql/dialect/statement.h"

/* The CREATE statement of a table or view as SQLite keeps it, or NULL. */
hs_status hs_find_definition(struct hs_statement *statement, const char *name, const char **definition);

/* Checks statement->name. A statement that replaces always passes. */
hs_status hs_check_name_is_free(struct hs_statement *statement);

/* Runs a CREATE statement of SQLite's, in place of whatever has statement->name. A failure changes nothing.
 * Frees `sql`, which is from sqlite3_mprintf. */
hs_status hs_define(struct hs_statement *statement, char *sql);

/* Whether this is a DROP ... IF EXISTS of a name that only a built-in table has, which SQLite would refuse.
 */
hs_status hs_drops_nothing(struct hs_statement *statement, bool *drops_nothing);

/* Puts back what a failed OR REPLACE has dropped, if there was no memory for that at the time. */
hs_status hs_undo_failed_replace(struct hs_dialect *dialect);

#endif
