/* diff: what grew between two traces, or two dumps of one. */
#include <inttypes.h>

#include "reports/commands.h"

static const struct hs_section_kind totals = {"diff_heaps", HS_SECTION_FACTS, .shown = "trend"};
static const struct hs_section_kind flame = {"diff_flame", HS_SECTION_FLAME,
                                             .heading = "Differential flame graph"};
static const struct hs_section_kind findings = {"diff_findings",  HS_SECTION_LIST,    "grown",
                                                "What grew most", HS_FINDING_COLUMNS, 5};
static const struct hs_section_kind groups = {
    "diff_rows",
    HS_SECTION_TABLE,
    "rows",
    NULL,
    "added_retained_size growth count_growth before_size size library name",
    15,
    true};
static const struct hs_section_kind stacks = {
    "diff_sites", HS_SECTION_LIST, "grown", "The stacks that grew most", HS_GROWN_SITE_COLUMNS, 3};
static const struct hs_section_kind new_paths = {"diff_new_paths", HS_SECTION_LIST,         "new_paths",
                                                 "New root paths", "size fingerprint path", 3};
static const struct hs_section_kind new_objects = {"diff_new_objects",
                                                   HS_SECTION_TABLE,
                                                   "new_objects",
                                                   "Objects that are new since then, and alive",
                                                   "size count survivor_count object_id name",
                                                   10};
static const struct hs_section_kind only_sites = {
    "diff_sites", HS_SECTION_LIST, "rows", NULL, HS_GROWN_SITE_COLUMNS, 10, true};

static void compare(struct hs_draft *draft, const struct hs_choice *choice)
{
    bool is_graph = hs_choice_is(choice, "graph");
    const char *grouping = hs_grouping_of(draft, choice);
    hs_announce_dump(draft, choice);
    hs_draft_show(draft, &totals);
    if (!is_graph || strcmp(grouping, "class") != 0)
        hs_draft_run(draft, is_graph ? "changes" : "stack_changes");
    if (draft->request->wants_page) {
        hs_draft_run(draft, "start_flame_changes");
        hs_draft_show(draft, &flame);
    }
    if (strcmp(grouping, "stack") == 0) {
        hs_draft_show_as(draft, &only_sites, hs_draft_format(draft, "Growth by %s", hs_steps_of(choice)));
    } else {
        if (is_graph)
            hs_draft_show(draft, &findings);
        hs_draft_run(draft, is_graph && strcmp(grouping, "class") == 0 ? "diff_classes" : "diff_groups");
        hs_draft_show_as(draft, &groups, hs_draft_format(draft, "Growth by %s", grouping));
        if (!is_graph)
            hs_draft_show(draft, &stacks);
    }
    if (is_graph && hs_chosen(choice, "is_snapshot"))
        hs_draft_show(draft, &new_objects);
    if (is_graph)
        hs_draft_show(draft, &new_paths);
}

void hs_draft_diff(struct hs_draft *draft)
{
    hs_draft_run(draft, "start_comparing");
    struct hs_shown_heaps shown = {0};
    for (struct hs_choice choice = hs_choose_dumps(draft, HS_CHOOSE_PEAK_AND_END); hs_is_chosen(&choice);
         choice.current++) {
        if (!hs_deserves_showing(&choice, &shown))
            continue;
        hs_use_dump(draft, &choice);
        struct hs_choice before = hs_choose_before(draft);
        if (!hs_is_chosen(&before))
            continue;
        hs_use_before(draft, &before);
        compare(draft, &choice);
        hs_count_as_shown(&choice, &shown);
    }
    if (!shown.count && draft->request->baseline_dump.number)
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND,
                      "no heap has a dump %" PRId64 " to compare with; 'heapsql report' counts the dumps",
                      draft->request->baseline_dump.number);
    else if (!shown.count)
        hs_fail_without(draft, draft->is_one_trace ? "heap with two dumps to compare (or name two traces)"
                                                   : "heap in common with the earlier trace");
    hs_end_dumps(draft);
}
