/* top: one heap's bytes, added up one way. */
#include "reports/commands.h"

#define GROUP_COLUMNS "size percent count average_size retained_size library name"

static const struct hs_section_kind classes = {
    "top_classes", HS_SECTION_TABLE, "rows", NULL, GROUP_COLUMNS, 20, true};
static const struct hs_section_kind groups = {"top_groups", HS_SECTION_TABLE, "rows", NULL, GROUP_COLUMNS, 20,
                                              true};
static const struct hs_section_kind sites = {
    "top_sites", HS_SECTION_LIST, "rows", NULL, "size percent count fingerprint path stack", 10, true};
static const struct hs_section_kind packages = {"top_packages",
                                                HS_SECTION_TREE,
                                                "rows",
                                                NULL,
                                                "size percent count average_size name path stack",
                                                10,
                                                true};

static const struct hs_section_kind *section_for(const char *grouping, bool is_graph)
{
    if (strcmp(grouping, "stack") == 0)
        return &sites;
    if (strcmp(grouping, "package") == 0)
        return &packages;
    return is_graph ? &classes : &groups;
}

void hs_draft_top(struct hs_draft *draft)
{
    const heapsql_request *request = draft->request;
    struct hs_choice choice = hs_choose_dumps(draft, HS_CHOOSE_ONE_MOMENT);
    if (!hs_is_chosen(&choice))
        hs_fail_without(draft, request->by ? "heap of the kind that --by needs" : "heap");
    const char *grouping = hs_grouping_of(draft, &choice);
    const struct hs_section_kind *section = section_for(grouping, hs_choice_is(&choice, "graph"));
    if (request->is_total && hs_choice_is(&choice, "graph") && section != &classes)
        hs_draft_fail(draft, HEAPSQL_MISUSE,
                      "garbage has no root path, so in a Java heap --total only goes with --by class");
    hs_use_dump(draft, &choice);
    hs_announce_dump(draft, &choice);
    if (section != &classes)
        hs_draft_run(draft, "sites");
    hs_draft_show_as(draft, section,
                     hs_draft_format(draft, "By %s%s", section == &sites ? hs_steps_of(&choice) : grouping,
                                     request->is_total ? ", live or not" : ""));
    hs_end_dumps(draft);
}
