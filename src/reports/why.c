/* why: what keeps a class's instances or one object alive; in a profile, who calls a function. */
#include "base/units.h"
#include "reports/commands.h"
#include "reports/near_names.h"

#define PATH_COLUMNS "size percent instance_count object_id fingerprint path"

struct search {
    const char *file; /* Says whether the dump has the target. NULL if that is known. */
    struct hs_section_kind answer, details;
};

static const struct search class_search = {
    "why_classes",
    {"why_classes_answer", HS_SECTION_FACTS, .shown = "answer"},
    {"why_paths", HS_SECTION_LIST, "paths", "Shortest root paths, by retained bytes", PATH_COLUMNS, 5, true}};
static const struct search object_search = {
    NULL,
    {"why_object_answer", HS_SECTION_FACTS, .shown = "answer"},
    {"why_object_path", HS_SECTION_LIST, "paths", "Shortest root path", PATH_COLUMNS, 1, true}};
static const struct search function_search = {"why_functions",
                                              {"why_functions_answer", HS_SECTION_FACTS, .shown = "answer"},
                                              {"why_stacks", HS_SECTION_LIST, "stacks", "Largest stacks",
                                               "size percent count fingerprint stack", 5, true}};

/* Shows the answer if the dump has one. */
static bool search_dump(struct hs_draft *draft, const struct hs_choice *choice, const struct search *search)
{
    uint32_t sql_size = draft->report->sql.bytes.count;
    hs_use_dump(draft, choice);
    if (search->file) {
        struct heapsql_section rows = hs_draft_run(draft, search->file);
        if (!hs_integer_at(&rows, 0, "found")) {
            draft->report->sql.bytes.count = sql_size; /* It led nowhere. */
            return false;
        }
    }
    hs_announce_dump(draft, choice);
    hs_draft_show(draft, &search->answer);
    hs_draft_show(draft, &search->details);
    return true;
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

static void explain_name(struct hs_draft *draft)
{
    struct hs_choice choice = hs_choose_dumps(draft, HS_CHOOSE_ONE_MOMENT);
    if (!hs_is_chosen(&choice))
        hs_fail_without(draft, "heap");
    /* A class's name is also in those of its methods, so heap dumps are asked first. */
    for (int wants_graph = 1; wants_graph >= 0; wants_graph--) {
        for (choice.current = 0; hs_is_chosen(&choice); choice.current++) {
            if (hs_choice_is(&choice, "graph") == wants_graph &&
                search_dump(draft, &choice, wants_graph ? &class_search : &function_search))
                return;
        }
    }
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
    hs_draft_run(draft, "start_why");
    int64_t number;
    if (hs_parse_integer(draft->request->target, &number))
        explain_object(draft, number);
    else
        explain_name(draft);
    hs_end_dumps(draft);
}
