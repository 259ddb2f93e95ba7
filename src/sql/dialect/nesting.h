/* SQLite recurses along chains of WITH tables, views and triggers, and has no limit of its own on them. A
 * chain is refused when it is made, because much more than a query expands a view: a pragma, or renaming a
 * table. */
#ifndef HS_SQL_DIALECT_NESTING_H
#define HS_SQL_DIALECT_NESTING_H

#include "sql/dialect/statement.h"

/* Call it before SQLite sees the statement. */
hs_status hs_check_nesting(struct hs_statement *statement);

#endif
