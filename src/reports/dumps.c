#include "reports/dumps.h"

enum { MOST_HEAPS = 3 };

static const struct hs_section_kind heap_facts = {"heap", HS_SECTION_FACTS, .shown = "title summary"};
static const struct hs_section_kind trace_notes = {"trace_notes", HS_SECTION_NOTES, "notes",
                                                   "About the trace", "summary"};

struct hs_choice hs_choose_dumps(struct hs_draft *draft, enum hs_choosing choosing)
{
    hs_draft_set_integer(draft, "shows_peak_and_end", choosing == HS_CHOOSE_PEAK_AND_END);
    hs_draft_set_integer(draft, "takes_each", choosing == HS_CHOOSE_EACH_HEAP);
    return (struct hs_choice){hs_draft_look_up(draft, "choose")};
}

void hs_use_hprof_dump(struct hs_draft *draft, const char *what, bool or_snapshot)
{
    const char *formats = or_snapshot ? "HPROF dump or V8 snapshot" : "HPROF dump";
    struct heapsql_section format = hs_draft_look_up(draft, "has_hprof");
    if (!hs_integer_at(&format, 0, "found") && !(or_snapshot && hs_integer_at(&format, 0, "has_snapshot")))
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND, "only an %s has %s, and the trace has none", formats, what);
    struct hs_choice choice = hs_choose_dumps(draft, HS_CHOOSE_ONE_MOMENT);
    while (hs_is_chosen(&choice) && !hs_chosen(&choice, "is_hprof") &&
           !(or_snapshot && hs_chosen(&choice, "is_snapshot")))
        choice.current++;
    if (!hs_is_chosen(&choice) && draft->status == HEAPSQL_OK)
        hs_fail_without(draft, formats);
    hs_use_dump(draft, &choice);
    hs_announce_dump(draft, &choice);
}

struct hs_choice hs_choose_before(struct hs_draft *draft)
{
    return (struct hs_choice){hs_draft_look_up(draft, "choose_before")};
}

const char *hs_grouping_of(const struct hs_draft *draft, const struct hs_choice *choice)
{
    return draft->request->by ? draft->request->by : hs_choice_is(choice, "graph") ? "class" : "function";
}

void hs_use_dump(struct hs_draft *draft, const struct hs_choice *choice)
{
    int64_t size = hs_chosen(choice, draft->request->is_total ? "total_size" : "size");
    hs_draft_set_integer(draft, "dump", hs_chosen(choice, "id"));
    hs_draft_set_integer(draft, "as_peak", hs_chosen(choice, "as_peak"));
    hs_draft_set_integer(draft, "size", size);
    hs_draft_set(draft, "whole", size > 0 ? hs_integer_value(size) : hs_text_value(NULL));
    hs_draft_set_text(draft, "group", hs_grouping_of(draft, choice));
    draft->unused_steps = hs_choice_is(choice, "graph") ? "stack" : "path";
}

void hs_use_before(struct hs_draft *draft, const struct hs_choice *before)
{
    hs_draft_set(draft, "before", hs_value_at(&before->dumps, before->current, "id"));
    hs_draft_set_integer(draft, "before_size", hs_chosen(before, "size"));
}

void hs_announce_dump(struct hs_draft *draft, const struct hs_choice *choice)
{
    draft->heap = hs_draft_show(draft, &heap_facts);
    if (hs_draft_check(draft, HS_PUSH(&draft->report->pool, &draft->shown_dumps, hs_chosen(choice, "id"))))
        HS_LAST(&draft->report->sections)->rows.heap = draft->heap;
}

void hs_end_dumps(struct hs_draft *draft)
{
    hs_draft_set_integers(draft, "shown_dumps", &draft->shown_dumps);
    draft->heap = NULL;
    hs_draft_show(draft, &trace_notes);
}

bool hs_is_choice_narrowed(const struct hs_draft *draft)
{
    return draft->request->process || draft->request->heap || hs_is_dump_named(draft->request->dump);
}

void hs_fail_without(struct hs_draft *draft, const char *wanted)
{
    struct heapsql_section choices = hs_draft_look_up(draft, "choices");
    if (choices.row_count)
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND, "the trace has no %s%s. It has:", wanted,
                      hs_is_choice_narrowed(draft) ? " that matches --process, --heap and --dump" : "");
    else
        hs_draft_fail(draft, HEAPSQL_NOT_FOUND,
                      "the trace has no heap dump or profile; 'heapsql report' says what it has");
    for (size_t row = 0; row < choices.row_count; row++)
        hs_draft_suggest(draft, hs_text_at(&choices, row, "choice"));
}

bool hs_deserves_showing(const struct hs_choice *choice, const struct hs_shown_heaps *shown)
{
    if (hs_follows_peak(choice, shown))
        return !hs_chosen(choice, "is_remnant");
    /* The measures of one profile have the same stacks, so one of them is enough. */
    return shown->count < (hs_choice_is(choice, "samples") ? 1 : MOST_HEAPS);
}

void hs_count_as_shown(const struct hs_choice *choice, struct hs_shown_heaps *shown)
{
    shown->count += !hs_follows_peak(choice, shown);
    shown->last = hs_chosen(choice, "heap_id");
}
