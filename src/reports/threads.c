/* threads: what each thread holds, with its stack, its local variables and its thread locals. */
#include "reports/commands.h"

static const struct hs_section_kind threads = {"threads",
                                               HS_SECTION_TABLE,
                                               "threads",
                                               "Threads, by what only they hold",
                                               "size percent count frame_count name",
                                               20,
                                               true};
static const struct hs_section_kind details = {
    "thread_details", HS_SECTION_TREE, "details", "Stacks, with what their objects retain", "size name", 5};
static const struct hs_section_kind notes = {"thread_notes", HS_SECTION_NOTES, "notes", "Notes", "summary"};

void hs_draft_threads(struct hs_draft *draft)
{
    hs_use_hprof_dump(draft, "threads", false);
    hs_draft_set_text(draft, "thread", draft->request->thread);
    struct heapsql_section rows = hs_draft_run(draft, "find_threads");
    if (!hs_integer_at(&rows, 0, "found") && draft->request->thread)
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND, "no thread matches '%s'; 'heapsql threads' lists them",
                      draft->request->thread);
    if (!hs_integer_at(&rows, 0, "found"))
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND, "the dump lists no threads");
    hs_draft_show(draft, &threads);
    hs_draft_show(draft, &details);
    hs_draft_show(draft, &notes);
    hs_end_dumps(draft);
}
