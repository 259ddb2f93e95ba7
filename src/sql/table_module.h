/* The one virtual-table module behind every table. It reads the column arrays in place. */
#ifndef HS_SQL_TABLE_MODULE_H
#define HS_SQL_TABLE_MODULE_H

#include "sql/vtab.h"

/* Its methods work on any virtual table that starts with a struct hs_relation_vtab. */
extern const sqlite3_module hs_table_module;

/* Makes a table of the store available under its name. The table is eponymous: nothing is written to the
 * schema, and nothing is set up until a query names it. */
hs_status hs_register_table(struct hs_database *database, const struct hs_table *table);

#endif
