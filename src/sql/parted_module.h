/* The virtual-table module behind tables that are computed a part at a time. Within a part it plans and
 * scans like any other table. */
#ifndef HS_SQL_PARTED_MODULE_H
#define HS_SQL_PARTED_MODULE_H

#include "analysis/analysis_tables.h"
#include "sql/database.h"

hs_status hs_register_parted_table(struct hs_database *database, const struct hs_parted_table *table);

#endif
