/* check: a gate for CI. Each check adds a row to the table `verdict`, from which the exit code follows. */
#include <math.h>

#include "reports/assertions.h"
#include "reports/commands.h"

static const struct hs_section_kind largest = {
    "check_largest", HS_SECTION_LIST, "largest", NULL, "size count fingerprint path stack", 3};
static const struct hs_section_kind grown = {
    "check_grown", HS_SECTION_LIST, "grown", "The stacks that grew most", HS_GROWN_SITE_COLUMNS, 3};
static const struct hs_section_kind findings = {"check_findings", HS_SECTION_LIST,    "grown",
                                                "What grew most", HS_FINDING_COLUMNS, 5};
static const struct hs_section_kind suppressed = {"check_suppressions", HS_SECTION_TABLE, "suppressions",
                                                  "Suppressed", "size line name"};
static const struct hs_section_kind checks = {"check_results", HS_SECTION_NOTES,       "checks",
                                              "Checks",        "status check summary", .is_main = true};
static const struct hs_section_kind verdict = {"check_verdict", HS_SECTION_FACTS, .shown = "answer"};

/* A dump, and its bytes that count. It may be none, which counts as empty. */
struct judged {
    struct hs_choice dump;
    int64_t size;
};

enum side { AFTER, BEFORE };

static struct judged judge(struct hs_draft *draft, struct hs_choice dump, enum side side)
{
    if (hs_value_at(&dump.dumps, dump.current, "checked_size").type != HEAPSQL_NULL)
        return (struct judged){dump, hs_chosen(&dump, "checked_size")};
    (side == BEFORE ? hs_use_before : hs_use_dump)(draft, &dump);
    uint64_t key = hs_pair(side == BEFORE && !draft->is_one_trace, (uint32_t)hs_chosen(&dump, "id"));
    uint32_t known = hs_map_get(&draft->checked_places, key);
    if (known != HS_NONE)
        return (struct judged){dump, draft->checked_sizes.at[known]};
    struct heapsql_section rows =
        hs_draft_look_up(draft, side == BEFORE ? "check_size_before" : "check_size_after");
    int64_t size = hs_integer_at(&rows, 0, "checked_size");
    struct hs_pool *pool = &draft->report->pool;
    if (hs_draft_check(draft, HS_PUSH(pool, &draft->checked_sizes, size)))
        hs_draft_check(draft, hs_map_put(pool, &draft->checked_places, key, draft->checked_sizes.count - 1));
    return (struct judged){dump, size};
}

/* The dump of the same heap that has the most bytes that count; of those later than `since`, if that is
 * given. */
static struct judged judge_peak(struct hs_draft *draft, const struct hs_choice *heap, enum side side,
                                const struct hs_choice *since)
{
    hs_draft_set_integer(draft, "heap_id", hs_chosen(heap, "heap_id"));
    hs_draft_set(draft, "since",
                 since ? hs_value_at(&since->dumps, since->current, "ts") : hs_text_value(NULL));
    struct hs_choice next = {hs_draft_look_up(draft, side == BEFORE ? "check_peaks_before" : "check_peaks")};
    struct judged peak = judge(draft, next, side);
    for (next.current++; hs_is_chosen(&next) && hs_chosen(&next, "size") > peak.size; next.current++) {
        struct judged other = judge(draft, next, side);
        peak = other.size > peak.size ? other : peak;
    }
    return peak;
}

static bool judges_peak(const struct hs_draft *draft)
{
    return !draft->request->dump.number;
}

/* Makes later sections belong to the dump, unless they do. */
static void announce(struct hs_draft *draft, const struct judged *judged)
{
    hs_use_dump(draft, &judged->dump);
    hs_draft_set_integer(draft, "checked", judged->size);
    if (draft->shown_dumps.count && HS_LAST(&draft->shown_dumps) == hs_chosen(&judged->dump, "id"))
        return;
    hs_announce_dump(draft, &judged->dump);
    hs_draft_run(draft, "check_suppress");
    hs_draft_show(draft, &suppressed);
}

/* The peak is never below the end, so it answers for both. */
static void check_size(struct hs_draft *draft, const struct hs_choice *heap)
{
    struct judged judged =
        judges_peak(draft) ? judge_peak(draft, heap, AFTER, NULL) : judge(draft, *heap, AFTER);
    announce(draft, &judged);
    if (!draft->request->has_max_size)
        return;
    hs_draft_run(draft, "check_size");
    hs_draft_show_as(draft, &largest, hs_draft_format(draft, "The largest %ss", hs_steps_of(heap)));
}

struct growth {
    struct judged before, after;
    int64_t budget;
};

static struct growth measure_growth(struct hs_draft *draft, struct judged after)
{
    hs_use_dump(draft, &after.dump);
    struct hs_choice dump = hs_choose_before(draft);
    struct judged before =
        hs_chosen(&dump, "as_peak") ? judge_peak(draft, &dump, BEFORE, NULL) : judge(draft, dump, BEFORE);
    double share = draft->request->max_growth_percent * (double)HS_MAX(before.size, 0) / 100;
    return (struct growth){before, after, draft->request->max_growth + (int64_t)fmin(share, 0x1p62)};
}

static double excess(const struct growth *growth)
{
    return (double)hs_wrapping_subtract(growth->after.size, growth->before.size) - (double)growth->budget;
}

static void show_growth(struct hs_draft *draft, const struct growth *growth)
{
    announce(draft, &growth->after);
    hs_use_before(draft, &growth->before.dump);
    hs_draft_set_integer(draft, "before_checked", growth->before.size);
    hs_draft_set_integer(draft, "budget", growth->budget);
    hs_draft_run(draft, "check_growth");
    /* Nothing is listed for a heap that is within its budget. */
    if (excess(growth) <= 0) {
        hs_draft_set_text(draft, "dump", NULL);
        hs_draft_set_text(draft, "before", NULL);
    }
    hs_draft_show(draft, hs_choice_is(&growth->after.dump, "graph") ? &findings : &grown);
}

/* Judges the end and the peak, and shows the worse. Returns whether there was a dump to compare with. */
static bool check_growth(struct hs_draft *draft, const struct hs_choice *heap)
{
    struct growth worse = measure_growth(draft, judge(draft, *heap, AFTER));
    bool has_baseline = hs_is_chosen(&worse.before.dump);
    if (!has_baseline && draft->is_one_trace) {
        hs_draft_run(draft, "check_no_growth");
        return false;
    }
    struct judged peak = {0};
    if (judges_peak(draft))
        peak = judge_peak(draft, heap, AFTER, draft->is_one_trace ? &worse.before.dump : NULL);
    if (hs_is_chosen(&peak.dump)) {
        struct growth at_peak = measure_growth(draft, peak);
        worse = draft->request->dump.is_peak || excess(&at_peak) > excess(&worse) ? at_peak : worse;
    }
    show_growth(draft, &worse);
    return has_baseline;
}

void hs_draft_verdict(struct hs_draft *draft)
{
    const heapsql_request *request = draft->request;
    hs_draft_set_integer(draft, "max_size", request->max_size);
    hs_draft_set_text(draft, "max_share", request->max_growth_share);
    hs_draft_set_texts(draft, "rules", &request->rules);
    hs_draft_set_integers(draft, "rule_lines", &request->rule_lines);
    hs_draft_run(draft, "start_checking");
    if (request->has_max_growth)
        hs_draft_run(draft, "start_checking_growth");
    struct hs_choice heap = hs_choose_dumps(draft, HS_CHOOSE_EACH_HEAP);
    hs_draft_set_integer(draft, "has_heaps", hs_is_chosen(&heap));
    hs_draft_run(draft, "check_start");
    int64_t compared = 0;
    for (; hs_is_chosen(&heap); heap.current++) {
        if (request->has_max_size || !request->has_max_growth)
            check_size(draft, &heap);
        compared += request->has_max_growth && check_growth(draft, &heap);
    }
    hs_draft_set_integer(draft, "compared_heaps", compared);
    if (request->has_max_growth)
        hs_draft_run(draft, "check_baseline");
    hs_end_dumps(draft);
    for (uint32_t i = 0; i < request->assertions.count; i++)
        hs_check_assertion(draft, &request->assertions.at[i]);
    hs_draft_show(draft, &checks);
    draft->report->exit_code = (int)hs_integer_at(hs_draft_show(draft, &verdict), 0, "exit_code");
}
