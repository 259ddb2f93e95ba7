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
static const struct hs_section_kind frames = {"top_frames",
                                              HS_SECTION_TABLE,
                                              "rows",
                                              NULL,
                                              "size percent count average_size cumulative_size library name",
                                              20,
                                              true};
static const struct hs_section_kind loaders = {
    "top_loaders", HS_SECTION_TABLE, "rows", NULL, "size percent count retained_size class_count name", 20,
    true};
static const struct hs_section_kind objects = {
    "top_objects", HS_SECTION_TABLE, "rows", NULL, "retained_size percent count size id name", 20, true};
static const struct hs_section_kind duplicate_classes = {"duplicate_classes",
                                                         HS_SECTION_TABLE,
                                                         "duplicate_classes",
                                                         "Classes that are loaded more than once",
                                                         "size count loader_count name",
                                                         10};
static const struct hs_section_kind calls_answer = {"calls_answer", HS_SECTION_FACTS, .shown = "answer"};
static const struct hs_section_kind callers = {
    "calls_rows", HS_SECTION_TABLE, "callers", "Callers", "size percent count library name", 20, true};
static const struct hs_section_kind callees = {
    "calls_rows", HS_SECTION_TABLE, "callees", "Callees", "size percent count library name", 20, true};

static bool is(const char *option, const char *value)
{
    return option && strcmp(option, value) == 0;
}

static const struct hs_section_kind *section_for(const char *grouping, bool is_graph)
{
    if (is(grouping, "stack"))
        return &sites;
    if (is(grouping, "package"))
        return &packages;
    if (is(grouping, "object"))
        return &objects;
    if (is(grouping, "classloader"))
        return &loaders;
    return is_graph ? &classes : is(grouping, "tag") ? &groups : &frames;
}

static void check_options(struct hs_draft *draft, const struct hs_section_kind *section, bool is_graph)
{
    const heapsql_request *request = draft->request;
    if (request->is_total && is_graph && (section == &sites || section == &packages || section == &objects))
        hs_draft_fail(
            draft, HEAPSQL_MISUSE,
            "garbage has no root path, so in a heap dump --total only goes with --by class or classloader");
    if ((section == &packages && is(request->sort, "count")) ||
        ((section == &packages || section == &sites || section == &groups) &&
         is(request->sort, "cumulative")))
        hs_draft_fail(draft, HEAPSQL_MISUSE, "--sort %s does not go with --by %s", request->sort,
                      request->by);
    if (!is(request->sort, "count") && !is(request->by, "line") && section != &loaders && !request->is_total)
        return;
    struct heapsql_section abilities = hs_draft_look_up(draft, "top_abilities");
    if (is(request->sort, "count") && !hs_integer_at(&abilities, 0, "has_counts"))
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND, "the profile has no counts to sort by");
    if (request->is_total && hs_value_at(&abilities, 0, "why_no_totals").type != HEAPSQL_NULL)
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND, "%s", hs_text_at(&abilities, 0, "why_no_totals"));
    if (section == &loaders && !hs_integer_at(&abilities, 0, "has_loaders"))
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND, "the dump does not say which loader any class has");
    if (is(request->by, "line") && !hs_integer_at(&abilities, 0, "has_lines"))
        hs_draft_fail(
            draft, HEAPSQL_NOT_FOUND,
            "the profile has no line numbers; pass --symbols with binaries that have debug information");
}

static void show_calls(struct hs_draft *draft)
{
    hs_draft_set_text(draft, "target", draft->request->calls);
    struct heapsql_section rows = hs_draft_run(draft, "calls");
    if (!hs_integer_at(&rows, 0, "found"))
        hs_draft_fail(
            draft, HEAPSQL_NOT_FOUND,
            "no function with bytes matches '%s'; 'heapsql top --sort cumulative' lists the largest",
            draft->request->calls);
    hs_draft_show(draft, &calls_answer);
    hs_draft_set_text(draft, "relation", "caller");
    hs_draft_show(draft, &callers);
    hs_draft_set_text(draft, "relation", "callee");
    hs_draft_show(draft, &callees);
}

void hs_draft_top(struct hs_draft *draft)
{
    const heapsql_request *request = draft->request;
    struct hs_choice choice = hs_choose_dumps(draft, HS_CHOOSE_ONE_MOMENT);
    if (!hs_is_chosen(&choice))
        hs_fail_without(draft, request->calls ? "profile, which --calls needs"
                               : request->by  ? "heap of the kind that --by needs"
                                              : "heap");
    const char *grouping = hs_grouping_of(draft, &choice);
    const struct hs_section_kind *section = section_for(grouping, hs_choice_is(&choice, "graph"));
    hs_use_dump(draft, &choice);
    check_options(draft, section, hs_choice_is(&choice, "graph"));
    hs_announce_dump(draft, &choice);
    hs_draft_set_text(draft, "object_sort", request->sort);
    if (section != &classes && section != &objects)
        hs_draft_run(draft, section == &frames               ? "start_calls"
                            : section == &loaders            ? "start_loaders"
                            : hs_choice_is(&choice, "graph") ? "sites"
                                                             : "stack_sites");
    if (request->calls)
        show_calls(draft);
    else
        hs_draft_show_as(draft, section,
                         hs_draft_format(draft, "By %s%s",
                                         section == &sites ? hs_steps_of(&choice) : grouping,
                                         request->is_total ? ", live or not" : ""));
    if (section == &loaders)
        hs_draft_show(draft, &duplicate_classes);
    hs_end_dumps(draft);
}
