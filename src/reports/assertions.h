/* The user's own rules for `check`: queries that must give no row. */
#ifndef HS_REPORTS_ASSERTIONS_H
#define HS_REPORTS_ASSERTIONS_H

#include "reports/draft.h"

/* Runs it on the caller's handle, whose tables and packages it may use, and adds a row to the verdict. */
void hs_check_assertion(struct hs_draft *draft, const struct hs_assertion *assertion);

#endif
