/* Registers every table and table function that needs no INCLUDE. */
#ifndef HS_SQL_BUILT_IN_TABLES_H
#define HS_SQL_BUILT_IN_TABLES_H

#include "sql/database.h"

hs_status hs_register_built_in_tables(struct hs_database *database);

/* At most one of the last two is set. */
struct hs_built_in {
    const struct hs_table *table;
    const struct hs_parted_table *parted;
    const struct hs_table_function *function;
};

/* In the order of the reference page. Past the last, `table` is NULL. */
struct hs_built_in hs_built_in_at(size_t index);

/* catalog.c */
extern const struct hs_table hs_catalog_table, hs_catalog_column_table;

#endif
