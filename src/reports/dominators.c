/* dominators: what an object alone keeps alive, or the top of the heap, class by class and level by level. */
#include "reports/commands.h"

enum { USUAL_DEPTH = 3 };

static const struct hs_section_kind answer = {"why_object_answer", HS_SECTION_FACTS, .shown = "answer"};
static const struct hs_section_kind tree = {"dominators",
                                            HS_SECTION_TREE,
                                            "rows",
                                            "Dominator tree, by class",
                                            "retained_size percent count object_id name",
                                            5,
                                            true};

static struct hs_choice choose_top(struct hs_draft *draft)
{
    hs_draft_set_text(draft, "by", "object");
    struct hs_choice choice = hs_choose_dumps(draft, HS_CHOOSE_ONE_MOMENT);
    if (!hs_is_chosen(&choice))
        hs_fail_without(draft, "Java heap dump or V8 snapshot");
    return choice;
}

void hs_draft_dominators(struct hs_draft *draft)
{
    const heapsql_request *request = draft->request;
    const struct hs_choice choice = request->target ? hs_choose_object(draft) : choose_top(draft);
    if (*hs_text_at(&choice.dumps, 0, "preface"))
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND, "%s is null or a primitive, so it holds nothing",
                      request->target);
    hs_draft_set(draft, "object", hs_value_at(&choice.dumps, 0, "object_id"));
    hs_draft_set_integer(draft, "depth", request->depth ? request->depth : USUAL_DEPTH);
    hs_use_dump(draft, &choice);
    hs_announce_dump(draft, &choice);
    if (request->target)
        hs_draft_show(draft, &answer);
    hs_draft_show(draft, &tree);
    hs_end_dumps(draft);
}
