/* What is remembered of views, so that those above them are quick to check. */
#ifndef HS_SQL_DIALECT_VIEWS_H
#define HS_SQL_DIALECT_VIEWS_H

#include "sql/dialect/statement.h"

/* Forgets all views if the statement, which is about to be read, may change what one means. */
void hs_notice_changed_views(struct hs_statement *statement);

#endif
