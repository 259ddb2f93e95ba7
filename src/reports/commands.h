/* The reports. Each adds its sections to a draft. */
#ifndef HS_REPORTS_COMMANDS_H
#define HS_REPORTS_COMMANDS_H

#include "reports/dumps.h"

typedef void hs_report_command(struct hs_draft *draft);

hs_report_command hs_draft_report, hs_draft_top, hs_draft_why, hs_draft_diff, hs_draft_verdict,
    hs_draft_object, hs_draft_threads, hs_draft_search, hs_draft_dominators;

/* The object that the target stands for in `show`, in the best dump that has one. */
struct hs_choice hs_choose_object(struct hs_draft *draft);

/* The columns of what `diff` and `check` both list. */
#define HS_FINDING_COLUMNS "growth count_growth status fingerprint summary path"
#define HS_GROWN_SITE_COLUMNS "growth count_growth status fingerprint path stack"

#endif
