/* SQLite hands a virtual table each part of `(a, b) IN (SELECT ...)` as it would a join's `=`, without the
 * subquery's collation and affinity. A table that looks a text up by it loses rows, and cannot tell. */
#ifndef HS_SQL_DIALECT_ROW_VALUES_H
#define HS_SQL_DIALECT_ROW_VALUES_H

#include "sql/dialect/statement.h"

/* If a text may be looked up, writes each such test as `+(...)`, which SQLite evaluates by itself. */
hs_status hs_guard_row_values(struct hs_statement *statement);

#endif
