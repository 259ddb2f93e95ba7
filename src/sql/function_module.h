/* The virtual-table module behind table functions. Their arguments are hidden columns, so they may come
 * from tables to the left in a join. */
#ifndef HS_SQL_FUNCTION_MODULE_H
#define HS_SQL_FUNCTION_MODULE_H

#include "analysis/table_function.h"
#include "sql/database.h"

hs_status hs_register_table_function(struct hs_database *database, const struct hs_table_function *function);

#endif
