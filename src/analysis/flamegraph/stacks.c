/* The flame graphs of call stacks. As in Perfetto, every callsite of the trace has a node, even at zero. */
#include <errno.h>
#include <stdlib.h>

#include "analysis/flamegraph/flamegraph.h"

/* Sets *out to the node of each callsite's innermost function. */
static hs_status add_all_stacks(struct hs_flamegraph *flame, uint32_t **out)
{
    const struct hs_stacks *stacks = &flame->call.store->stacks;
    uint32_t *leaves;
    HS_ALLOC_OR_RETURN(flame->call.scratch, leaves, stacks->callsites.count);
    for (uint32_t row = 0; row < stacks->callsites.count; row++) {
        HS_TRY(hs_check_cancelled_at(flame->call.kept->env, row));
        const struct hs_callsite *callsite = &stacks->callsites.at[row];
        const struct hs_frame *frame = &stacks->frames.at[callsite->frame];
        hs_string map_name = stacks->mappings.at[frame->mapping].name;
        struct hs_range symbols = hs_symbols_of(stacks, frame);
        leaves[row] = callsite->parent == HS_NONE ? HS_NONE : leaves[callsite->parent];
        for (uint32_t i = symbols.end; i-- > symbols.begin;) {
            flame->blank.source_file = stacks->symbols.at[i].source_file;
            flame->blank.line = stacks->symbols.at[i].line;
            hs_string name = hs_symbol_display_name(frame, &stacks->symbols.at[i]);
            HS_TRY(hs_flame_descend(flame, name, map_name, &leaves[row]));
        }
        flame->blank.source_file = 0;
        flame->blank.line = HS_NULL;
        if (symbols.begin == symbols.end)
            HS_TRY(hs_flame_descend(flame, hs_frame_display_name(frame), map_name, &leaves[row]));
    }
    *out = leaves;
    return HS_OK;
}

hs_status hs_flame_of_allocations(struct hs_flamegraph *flame)
{
    const struct hs_heap_profiles *profiles = &flame->call.store->heap_profiles;
    uint32_t *leaves = NULL;
    for (uint32_t run = 0; run < profiles->runs.count; run++) {
        const struct hs_profile_dump *dump = &profiles->dumps.at[profiles->runs.at[run].dump];
        if (dump->upid != flame->blank.upid.value || dump->ts > flame->blank.ts)
            continue;
        HS_TRY(leaves ? hs_check_cancelled(flame->call.kept->env) : add_all_stacks(flame, &leaves));
        struct hs_range rows = hs_run_allocations(profiles, run);
        for (uint32_t row = rows.begin; row < rows.end; row++) {
            struct hs_flame_values *values = &flame->nodes->at[leaves[profiles->callsites.at[row]]].self;
            int64_t count = hs_ints_get(&profiles->counts, row);
            int64_t size = hs_ints_get(&profiles->sizes, row);
            hs_accumulate(&values->count, count);
            hs_accumulate(&values->size, size);
            hs_accumulate(&values->alloc_count, HS_MAX(count, 0));
            hs_accumulate(&values->alloc_size, HS_MAX(size, 0));
        }
    }
    return HS_OK;
}

struct sample_filter {
    int64_t earliest, latest;
    struct hs_bits upids;
};

static bool parse_integer(struct hs_bytes text, int64_t *value)
{
    char digits[32] = "";
    if (!text.size || text.size >= sizeof digits)
        return false;
    memcpy(digits, text.data, text.size);
    char *end;
    errno = 0;
    *value = strtoll(digits, &end, 10);
    return !errno && end != digits && !end[strspn(end, " ")];
}

/* A node without samples of its own has the time of the first bound. */
static hs_status parse_times(struct hs_flamegraph *flame, struct hs_bytes list, struct sample_filter *filter)
{
    for (bool first = true; list.size; list = hs_after(list, ","), first = false) {
        struct hs_bytes bound = hs_before(list, ",");
        bool above = hs_starts_with(bound, ">");
        bool below = hs_starts_with(bound, "<");
        bool inclusive = hs_starts_with(hs_skip(bound, above || below), "=");
        int64_t ts;
        if (!(above || below || inclusive) ||
            !parse_integer(hs_skip(bound, (above || below) + inclusive), &ts))
            return hs_fail(flame->call.kept->env, HS_SQL,
                           "experimental_flamegraph: ts_constraint must be like '>=100,<200'");
        if (!inclusive && ts != (above ? INT64_MAX : INT64_MIN))
            ts += above ? 1 : -1;
        filter->earliest = below ? filter->earliest : HS_MAX(filter->earliest, ts);
        filter->latest = above ? filter->latest : HS_MIN(filter->latest, ts);
        flame->blank.ts = first ? ts : flame->blank.ts;
    }
    return HS_OK;
}

static hs_status allow_process(struct hs_flamegraph *flame, int64_t upid, struct sample_filter *filter)
{
    bool exists = upid >= 0 && upid < flame->call.store->system.processes.count;
    return exists ? hs_bits_add(flame->call.scratch, &filter->upids, (uint32_t)upid) : HS_OK;
}

static hs_status parse_processes(struct hs_flamegraph *flame, struct hs_bytes list,
                                 struct sample_filter *filter)
{
    if (flame->blank.upid.present)
        return allow_process(flame, flame->blank.upid.value, filter);
    for (; list.size; list = hs_after(list, ",")) {
        int64_t upid;
        if (!parse_integer(hs_before(list, ","), &upid))
            return hs_fail(flame->call.kept->env, HS_SQL,
                           "experimental_flamegraph: upid_group must be like '1,2'");
        HS_TRY(allow_process(flame, upid, filter));
    }
    return HS_OK;
}

static void add_sample(struct hs_flamegraph *flame, const struct sample_filter *filter, int64_t ts,
                       uint32_t utid, uint32_t node)
{
    if (ts < filter->earliest || ts > filter->latest ||
        !hs_bits_has(&filter->upids, flame->call.store->system.threads.at[utid].upid))
        return;
    struct hs_flame_node *leaf = &flame->nodes->at[node];
    leaf->ts = leaf->self.count ? HS_MAX(leaf->ts, ts) : ts;
    leaf->self.count++;
    leaf->self.size++;
}

hs_status hs_flame_of_cpu_samples(struct hs_flamegraph *flame, struct hs_bytes time_constraints,
                                  struct hs_bytes upids)
{
    struct sample_filter filter = {.earliest = INT64_MIN, .latest = INT64_MAX};
    uint32_t *leaves;
    HS_TRY(parse_times(flame, time_constraints, &filter));
    HS_TRY(parse_processes(flame, upids, &filter));
    HS_TRY(add_all_stacks(flame, &leaves));
    const struct hs_cpu_profiles *cpu = &flame->call.store->cpu_profiles;
    for (uint32_t row = 0; row < cpu->perf_samples.count; row++) {
        const struct hs_perf_sample *sample = &cpu->perf_samples.at[row];
        if (sample->callsite != HS_NONE)
            add_sample(flame, &filter, sample->ts, sample->utid, leaves[sample->callsite]);
    }
    for (uint32_t row = 0; row < cpu->stack_samples.count; row++) {
        const struct hs_stack_sample *sample = &cpu->stack_samples.at[row];
        add_sample(flame, &filter, sample->ts, sample->utid, leaves[sample->callsite]);
    }
    return HS_OK;
}
