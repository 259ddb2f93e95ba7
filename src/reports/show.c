/* show: one object, with what it holds and what holds it. */
#include "base/units.h"
#include "reports/commands.h"

enum { MOST_SUGGESTIONS = 10 };

static const struct hs_section_kind facts = {"show_object", HS_SECTION_FACTS, .shown = "answer held problem"};
static const struct hs_section_kind fields = {
    "show_fields", HS_SECTION_TABLE, "fields", "Fields", "id retained_size name text", 100, true};
static const struct hs_section_kind entries = {"show_entries",
                                               HS_SECTION_TABLE,
                                               "entries",
                                               "Entries",
                                               "position key_id key_text id retained_size text",
                                               20,
                                               true};
static const struct hs_section_kind referrers = {"show_referrers", HS_SECTION_TABLE,        "referrers",
                                                 "Referrers",      "id retained_size name", 10};
static const struct hs_section_kind path = {"show_path",          HS_SECTION_LIST,         "paths",
                                            "Shortest root path", "size fingerprint path", 1};

static void fail_unknown(struct hs_draft *draft)
{
    const char *target = draft->request->target;
    int64_t number;
    const struct heapsql_section any = hs_draft_look_up(draft, "show_any");
    if (!any.row_count)
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND,
                      "the trace has no Java heap dump or V8 snapshot, so it has no objects to show");
    hs_draft_fail(draft, HEAPSQL_NOT_FOUND, "the trace has no %s %s%s",
                  hs_parse_integer(target + (*target == '@'), &number) ? "object"
                  : hs_integer_at(&any, 0, "has_snapshot")             ? "class, variable or property"
                                                                       : "class or static field",
                  target, hs_is_choice_narrowed(draft) ? " in a dump that matches --process and --dump" : "");
}

struct hs_choice hs_choose_object(struct hs_draft *draft)
{
    hs_draft_set_text(draft, "target", draft->request->target);
    struct hs_choice choice = {hs_draft_look_up(draft, "show_choose")};
    if (!hs_is_chosen(&choice))
        fail_unknown(draft);
    if (choice.dumps.row_count == 1 && *hs_text_at(&choice.dumps, 0, "error"))
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND, "%s", hs_text_at(&choice.dumps, 0, "error"));
    if (choice.dumps.row_count <= 1)
        return choice;
    hs_draft_fail(
        draft, HEAPSQL_NOT_FOUND,
        "%s is ambiguous. Give the whole name, or the id, of one of these:", draft->request->target);
    for (size_t row = 0; row < HS_MIN(choice.dumps.row_count, MOST_SUGGESTIONS); row++)
        hs_draft_suggest(draft, hs_text_at(&choice.dumps, row, "choice"));
    return choice;
}

void hs_draft_object(struct hs_draft *draft)
{
    struct hs_choice choice = hs_choose_object(draft);
    hs_draft_set_integer(draft, "object", hs_chosen(&choice, "object_id"));
    hs_draft_set(draft, "preface", hs_value_at(&choice.dumps, 0, "preface"));
    hs_draft_set_integer(draft, "offset", draft->request->offset);
    hs_use_dump(draft, &choice);
    hs_announce_dump(draft, &choice);

    struct hs_section_kind page_facts = facts;
    page_facts.default_limit = entries.default_limit;
    const struct heapsql_section *object = hs_draft_show(draft, &page_facts);
    struct heapsql_value length = hs_value_at(object, 0, "length");
    const bool has_entries = length.type == HEAPSQL_INTEGER && !*hs_text_at(object, 0, "problem");
    hs_draft_set(draft, "length", length);
    if (has_entries)
        hs_draft_show(draft, &entries);
    struct hs_section_kind own_fields = fields;
    own_fields.is_main = !has_entries;
    hs_draft_show(draft, &own_fields);
    hs_draft_show(draft, &referrers);
    hs_draft_show(draft, &path);
    hs_end_dumps(draft);
}
