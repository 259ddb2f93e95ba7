/* heapsql's own modules, for an attached trace. NAME.heapsql.x is the module heapsql.x with NAME_ in front of
 * each built-in table that it reads and of all that it defines.
 *
 * The modules that compare two dumps read the earlier one's trace as `before`. Where no trace of that name is
 * attached, it is the trace itself. They have no such copies. */
#ifndef HS_SQL_DIALECT_ATTACHED_MODULES_H
#define HS_SQL_DIALECT_ATTACHED_MODULES_H

#include "sql/dialect/packages.h"

#define HS_OWN_PACKAGE "heapsql"

/* Sets *module to the one with this key, which it makes if need be, or to NULL if there is none. */
hs_status hs_find_sql_module(struct hs_dialect *dialect, struct hs_pool *scratch, struct hs_bytes key,
                             struct hs_module **module);

#endif
