/* CREATE PERFETTO TABLE: the rows of a query, stored as columns and read like a built-in table. */
#ifndef HS_SQL_DIALECT_STORED_TABLES_H
#define HS_SQL_DIALECT_STORED_TABLES_H

#include "sql/dialect/dialect.h"

hs_status hs_register_stored_tables(struct hs_dialect *dialect);

#endif
