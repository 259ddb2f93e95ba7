/* heapsql top: one heap's bytes, added up one way. */
#include "shell/reports/heaps.h"
#include "shell/reports/question.h"
#include "shell/results.h"

static const struct section_kind sections[] = {
    [GROUPS_BY_NAME] = {"top_groups", LAYOUT_TABLE, "rows", "By ${by}${freed}",
                        "size percent count average_size retained_size library name", 20, true},
    [GROUPS_BY_SITE] = {"top_sites", LAYOUT_LIST, "rows", "By ${steps}${freed}",
                        "size percent count fingerprint path stack", 10, true},
    [GROUPS_AS_TREE] = {"top_packages", LAYOUT_TREE, "rows", "By package${freed}",
                        "size percent count average_size name path stack", 10, true},
};

static enum exit_code ask(struct inquiry *inquiry)
{
    struct choice choice = heaps_choose(inquiry, heaps_grouping(inquiry, NULL)->condition);
    if (!choice.dumps.row_count)
        heaps_fail(inquiry,
                   flag_value(inquiry->arguments, &by_flag) ? "heap of the kind that --by needs" : "heap");
    const struct grouping *grouping = heaps_grouping(inquiry, &choice);
    bool is_total = flag_value(inquiry->arguments, &total_flag);
    if (is_total && choice_is(&choice, "graph") && grouping->shape != GROUPS_BY_NAME)
        inquiry_fail(inquiry,
                     "garbage has no root path, so in a Java heap --total only goes with --by class");
    variable_set(&inquiry->variables, "freed", "%s", is_total ? ", live or not" : "");
    heaps_open(inquiry, &choice);
    heaps_announce(inquiry);
    if (grouping->shape == GROUPS_BY_NAME)
        heaps_group(inquiry, &choice, grouping->name, "report");
    inquiry_show(inquiry, &sections[grouping->shape]);
    heaps_close(inquiry, &choice);
    return EXIT_OK;
}

static enum exit_code run(const struct arguments *arguments)
{
    return question_run(&top_question, arguments);
}

const struct question top_question = {
    .command = {.name = "top",
                .operands = "TRACE",
                .summary = "List what holds the most memory",
                .details =
                    "By class for a Java heap dump and by function for a profile, unless --by says\n"
                    "otherwise. An allocator's bytes go to its caller; for C++, try --skip 'std::*'.\n",
                .flags = {FLAG_LIST(&by_flag, &total_flag), choice_flags, question_flags, display_flags,
                          FLAG_LIST(&strict_flag), load_flags},
                .needs_trace = true,
                .most_operands = 1,
                .run = run},
    .ask = ask,
};
