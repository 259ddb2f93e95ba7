/* heapsql diff: what grew between two traces, or two dumps of one. */
#include "shell/output_flags.h"
#include "shell/reports/heaps.h"
#include "shell/reports/question.h"
#include "shell/results.h"

#define SITE_COLUMNS "growth count_growth status fingerprint path stack"

static const struct section_kind totals = {"diff_heaps", LAYOUT_FACTS, .shown = "trend"};
static const struct section_kind flame = {"flame", LAYOUT_FLAME, .heading = "Differential flame graph"};
static const struct section_kind groups = {
    "diff_groups",
    LAYOUT_TABLE,
    "rows",
    "Growth by ${by}",
    "added_retained_size growth count_growth before_size size library name",
    15,
    true};
static const struct section_kind sites = {
    "diff_sites", LAYOUT_LIST, "grown", "The ${steps}s that grew most", SITE_COLUMNS, 3};
static const struct section_kind new_paths = {
    "diff_new_paths", LAYOUT_LIST, "new_paths", "New root paths", "size fingerprint path", 3};
static const struct section_kind only_sites = {"diff_sites", LAYOUT_LIST, "rows", "Growth by ${steps}",
                                               SITE_COLUMNS, 10,          true};

static void compare(struct inquiry *inquiry, const struct choice *choice)
{
    heaps_announce(inquiry);
    inquiry_show(inquiry, &totals);
    if (inquiry->wants_page)
        inquiry_show(inquiry, &flame);
    const struct grouping *grouping = heaps_grouping(inquiry, choice);
    if (grouping->shape == GROUPS_BY_SITE) {
        inquiry_show(inquiry, &only_sites);
    } else {
        variable_set(&inquiry->variables, "added_size", "%s",
                     choice_is(choice, "graph")
                         ? "(SELECT added_size FROM report_added WHERE name = paired.name)"
                         : "NULL");
        if (choice_is(choice, "graph")) {
            heaps_find_growth(inquiry);
            inquiry_show(inquiry, &findings_section);
        }
        heaps_group(inquiry, choice, grouping->name, "report");
        heaps_group(inquiry, choice, grouping->name, "report_before");
        inquiry_show(inquiry, &groups);
        if (!choice_is(choice, "graph"))
            inquiry_show(inquiry, &sites);
    }
    if (choice_is(choice, "graph"))
        inquiry_show(inquiry, &new_paths);
}

static enum exit_code ask(struct inquiry *inquiry)
{
    if (inquiry->operand)
        heaps_load_baseline(inquiry, inquiry->operand);
    struct choice choice = heaps_choose_peaks(inquiry, heaps_grouping(inquiry, NULL)->condition);
    struct shown_heaps shown = {0};
    for (; choice.current < choice.dumps.row_count; choice.current++) {
        if (!choice_deserves_showing(&choice, &shown))
            continue;
        heaps_open(inquiry, &choice);
        struct choice before = heaps_choose_before(inquiry);
        if (before.dumps.row_count) {
            heaps_open_before(inquiry, &choice, &before);
            compare(inquiry, &choice);
            choice_was_shown(&choice, &shown);
        }
        result_free(&before.dumps);
    }
    if (!shown.count && flag_value(inquiry->arguments, &baseline_dump_flag))
        inquiry_fail(inquiry, "no heap has a dump %s to compare with; 'heapsql report' counts the dumps",
                     flag_value(inquiry->arguments, &baseline_dump_flag));
    else if (!shown.count)
        heaps_fail(inquiry, inquiry->operand ? "heap in common with the earlier trace"
                                             : "heap with two dumps to compare (or name two traces)");
    heaps_close(inquiry, &choice);
    return EXIT_OK;
}

static enum exit_code run(const struct arguments *arguments)
{
    return question_run(&diff_question, arguments);
}

const struct question diff_question = {
    .command = {.name = "diff",
                .operands = "[BEFORE] AFTER",
                .summary = "Show what grew",
                .details = "It compares the last dumps of two traces, or the first and last dump of one.\n"
                           "A profile that ends at less than half its peak is first compared at that peak.\n",
                .flags = {FLAG_LIST(&by_flag, &baseline_dump_flag, &html_flag, &force_flag), choice_flags,
                          question_flags, display_flags, FLAG_LIST(&strict_flag), load_flags},
                .needs_trace = true,
                .most_operands = 2,
                .run = run},
    .operand = OPERAND_BEFORE_TRACE,
    .ask = ask,
};
