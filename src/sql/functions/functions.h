/* The SQL functions that heapsql adds to SQLite's. */
#ifndef HS_SQL_FUNCTIONS_FUNCTIONS_H
#define HS_SQL_FUNCTIONS_FUNCTIONS_H

#include "sql/database.h"

hs_status hs_register_functions(struct hs_database *database);

#endif
