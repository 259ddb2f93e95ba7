/* import(), create_function() and create_view_function(), which Perfetto had before its statements. */
#ifndef HS_SQL_DIALECT_OLD_FORMS_H
#define HS_SQL_DIALECT_OLD_FORMS_H

#include "sql/dialect/dialect.h"
#include "sql/dialect/tokens.h"

hs_status hs_register_old_forms(struct hs_dialect *dialect);

/* Whether the statement is a SELECT that starts with nothing but a call to one of them. */
bool hs_selects_old_form(struct hs_lexer statement);

#endif
