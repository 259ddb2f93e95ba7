/* CREATE PERFETTO FUNCTION ... RETURNS TABLE: a virtual table whose hidden columns are the arguments. */
#ifndef HS_SQL_DIALECT_TABLE_ROUTINES_H
#define HS_SQL_DIALECT_TABLE_ROUTINES_H

#include "sql/dialect/fields.h"

hs_status hs_register_table_routines(struct hs_dialect *dialect);

/* Reads and carries out what follows RETURNS TABLE. */
hs_status hs_create_table_routine(struct hs_statement *statement, const struct hs_sql_fields *parameters);

#endif
