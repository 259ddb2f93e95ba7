/* Registers every table and table function that needs no INCLUDE, and lists the public ones in the catalog.
 */
#ifndef HS_SQL_BUILT_IN_TABLES_H
#define HS_SQL_BUILT_IN_TABLES_H

#include "sql/database.h"

hs_status hs_register_built_in_tables(struct hs_database *database);

#endif
