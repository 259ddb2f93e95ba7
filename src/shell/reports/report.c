/* heapsql report: what a trace holds, where its memory is, and the leak suspects. */
#include "shell/output_flags.h"
#include "shell/reports/heaps.h"
#include "shell/reports/question.h"
#include "shell/results.h"

#define GROUP_COLUMNS "size percent count retained_size library name"

static const struct flag show_values_flag = {"show-values", "", NULL,
                                             "Quote text from the heap, which may be secret"};

static const struct section_kind contents = {
    "contents", LAYOUT_TABLE, "contents", "What the trace holds", "size peak_size dump_count heap process",
    10};
static const struct section_kind heap_errors = {
    "heap_errors",
    LAYOUT_LIST,
    "errors",
    "Heap errors",
    "kind occurrences summary allocation_stack free_stack found_stack",
    20};
static const struct section_kind processes = {
    "processes", LAYOUT_TABLE, "processes", "Resident memory", "rss_size rss_growth peak_rss_size process",
    10};
static const struct section_kind trend = {"trend", LAYOUT_FACTS, .shown = "trend"};
static const struct section_kind timeline = {"timeline", LAYOUT_CHART, "timeline", "Growth over time"};
static const struct section_kind flame = {"flame", LAYOUT_FLAME, .heading = "Flame graph"};

static const struct section_kind graph_suspects = {"graph_suspects",
                                                   LAYOUT_LIST,
                                                   "suspects",
                                                   "Leak suspects",
                                                   "size percent count fingerprint summary path",
                                                   5,
                                                   true};
static const struct section_kind destroyed = {"destroyed",
                                              LAYOUT_LIST,
                                              "destroyed",
                                              "Destroyed, but still held",
                                              "size instance_count fingerprint summary path",
                                              5};
static const struct section_kind classes = {"top_groups",      LAYOUT_TABLE,  "classes",
                                            "Largest classes", GROUP_COLUMNS, 10};
static const struct section_kind waste = {"waste", LAYOUT_TREE, "waste", "Waste", "size percent count name",
                                          3};
static const struct section_kind graph_notes = {"graph_notes", LAYOUT_NOTES, "notes", "Notes", "summary"};

static const struct section_kind profile_suspects = {"profile_suspects",
                                                     LAYOUT_LIST,
                                                     "suspects",
                                                     "Leak suspects",
                                                     "size percent count fingerprint summary stack",
                                                     5,
                                                     true};
static const struct section_kind stacks = {
    "top_sites", LAYOUT_LIST, "stacks", "Largest stacks", "size percent count fingerprint stack", 5, true};
static const struct section_kind functions = {"top_groups",        LAYOUT_TABLE,  "functions",
                                              "Largest functions", GROUP_COLUMNS, 10};
static const struct section_kind missing_symbols = {"missing_symbols",
                                                    LAYOUT_TABLE,
                                                    "missing_symbols",
                                                    "Stacks with frames that lack symbols",
                                                    "size percent build_id name",
                                                    10};
static const struct section_kind profile_notes = {"profile_notes", LAYOUT_NOTES, "notes", "Notes", "summary"};

static void report_graph(struct inquiry *inquiry, const struct choice *choice)
{
    inquiry_show(inquiry, &destroyed);
    inquiry_show(inquiry, &graph_suspects);
    heaps_group(inquiry, choice, "class", "report");
    inquiry_show(inquiry, &classes);
    inquiry_show(inquiry, &waste);
    inquiry_show(inquiry, &graph_notes);
}

static void report_stacks(struct inquiry *inquiry, const struct choice *choice)
{
    inquiry_show(inquiry, choice_number(choice, "is_live") ? &profile_suspects : &stacks);
    heaps_group(inquiry, choice, "function", "report");
    inquiry_show(inquiry, &functions);
    if (choice_is(choice, "profile")) {
        inquiry_show(inquiry, &missing_symbols);
        inquiry_show(inquiry, &profile_notes);
    }
}

static enum exit_code ask(struct inquiry *inquiry)
{
    variable_set(&inquiry->variables, "shows_values", "%d",
                 flag_value(inquiry->arguments, &show_values_flag) != NULL);
    inquiry_show(inquiry, &contents);
    inquiry_show(inquiry, &heap_errors);
    struct choice choice = heaps_choose_peaks(inquiry, "1");
    if (!choice.dumps.row_count && heaps_are_narrowed(inquiry))
        heaps_fail(inquiry, "heap");
    for (struct shown_heaps shown = {0}; choice.current < choice.dumps.row_count; choice.current++) {
        if (!choice_deserves_showing(&choice, &shown))
            continue;
        choice_was_shown(&choice, &shown);
        heaps_open(inquiry, &choice);
        heaps_announce(inquiry);
        inquiry_show(inquiry, &trend);
        inquiry_show(inquiry, &timeline);
        if (inquiry->wants_page)
            inquiry_show(inquiry, &flame);
        if (choice_is(&choice, "graph"))
            report_graph(inquiry, &choice);
        else
            report_stacks(inquiry, &choice);
    }
    if (!choice.dumps.row_count)
        inquiry_show(inquiry, &processes);
    heaps_close(inquiry, &choice);
    return EXIT_OK;
}

static enum exit_code run(const struct arguments *arguments)
{
    return question_run(&report_question, arguments);
}

const struct question report_question = {
    .command = {.name = "report",
                .operands = "TRACE",
                .summary = "Say where the memory is, and what may leak",
                .details =
                    "It covers the three largest heaps: their last dump, after their peak if that was\n"
                    "over twice as high.\n",
                .flags = {FLAG_LIST(&html_flag, &force_flag, &show_values_flag), choice_flags, question_flags,
                          display_flags, FLAG_LIST(&strict_flag), load_flags},
                .needs_trace = true,
                .most_operands = 1,
                .run = run},
    .ask = ask,
};
