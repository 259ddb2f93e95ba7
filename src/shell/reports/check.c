/* heapsql check: a gate for CI. Each check adds a row to report_result, from which the verdict follows. */
#include "base/units.h"
#include "shell/formats/format.h"
#include "shell/output_flags.h"
#include "shell/reports/heaps.h"
#include "shell/reports/question.h"
#include "shell/results.h"

#include <ctype.h>
#include <inttypes.h>

enum { QUOTED_ROWS = 3 };

static const struct flag max_size_flag = {"max-size", "", "SIZE", "Fail if a heap holds more, as in 10MB"};
static const struct flag baseline_flag = {"baseline", "", "TRACE", "What --max-growth compares with"};
static const struct flag max_growth_flag = {"max-growth", "", "SIZE|PERCENT",
                                            "Fail if a heap grew by more, as in 500k or 5%"};
static const struct flag assert_flag = {"assert", "", "FILE", "Fail if the SQL in FILE gives a row",
                                        FLAG_REPEATABLE};
static const struct flag suppressions_flag = {"suppressions", "", "FILE",
                                              "Do not count these fingerprints and patterns"};
static const struct flag junit_flag = {"junit", "", "FILE", "Also write the results as JUnit XML"};

static const struct section_kind largest = {
    "check_size", LAYOUT_LIST, "largest", "The largest ${steps}s", "size count fingerprint path stack", 3};
static const struct section_kind grown = {"check_grown",
                                          LAYOUT_LIST,
                                          "grown",
                                          "The ${steps}s that grew most",
                                          "growth count_growth status fingerprint path stack",
                                          3};
static const struct section_kind suppressed = {"check_suppressions", LAYOUT_TABLE, "suppressions",
                                               "Suppressed", "size line name"};
static const struct section_kind results = {"check_results", LAYOUT_NOTES,           "checks",
                                            "Checks",        "status check summary", .is_main = true};
static const struct section_kind verdict = {"check_verdict", LAYOUT_FACTS, .shown = "answer"};

static void read_budgets(struct inquiry *inquiry)
{
    const char *size = flag_value(inquiry->arguments, &max_size_flag);
    const char *growth = flag_value(inquiry->arguments, &max_growth_flag);
    uint64_t most_bytes = 0;
    uint64_t most_growth = 0;
    double most_percent = 0;
    if (size && !hs_parse_size(size, &most_bytes))
        inquiry_fail(inquiry, "--max-size needs a size such as 500k, 10MB or 1.5GiB, not '%s'", size);
    if (growth && !hs_parse_size(growth, &most_growth) && !hs_parse_percent(growth, &most_percent))
        inquiry_fail(inquiry, "--max-growth needs a size such as 500k, or a share such as 5%%, not '%s'",
                     growth);
    if (!growth && (flag_value(inquiry->arguments, &baseline_flag) ||
                    flag_value(inquiry->arguments, &baseline_dump_flag)))
        inquiry_fail(inquiry, "a baseline needs --max-growth, which says how much growth is too much");
    variable_set(&inquiry->variables, "max_size", "%" PRIu64, most_bytes);
    variable_set(&inquiry->variables, "max_growth", "%" PRIu64, most_growth);
    variable_set(&inquiry->variables, "max_growth_percent", "%.15g", most_percent);
}

static bool read_input(struct inquiry *inquiry, struct script *file, const char *path)
{
    inquiry->has_failed |= !script_read(file, path);
    return !inquiry->has_failed;
}

/* A # starts a comment at the start of a line or after a blank; C++ has it inside the names of lambdas. */
static size_t rule_size(const char *line)
{
    size_t size = 0;
    while (line[size] && (line[size] != '#' || (size && !isblank((unsigned char)line[size - 1]))))
        size++;
    while (size && isblank((unsigned char)line[size - 1]))
        size--;
    return size;
}

static void read_suppressions(struct inquiry *inquiry, const char *path)
{
    struct script file;
    struct buffer *rows = variable(&inquiry->variables, "suppressions");
    char *rest = read_input(inquiry, &file, path) ? buffer_string(&file.sql) : NULL;
    for (size_t number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        line += strspn(line, " \t");
        if (rule_size(line) == 0)
            continue;
        buffer_printf(rows, ",\n  (%zu, ", number);
        sql_append_text(rows, line, rule_size(line));
        buffer_append_char(rows, ')');
    }
    buffer_free(&file.sql);
}

static void read_flags(struct inquiry *inquiry)
{
    const struct arguments *arguments = inquiry->arguments;
    read_budgets(inquiry);
    for (size_t i = 0; i < arguments->given_count && !inquiry->has_failed; i++) {
        struct given_flag given = arguments->given[i];
        if (given.flag == &suppressions_flag) {
            read_suppressions(inquiry, given.value);
        } else if (given.flag == &assert_flag) {
            struct script assertion;
            read_input(inquiry, &assertion, given.value);
            buffer_append(&inquiry->assertions, &assertion, sizeof assertion);
        }
    }
    inquiry_open_file(inquiry, flag_value(arguments, &junit_flag));
}

struct violations {
    bool has_query;
    uint64_t count;
    struct buffer quoted;
};

static void note_query(void *context, const struct rows *rows)
{
    (void)rows;
    ((struct violations *)context)->has_query = true;
}

static void note_violation(void *context, const struct rows *rows)
{
    struct violations *violations = context;
    if (++violations->count > QUOTED_ROWS)
        return;
    for (int column = 0; column < rows->column_count; column++) {
        const char *separator = violations->count > 1 ? "; " : "";
        buffer_printf(&violations->quoted, "%s%s = ", column ? ", " : separator, rows->names[column]);
        writer_append_readable(&(struct writer){.rows = rows}, column, &violations->quoted);
    }
}

static void check_assertion(struct inquiry *inquiry, struct script *assertion)
{
    struct violations violations = {0};
    struct row_visitor visitor = {&violations, note_query, note_violation};
    inquiry->has_failed = inquiry->has_failed || !results_visit(inquiry->trace->handle, assertion, visitor);
    if (!violations.has_query)
        inquiry_fail(inquiry, "%s has no SELECT, so it could never fail", assertion->name);
    variable_set_text(&inquiry->variables, "file", assertion->name);
    variable_set(&inquiry->variables, "row_count", "%" PRIu64, violations.count);
    variable_set_text(&inquiry->variables, "first_rows", buffer_string(&violations.quoted));
    inquiry_run(inquiry, "check_assertion");
    buffer_free(&violations.quoted);
}

/* Opens a dump to judge, or with `before` one to compare it with, and returns its bytes after suppressions.
 */
static int64_t open_checked(struct inquiry *inquiry, const struct choice *choice, const struct choice *before)
{
    if (before)
        heaps_open_before(inquiry, choice, before);
    else
        heaps_open(inquiry, choice);
    variable_set(&inquiry->variables, "side", before ? "report_before" : "report");
    inquiry_run(inquiry, "suppress");
    return inquiry_number(inquiry, "check_size_left");
}

/* The dump of `heap` that has the most bytes after suppressions, of those later than `since` if that is
 * given. `after` is NULL, unless `heap` is one to compare it with. */
static struct choice find_peak(struct inquiry *inquiry, const struct choice *heap, const struct choice *since,
                               const struct choice *after)
{
    struct variables *variables = &inquiry->variables;
    variable_set(variables, "from", "%s", after ? heaps_baseline_prefix(inquiry) : "");
    variable_set(variables, "heap_id", "%" PRId64, choice_number(heap, "heap_id"));
    variable_set_value(variables, "since", since ? result_value(&since->dumps, 0, "ts") : (struct value){0});
    struct choice peak = {inquiry_query(inquiry, "check_peaks")};
    if (peak.dumps.row_count < 2 || !flag_value(inquiry->arguments, &suppressions_flag))
        return peak;
    int64_t most = INT64_MIN;
    for (struct choice next = peak;
         next.current < peak.dumps.row_count && choice_number(&next, "size") > most; next.current++) {
        int64_t size = after ? open_checked(inquiry, after, &next) : open_checked(inquiry, &next, NULL);
        if (size > most) {
            most = size;
            peak.current = next.current;
        }
    }
    return peak;
}

/* Makes later sections belong to the open dump. */
static void announce(struct inquiry *inquiry, const struct choice *choice, int64_t *announced)
{
    if (*announced == choice_number(choice, "id"))
        return;
    *announced = choice_number(choice, "id");
    heaps_announce(inquiry);
    inquiry_show(inquiry, &suppressed);
}

static bool judges_peak(const struct inquiry *inquiry, const struct choice *heap)
{
    return !flag_value(inquiry->arguments, &dump_flag) || choice_number(heap, "as_peak");
}

/* The peak is never below the end, so it answers for both. */
static void check_size(struct inquiry *inquiry, const struct choice *heap, int64_t *announced)
{
    struct choice peak =
        judges_peak(inquiry, heap) ? find_peak(inquiry, heap, NULL, NULL) : (struct choice){0};
    const struct choice *judged = peak.dumps.row_count ? &peak : heap;
    open_checked(inquiry, judged, NULL);
    announce(inquiry, judged, announced);
    if (flag_value(inquiry->arguments, &max_size_flag))
        inquiry_show(inquiry, &largest);
    result_free(&peak.dumps);
}

struct comparison {
    const struct choice *after;
    struct choice before;
};

static struct comparison pair_up(struct inquiry *inquiry, const struct choice *after)
{
    heaps_open(inquiry, after);
    struct choice before = heaps_choose_before(inquiry);
    if (!choice_number(&before, "as_peak"))
        return (struct comparison){after, before};
    struct choice peak = find_peak(inquiry, &before, NULL, after);
    result_free(&before.dumps);
    return (struct comparison){after, peak};
}

/* Opens both dumps, and returns by how much the growth is over its budget. */
static int64_t open_comparison(struct inquiry *inquiry, const struct comparison *pair)
{
    open_checked(inquiry, pair->after, NULL);
    open_checked(inquiry, pair->after, &pair->before);
    return inquiry_number(inquiry, "check_excess");
}

static bool is_same(const struct comparison *a, const struct comparison *b)
{
    return choice_number(a->after, "id") == choice_number(b->after, "id") &&
           choice_number(&a->before, "id") == choice_number(&b->before, "id");
}

/* Judges the end and the peak, and shows the worse. Returns whether there was a dump to compare with. */
static bool check_growth(struct inquiry *inquiry, const struct choice *heap, int64_t *announced)
{
    bool has_other_trace = flag_value(inquiry->arguments, &baseline_flag);
    struct comparison chosen = pair_up(inquiry, heap);
    bool has_baseline = chosen.before.dumps.row_count > 0;
    if (!has_baseline && !has_other_trace) {
        inquiry_run(inquiry, "check_no_growth");
        result_free(&chosen.before.dumps);
        return false;
    }
    struct choice peak = {0};
    if (judges_peak(inquiry, heap))
        peak = find_peak(inquiry, heap, has_other_trace ? NULL : &chosen.before, NULL);
    struct comparison at_peak = peak.dumps.row_count ? pair_up(inquiry, &peak) : (struct comparison){heap};
    const struct comparison *worse = peak.dumps.row_count ? &at_peak : &chosen;
    if (worse != &chosen && !choice_number(heap, "as_peak") && !is_same(&chosen, &at_peak) &&
        open_comparison(inquiry, &chosen) >= open_comparison(inquiry, &at_peak))
        worse = &chosen;
    bool is_over = open_comparison(inquiry, worse) > 0;
    announce(inquiry, worse->after, announced);
    inquiry_run(inquiry, "check_growth");
    if (is_over && choice_is(heap, "graph")) {
        heaps_find_growth(inquiry);
        inquiry_run(inquiry, "check_findings");
        inquiry_show(inquiry, &findings_section);
    } else {
        inquiry_show(inquiry, &grown);
    }
    result_free(&chosen.before.dumps);
    result_free(&at_peak.before.dumps);
    result_free(&peak.dumps);
    return has_baseline;
}

/* Returns whether it had a dump to compare with. */
static bool check_heap(struct inquiry *inquiry, const struct choice *heap)
{
    int64_t announced = 0;
    bool wants_growth = flag_value(inquiry->arguments, &max_growth_flag);
    if (!wants_growth || flag_value(inquiry->arguments, &max_size_flag))
        check_size(inquiry, heap, &announced);
    return wants_growth && check_growth(inquiry, heap, &announced);
}

static enum exit_code ask(struct inquiry *inquiry)
{
    const char *baseline = flag_value(inquiry->arguments, &baseline_flag);
    if (baseline)
        heaps_load_baseline(inquiry, baseline);
    struct choice choice =
        heaps_choose_each(inquiry, flag_value(inquiry->arguments, &heap_flag) ? "1" : "is_live");
    variable_set(&inquiry->variables, "has_heaps", "%d", choice.dumps.row_count > 0);
    inquiry_run(inquiry, "check_start");
    int compared = 0;
    for (; choice.current < choice.dumps.row_count; choice.current++)
        compared += check_heap(inquiry, &choice);
    variable_set(&inquiry->variables, "compared_heaps", "%d", compared);
    if (flag_value(inquiry->arguments, &max_growth_flag))
        inquiry_run(inquiry, "check_baseline");
    heaps_close(inquiry, &choice);
    struct script *assertions = (struct script *)inquiry->assertions.data;
    for (size_t i = 0; i < inquiry->assertions.size / sizeof *assertions; i++)
        check_assertion(inquiry, &assertions[i]);
    inquiry_show(inquiry, &results);
    return (enum exit_code)result_integer(inquiry_show(inquiry, &verdict), 0, "exit_code");
}

static enum exit_code run(const struct arguments *arguments)
{
    return question_run(&check_question, arguments);
}

const struct question check_question = {
    .command = {.name = "check",
                .operands = "TRACE",
                .summary = "Fail a build that is over its memory budget",
                .details =
                    "A budget holds for each heap, at its peak and at its end, unless --dump picks one.\n"
                    "Without --baseline, growth is since the trace's first dump.\n"
                    "Exits 0 within budget, 2 over it or on a heap error, 3 if the trace lost data\n"
                    "or has no heap data, and 1 if it could not run.\n",
                .flags = {FLAG_LIST(&max_size_flag, &max_growth_flag, &baseline_flag, &baseline_dump_flag,
                                    &assert_flag, &suppressions_flag, &junit_flag, &force_flag),
                          choice_flags, question_flags, display_flags, load_flags},
                .needs_trace = true,
                .most_operands = 1,
                .run = run},
    .read_flags = read_flags,
    .ask = ask,
};
