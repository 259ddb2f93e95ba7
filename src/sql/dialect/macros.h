/* Macros: name!(arguments) stands for the macro's body, with each $parameter replaced by its argument. */
#ifndef HS_SQL_DIALECT_MACROS_H
#define HS_SQL_DIALECT_MACROS_H

#include "sql/dialect/statement.h"

/* Replaces the calls in statement->sql. */
hs_status hs_expand_macros(struct hs_statement *statement);

#endif
