/* why: what keeps some objects alive, and what would if a holder let go; in a profile, who calls a function.
 */
#include "base/units.h"
#include "reports/commands.h"
#include "reports/near_names.h"

#define PATH_COLUMNS "size percent instance_count object_id fingerprint path"
#define STACK_COLUMNS "size percent count fingerprint stack"

enum { FINGERPRINT_DIGITS = 16 };

struct search {
    const char *file; /* Says whether the dump has the target. In a heap dump, it makes the table `wanted`. */
    bool is_for_graphs;
    struct hs_section_kind answer, details;
};

static const struct search class_search = {
    "why_classes",
    true,
    {"why_classes_answer", HS_SECTION_FACTS, .shown = "answer"},
    {"why_paths", HS_SECTION_LIST, "paths", "Shortest root paths, by retained bytes", PATH_COLUMNS, 5, true}};
static const struct search object_search = {
    "why_object",
    true,
    {"why_object_answer", HS_SECTION_FACTS, .shown = "answer"},
    {"why_object_path", HS_SECTION_LIST, "paths", "Shortest root path", PATH_COLUMNS, 1, true}};
static const struct search field_search = {
    "why_field",
    true,
    {"why_field_answer", HS_SECTION_FACTS, .shown = "answer"},
    {"why_field_path", HS_SECTION_LIST, "paths", "Shortest root path of the largest", PATH_COLUMNS, 1, true}};
static const struct search path_search = {
    "why_fingerprint",
    true,
    {"why_fingerprint_answer", HS_SECTION_FACTS, .shown = "answer"},
    {"why_fingerprint_path", HS_SECTION_LIST, "paths", "Shortest root path", PATH_COLUMNS, 1, true}};
static const struct search function_search = {
    "why_functions",
    false,
    {"why_functions_answer", HS_SECTION_FACTS, .shown = "answer"},
    {"why_stacks", HS_SECTION_LIST, "stacks", "Largest stacks", STACK_COLUMNS, 5, true}};
static const struct search stack_search = {
    "why_stack_fingerprint",
    false,
    {"why_functions_answer", HS_SECTION_FACTS, .shown = "answer"},
    {"why_stacks", HS_SECTION_LIST, "stacks", "Stack", STACK_COLUMNS, 5, true}};

static const struct hs_section_kind other_paths = {"why_other_paths", HS_SECTION_FACTS, .shown = "held"};
static const struct hs_section_kind without = {"why_without", HS_SECTION_FACTS, .shown = "held"};
static const struct hs_section_kind holders = {"why_holders", HS_SECTION_TREE, "holders", NULL,
                                               "count object_id name"};

static void show_holders(struct hs_draft *draft, const char *heading)
{
    struct hs_section_kind kind = holders;
    kind.is_main = draft->request->withouts.count;
    struct heapsql_section rows = hs_draft_run(draft, "why_find_holders");
    hs_draft_show_as(draft, &kind,
                     hs_draft_format(draft, "%s%s", heading,
                                     hs_integer_at(&rows, 0, "is_partial")
                                         ? ", from a sample (-n all gives every one)"
                                         : ""));
}

static void explain_group(struct hs_draft *draft, const struct search *search)
{
    struct heapsql_section group = hs_draft_run(draft, "why_group");
    if (hs_value_at(&group, 0, "unknown").type != HEAPSQL_NULL)
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND,
                      "no class, and no field that can hold an object, matches '%s'",
                      hs_text_at(&group, 0, "unknown"));
    hs_draft_show(draft, &search->answer);
    if (!draft->request->withouts.count) {
        hs_draft_show(draft, &other_paths);
        hs_draft_show(draft, &search->details);
        if (hs_integer_at(&group, 0, "other_path_count") || search == &field_search)
            show_holders(draft, "Holders, each above those that hold it");
        return;
    }
    hs_draft_show(draft, &without);
    show_holders(draft, "What would still hold them");
}

/* Shows the answer if the dump has one. */
static bool search_dump(struct hs_draft *draft, const struct hs_choice *choice, const struct search *search)
{
    uint32_t sql_size = draft->report->sql.bytes.count;
    hs_use_dump(draft, choice);
    struct heapsql_section rows = hs_draft_run(draft, search->file);
    if (!hs_integer_at(&rows, 0, "found")) {
        draft->report->sql.bytes.count = sql_size; /* It led nowhere. */
        return false;
    }
    hs_announce_dump(draft, choice);
    if (search->is_for_graphs) {
        explain_group(draft, search);
        return true;
    }
    if (draft->request->withouts.count)
        hs_draft_fail(draft, HEAPSQL_MISUSE,
                      "--without is for a Java heap dump or a V8 snapshot, but '%s' is in a profile",
                      draft->request->target);
    hs_draft_set_integer(draft, "is_fingerprint", search == &stack_search);
    hs_draft_show(draft, &search->answer);
    hs_draft_show(draft, &search->details);
    return true;
}

static bool is_fingerprint(const char *text)
{
    return strlen(text) == FINGERPRINT_DIGITS && strspn(text, "0123456789abcdefABCDEF") == FINGERPRINT_DIGITS;
}

static void fail_with_suggestions(struct hs_draft *draft)
{
    struct heapsql_section names = hs_draft_look_up(draft, "why_names");
    const char *near[HS_MOST_NEAR_NAMES];
    size_t count = hs_find_near_names(&names, draft->request->target, near);
    hs_draft_fail(draft, HEAPSQL_NOT_FOUND, "no class, and no function with live bytes, matches '%s'%s",
                  draft->request->target, count ? ". Did you mean:" : "; 'heapsql top' lists the largest");
    for (size_t i = 0; i < count; i++)
        hs_draft_suggest(draft, near[i]);
}

/* Such as `Main.server.workers[2]`, which show takes too. */
static bool explain_fields(struct hs_draft *draft)
{
    struct hs_choice choice = {hs_draft_look_up(draft, "show_choose")};
    if (choice.dumps.row_count != 1 || !hs_chosen(&choice, "is_in_field"))
        return false;
    hs_draft_set_integer(draft, "object", hs_chosen(&choice, "object_id"));
    return search_dump(draft, &choice, &object_search);
}

static void explain_name(struct hs_draft *draft)
{
    struct hs_choice choice = hs_choose_dumps(draft, HS_CHOOSE_ONE_MOMENT);
    if (!hs_is_chosen(&choice))
        hs_fail_without(draft, "heap");
    /* A class's name is also in those of its methods, so it is sought first. */
    static const struct search *const searches[] = {&class_search, &function_search, &field_search,
                                                    &path_search, &stack_search};
    const bool may_be_fingerprint = is_fingerprint(draft->request->target);
    for (size_t i = 0; i < HS_COUNT(searches); i++) {
        const struct search *search = searches[i];
        if (!may_be_fingerprint && (search == &path_search || search == &stack_search))
            continue;
        for (choice.current = 0; hs_is_chosen(&choice); choice.current++)
            if (hs_choice_is(&choice, "graph") == search->is_for_graphs &&
                search_dump(draft, &choice, search))
                return;
    }
    if (may_be_fingerprint)
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND, "no path or stack has the fingerprint %s",
                      draft->request->target);
    if (!explain_fields(draft))
        fail_with_suggestions(draft);
}

/* An object is in one dump, whatever the options say. */
static void explain_object(struct hs_draft *draft, int64_t number)
{
    hs_draft_set_integer(draft, "number", number);
    struct hs_choice choice = {hs_draft_look_up(draft, "choose_object")};
    if (!hs_is_chosen(&choice))
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND, "the trace has no object %s", draft->request->target);
    hs_draft_set_integer(draft, "object", hs_chosen(&choice, "object_id"));
    search_dump(draft, &choice, &object_search);
}

void hs_draft_why(struct hs_draft *draft)
{
    hs_draft_set_text(draft, "target", draft->request->target);
    hs_draft_set_integer(draft, "most_paths",
                         draft->request->limit ? draft->request->limit : class_search.details.default_limit);
    hs_draft_set_texts(draft, "without", &draft->request->withouts);
    hs_draft_run(draft, "start_why");
    const char *target = draft->request->target;
    int64_t number;
    if (!is_fingerprint(target) && hs_parse_integer(target + (*target == '@'), &number))
        explain_object(draft, number);
    else
        explain_name(draft);
    hs_end_dumps(draft);
}
