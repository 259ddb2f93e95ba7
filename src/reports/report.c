/* report: what a trace holds, where its memory is, and the leak suspects. */
#include "reports/commands.h"

#define GROUP_COLUMNS "size percent count retained_size library name"

static const struct hs_section_kind contents = {"contents",
                                                HS_SECTION_TABLE,
                                                "contents",
                                                "What the trace holds",
                                                "size peak_size dump_count heap process",
                                                10};
static const struct hs_section_kind heap_errors = {
    "heap_errors",
    HS_SECTION_LIST,
    "errors",
    "Heap errors",
    "kind occurrences summary allocation_stack free_stack found_stack",
    20};
static const struct hs_section_kind processes = {"processes",
                                                 HS_SECTION_TABLE,
                                                 "processes",
                                                 "Resident memory",
                                                 "rss_size rss_growth peak_rss_size process",
                                                 10};
static const struct hs_section_kind trend = {"trend", HS_SECTION_FACTS, .shown = "trend"};
static const struct hs_section_kind timeline = {"timeline", HS_SECTION_CHART, "timeline", "Growth over time"};
static const struct hs_section_kind flame = {"flame", HS_SECTION_FLAME, .heading = "Flame graph"};

static const struct hs_section_kind graph_suspects = {"graph_suspects",
                                                      HS_SECTION_LIST,
                                                      "suspects",
                                                      "Leak suspects",
                                                      "size percent count fingerprint summary path",
                                                      5,
                                                      true};
static const struct hs_section_kind graph_growth = {"graph_growth", HS_SECTION_LIST,    "grown",
                                                    "What grows",   HS_FINDING_COLUMNS, 5};
static const struct hs_section_kind destroyed = {"destroyed",
                                                 HS_SECTION_LIST,
                                                 "destroyed",
                                                 "Destroyed, but still held",
                                                 "size instance_count fingerprint summary path",
                                                 5};
static const struct hs_section_kind detached = {"detached",
                                                HS_SECTION_LIST,
                                                "detached",
                                                "Detached DOM nodes that are still held",
                                                "size instance_count fingerprint summary path",
                                                5};
static const struct hs_section_kind listeners = {"listeners",
                                                 HS_SECTION_LIST,
                                                 "listeners",
                                                 "Piles of listeners",
                                                 "size instance_count fingerprint summary path",
                                                 5};
static const struct hs_section_kind old_loaders = {"old_loaders",
                                                   HS_SECTION_LIST,
                                                   "old_loaders",
                                                   "Old class loaders that are still held",
                                                   "size percent count fingerprint summary path",
                                                   5};
static const struct hs_section_kind classes = {"top_classes",     HS_SECTION_TABLE, "classes",
                                               "Largest classes", GROUP_COLUMNS,    10};
static const struct hs_section_kind waste = {"waste", HS_SECTION_TREE,           "waste",
                                             "Waste", "size percent count name", 3};
static const struct hs_section_kind graph_notes = {"graph_notes", HS_SECTION_NOTES, "notes", "Notes",
                                                   "summary"};

static const struct hs_section_kind profile_suspects = {"profile_suspects",
                                                        HS_SECTION_LIST,
                                                        "suspects",
                                                        "Leak suspects",
                                                        "size percent count fingerprint summary stack",
                                                        5,
                                                        true};
static const struct hs_section_kind stacks = {
    "top_sites", HS_SECTION_LIST, "stacks", "Largest stacks", "size percent count fingerprint stack", 5,
    true};
static const struct hs_section_kind functions = {"top_groups",        HS_SECTION_TABLE, "functions",
                                                 "Largest functions", GROUP_COLUMNS,    10};
static const struct hs_section_kind missing_symbols = {"missing_symbols",
                                                       HS_SECTION_TABLE,
                                                       "missing_symbols",
                                                       "Stacks with frames that lack symbols",
                                                       "size percent build_id name",
                                                       10};
static const struct hs_section_kind profile_notes = {"profile_notes", HS_SECTION_NOTES, "notes", "Notes",
                                                     "summary"};

static const struct hs_section_kind old_objects = {"old_objects",
                                                   HS_SECTION_LIST,
                                                   "old_objects",
                                                   "Leak suspects, from samples of old objects",
                                                   "sample_count percent summary stack",
                                                   5};
static const struct hs_section_kind jfr_notes = {"jfr_notes", HS_SECTION_NOTES, "recording_notes",
                                                 "About the recording", "summary"};

static void report_flight_recording(struct hs_draft *draft)
{
    struct heapsql_section format = hs_draft_look_up(draft, "has_jfr");
    if (!hs_integer_at(&format, 0, "found"))
        return;
    hs_draft_run(draft, "start_jfr");
    hs_draft_show(draft, &old_objects);
    hs_draft_show(draft, &jfr_notes);
}

static void report_graph(struct hs_draft *draft, const struct hs_choice *choice)
{
    if (hs_chosen(choice, "is_snapshot")) {
        hs_draft_show(draft, &detached);
        hs_draft_show(draft, &listeners);
    } else {
        hs_draft_show(draft, &destroyed);
        hs_draft_run(draft, "start_loaders");
        hs_draft_show(draft, &old_loaders);
    }
    if (hs_chosen(choice, "dumps_before")) {
        hs_draft_run(draft, "start_comparing");
        hs_draft_show(draft, &graph_growth);
    }
    hs_draft_show(draft, &graph_suspects);
    hs_draft_show(draft, &classes);
    if (!hs_chosen(choice, "is_snapshot"))
        hs_draft_show(draft, &waste);
    hs_draft_show(draft, &graph_notes);
}

static void report_stacks(struct hs_draft *draft, const struct hs_choice *choice)
{
    hs_draft_show(draft, hs_chosen(choice, "is_live") ? &profile_suspects : &stacks);
    hs_draft_show(draft, &functions);
    if (hs_choice_is(choice, "profile")) {
        hs_draft_show(draft, &missing_symbols);
        hs_draft_show(draft, &profile_notes);
    }
}

static void report_dump(struct hs_draft *draft, const struct hs_choice *choice)
{
    bool is_graph = hs_choice_is(choice, "graph");
    hs_use_dump(draft, choice);
    hs_announce_dump(draft, choice);
    hs_draft_show(draft, &trend);
    hs_draft_show(draft, &timeline);
    if (draft->request->wants_page) {
        hs_draft_run(draft, "start_flame");
        hs_draft_show(draft, &flame);
    }
    if (!is_graph)
        hs_draft_run(draft, "stack_sites");
    if (is_graph)
        report_graph(draft, choice);
    else
        report_stacks(draft, choice);
}

void hs_draft_report(struct hs_draft *draft)
{
    hs_draft_set_integer(draft, "show_values", draft->request->shows_values);
    hs_draft_run(draft, "start_report");
    hs_draft_show(draft, &contents);
    hs_draft_show(draft, &heap_errors);
    report_flight_recording(draft);
    struct hs_choice choice = hs_choose_dumps(draft, HS_CHOOSE_PEAK_AND_END);
    if (!hs_is_chosen(&choice) && hs_is_choice_narrowed(draft))
        hs_fail_without(draft, "heap");
    if (!hs_is_chosen(&choice))
        hs_draft_show(draft, &processes);
    for (struct hs_shown_heaps shown = {0}; hs_is_chosen(&choice); choice.current++) {
        if (!hs_deserves_showing(&choice, &shown))
            continue;
        hs_draft_set_integer(draft, "follows_peak", hs_follows_peak(&choice, &shown));
        report_dump(draft, &choice);
        hs_count_as_shown(&choice, &shown);
    }
    hs_end_dumps(draft);
}
