#include "shell/report_commands.h"

#include "shell/output_flags.h"
#include "shell/remote_flags.h"
#include "shell/report_job.h"

static const struct flag process_flag = {"process", "", "NAME|PID", "Choose the process; * is any text"};
static const struct flag heap_flag = {"heap", "", "NAME",
                                      "Choose the heap: java, javascript, or a profile's, as libc.malloc"};
static const struct flag dump_flag = {"dump", "", "N|peak", "Choose the dump: 1 is the first, -1 the last"};
static const struct flag skip_flag = {"skip", "", "PATTERN", "Count this function or library as an allocator",
                                      FLAG_REPEATABLE};
static const struct flag keep_allocators_flag = {"keep-allocators", "", NULL,
                                                 "Leave bytes with malloc and its like"};
static const struct flag limit_flag = {"limit", "n", "N|all", "Show this many rows in each list"};
static const struct flag offset_flag = {"offset", "", "N", "Start at this entry; the first is 0"};
static const struct flag show_values_flag = {"show-values", "", NULL,
                                             "Quote text from the heap, which may be secret"};
static const struct flag by_flag = {"by", "", "WHAT", "function, library, class, package, stack or tag"};
static const struct flag sort_flag = {"sort", "", "WHAT", "Rank by size, count or cumulative"};
static const struct flag calls_flag = {"calls", "", "FUNCTION", "List its callers and callees instead"};
static const struct flag thread_flag = {"thread", "", "NAME|ID", "Only this thread; * is any text"};
static const struct flag without_flag = {"without", "", "FIELD|CLASS",
                                         "Say what is freed if this were cleared", FLAG_REPEATABLE};
static const struct flag depth_flag = {"depth", "", "N", "Show this many levels; 3 by default"};
static const struct flag total_flag = {"total", "", NULL, "Count all bytes, not only the live ones"};
static const struct flag baseline_dump_flag = {"baseline-dump", "", "N|peak",
                                               "Choose the dump to compare with"};
static const struct flag max_size_flag = {"max-size", "", "SIZE", "Fail if a heap holds more, as in 10MB"};
static const struct flag max_growth_flag = {"max-growth", "", "SIZE|PERCENT",
                                            "Fail if a heap grew by more, as in 500k or 5%"};
static const struct flag assert_flag = {"assert", "", "FILE", "Fail if the SQL in FILE gives a row",
                                        FLAG_REPEATABLE};
static const struct flag suppressions_flag = {"suppressions", "", "FILE",
                                              "Do not count these fingerprints and patterns"};
const struct flag baseline_flag = {"baseline", "", "TRACE", "What --max-growth compares with"};
const struct flag html_flag = {"html", "", "FILE", "Write a page with a flame graph instead"};
const struct flag junit_flag = {"junit", "", "FILE", "Also write the results as JUnit XML"};
const struct flag show_sql_flag = {"show-sql", "", NULL, "Print the SQL instead of its results"};

#define COMMON_OPTIONS &process_flag, &heap_flag, &dump_flag, &skip_flag, &keep_allocators_flag, &limit_flag

const struct flag *const report_option_flags[] = {COMMON_OPTIONS,
                                                  &show_values_flag,
                                                  &by_flag,
                                                  &sort_flag,
                                                  &calls_flag,
                                                  &total_flag,
                                                  &baseline_dump_flag,
                                                  &max_size_flag,
                                                  &max_growth_flag,
                                                  &offset_flag,
                                                  &thread_flag,
                                                  &without_flag,
                                                  &depth_flag,
                                                  NULL};
const struct flag *const report_file_flags[] = {&assert_flag, &suppressions_flag, NULL};

#define COMMON_FLAGS FLAG_LIST(COMMON_OPTIONS, &show_sql_flag), display_flags, remote_flags
#define DUMP_FLAGS FLAG_LIST(&dump_flag, &limit_flag, &show_sql_flag), display_flags, remote_flags
#define NEEDS_A_TRACE_OR_SERVER                                                                              \
    .needs_trace = true, .takes_series = true, .traceless_flags = FLAG_LIST(&remote_flag)

static enum exit_code run_report(const struct arguments *arguments)
{
    return report_run(&report_command, arguments);
}

static enum exit_code run_top(const struct arguments *arguments)
{
    return report_run(&top_command, arguments);
}

static enum exit_code run_why(const struct arguments *arguments)
{
    return report_run(&why_command, arguments);
}

static enum exit_code run_show(const struct arguments *arguments)
{
    return report_run(&show_command, arguments);
}

static enum exit_code run_dominators(const struct arguments *arguments)
{
    return report_run(&dominators_command, arguments);
}

static enum exit_code run_diff(const struct arguments *arguments)
{
    return report_run(&diff_command, arguments);
}

static enum exit_code run_check(const struct arguments *arguments)
{
    return report_run(&check_command, arguments);
}

static enum exit_code run_threads(const struct arguments *arguments)
{
    return report_run(&threads_command, arguments);
}

static enum exit_code run_search(const struct arguments *arguments)
{
    return report_run(&search_command, arguments);
}

const struct command report_command = {
    .name = "report",
    .operands = "TRACE...",
    .summary = "Say where the memory is, and what may leak",
    .details = "It covers the three largest heaps: their last dump, after their peak if that was\n"
               "over twice as high. Several files of one process, or a folder of them, are the\n"
               "dumps of one heap, and it shows what grows.\n",
    .flags = {FLAG_LIST(&html_flag, &force_flag, &show_values_flag), COMMON_FLAGS, FLAG_LIST(&strict_flag),
              load_flags},
    .most_operands = 1,
    NEEDS_A_TRACE_OR_SERVER,
    .run = run_report,
};

const struct command top_command = {
    .name = "top",
    .operands = "TRACE...",
    .summary = "List what holds the most memory",
    .details = "By class for a heap dump and by function for a profile, unless --by says\n"
               "otherwise. An allocator's bytes go to its caller; for C++, try --skip 'std::*'.\n"
               "--by also takes line, classloader and object. Cumulative bytes include callees'.\n",
    .flags = {FLAG_LIST(&by_flag, &sort_flag, &calls_flag, &total_flag), COMMON_FLAGS,
              FLAG_LIST(&strict_flag), load_flags},
    .most_operands = 1,
    NEEDS_A_TRACE_OR_SERVER,
    .run = run_top,
};

const struct command why_command = {
    .name = "why",
    .operands = "TRACE... CLASS",
    .summary = "Show what keeps a class's instances alive",
    .details = "CLASS is a name, with or without its package, a pattern in which * is any text,\n"
               "a field such as Cache.BY_ID, a fingerprint, an object's id, or its address in an\n"
               "HPROF dump as 0x.... In a profile it names a function or a library, and the\n"
               "answer is the stacks that pass through it.\n",
    .flags = {FLAG_LIST(&without_flag), COMMON_FLAGS, FLAG_LIST(&strict_flag), load_flags},
    .most_operands = 2,
    NEEDS_A_TRACE_OR_SERVER,
    .run = run_why,
};

const struct command show_command = {
    .name = "show",
    .operands = "TRACE... OBJECT",
    .summary = "Open an object: its fields, entries and holders",
    .details = "OBJECT is an id, an address in an HPROF dump as 0x..., a class for its static\n"
               "fields, or one of those, as in Cache.BY_ID or com.shop.Main.server.config.\n"
               "It prints text from the heap, which may be secret.\n",
    .flags = {FLAG_LIST(&process_flag, &dump_flag, &limit_flag, &offset_flag, &show_sql_flag), display_flags,
              remote_flags, FLAG_LIST(&strict_flag), load_flags},
    .most_operands = 2,
    NEEDS_A_TRACE_OR_SERVER,
    .run = run_show,
};

const struct command dominators_command = {
    .name = "dominators",
    .operands = "TRACE... [OBJECT]",
    .summary = "Walk down what an object alone keeps alive",
    .details = "It shows the object's children in the dominator tree, grouped by class, and then\n"
               "theirs. OBJECT is as for show. Without one, it starts at the top of the heap.\n",
    .flags = {FLAG_LIST(&depth_flag, &process_flag), DUMP_FLAGS, FLAG_LIST(&strict_flag), load_flags},
    .most_operands = 2,
    NEEDS_A_TRACE_OR_SERVER,
    .run = run_dominators,
};

const struct command diff_command = {
    .name = "diff",
    .operands = "[BEFORE] AFTER",
    .summary = "Show what grew",
    .details = "It compares the last dumps of two traces, or the first and last dump of one.\n"
               "Three or more files are one trace, as a folder is.\n"
               "A profile that ends at less than half its peak is first compared at that peak.\n"
               "With --remote, BEFORE is the name of a trace that the server has attached.\n",
    .flags = {FLAG_LIST(&by_flag, &baseline_dump_flag, &html_flag, &force_flag), COMMON_FLAGS,
              FLAG_LIST(&strict_flag), load_flags},
    .most_operands = 2,
    NEEDS_A_TRACE_OR_SERVER,
    .run = run_diff,
};

const struct command check_command = {
    .name = "check",
    .operands = "TRACE...",
    .summary = "Fail a build that is over its memory budget",
    .details = "A budget holds for each heap, at its peak and at its end, unless --dump picks one.\n"
               "Without --baseline, growth is since the trace's first dump.\n"
               "Exits 0 within budget, 2 over it or on a heap error, 3 if the trace lost data\n"
               "or has no heap data, and 1 if it could not run.\n",
    .flags = {FLAG_LIST(&max_size_flag, &max_growth_flag, &baseline_flag, &baseline_dump_flag, &assert_flag,
                        &suppressions_flag, &junit_flag, &force_flag),
              COMMON_FLAGS, load_flags},
    .most_operands = 1,
    NEEDS_A_TRACE_OR_SERVER,
    .run = run_check,
};

const struct command threads_command = {
    .name = "threads",
    .operands = "TRACE...",
    .summary = "Show what each thread holds, and its stack",
    .details = "A thread holds what would be freed if it and its local variables were gone. Each\n"
               "frame is listed with its locals. It needs an HPROF dump.\n",
    .flags = {FLAG_LIST(&thread_flag), DUMP_FLAGS, FLAG_LIST(&strict_flag), load_flags},
    .most_operands = 1,
    NEEDS_A_TRACE_OR_SERVER,
    .run = run_threads,
};

const struct command search_command = {
    .name = "search",
    .operands = "TRACE... PATTERN",
    .summary = "Find strings in a heap, and what holds them",
    .details = "PATTERN is a regular expression, found anywhere in a string; start it with (?i) to\n"
               "ignore case. It needs an HPROF dump, and prints its text, which may be secret.\n",
    .flags = {DUMP_FLAGS, FLAG_LIST(&strict_flag), load_flags},
    .most_operands = 2,
    NEEDS_A_TRACE_OR_SERVER,
    .run = run_search,
};

const struct command *const report_commands[] = {
    &report_command,  &top_command,    &why_command,  &show_command,  &dominators_command,
    &threads_command, &search_command, &diff_command, &check_command, NULL};
