/* group_concat(value, separator ORDER BY terms), which SQLite parses only from release 3.44 on. */
#ifndef HS_SQL_DIALECT_ORDERED_AGGREGATES_H
#define HS_SQL_DIALECT_ORDERED_AGGREGATES_H

#include "sql/dialect/statement.h"

/* If the installed SQLite needs it, turns such calls in statement->sql into calls of
 * __heapsql_ordered_concat. */
hs_status hs_rewrite_ordered_aggregates(struct hs_statement *statement);

#endif
