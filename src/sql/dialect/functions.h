/* CREATE PERFETTO FUNCTION, and the calls of the scalar ones. */
#ifndef HS_SQL_DIALECT_FUNCTIONS_H
#define HS_SQL_DIALECT_FUNCTIONS_H

#include "sql/dialect/dialect.h"

/* Makes a function of SQLite's fail with one of SQLite's codes. `error` is for SQLITE_ERROR. */
void hs_result_failure(sqlite3_context *context, int result, const char *error);

void hs_free_functions(struct hs_dialect *dialect);

#endif
