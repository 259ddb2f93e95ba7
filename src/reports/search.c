/* search: the strings in which a pattern occurs, and what holds them. */
#include "analysis/algorithms/regexp.h"
#include "reports/commands.h"

static const struct hs_section_kind answer = {"search_answer", HS_SECTION_FACTS, .shown = "answer"};
static const struct hs_section_kind strings = {"search_strings",
                                               HS_SECTION_LIST,
                                               "strings",
                                               "By text and root path",
                                               "instance_count object_id fingerprint summary path",
                                               10,
                                               true};

/* From within the SQL, its mistake would come with a traceback. */
static void check_pattern(struct hs_draft *draft)
{
    struct hs_regexp *regexp;
    hs_status status = hs_regexp_new(&draft->report->env, hs_text(draft->request->target), 0, &regexp);
    if (status == HS_OK)
        hs_regexp_free(regexp);
    hs_draft_check(draft, status == HS_SQL ? HS_MISUSE : status);
}

void hs_draft_search(struct hs_draft *draft)
{
    check_pattern(draft);
    hs_use_hprof_dump(draft, "the text of strings", true);
    struct heapsql_section format = hs_draft_look_up(draft, "has_hprof");
    if (hs_integer_at(&format, 0, "lacks_text"))
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND,
                      "the dump is redacted or blanked, so it has no text to search");
    hs_draft_set_text(draft, "target", draft->request->target);
    hs_draft_run(draft, "find_strings");
    hs_draft_show(draft, &answer);
    hs_draft_show(draft, &strings);
    hs_end_dumps(draft);
}
