#include "importers/series/profile_rows.h"

#include <stdlib.h>

#include "importers/profiles/heap_series.h"

static hs_status describe_frame(const struct hs_stacks *stacks, struct hs_pool *pool, uint32_t row,
                                hs_u64_array *key)
{
    const struct hs_frame *frame = &stacks->frames.at[row];
    const struct hs_mapping *mapping = &stacks->mappings.at[frame->mapping];
    const uint64_t place[] = {hs_pair(mapping->name, mapping->build_id), (uint64_t)mapping->start,
                              (uint64_t)mapping->exact_offset, (uint64_t)frame->rel_pc, frame->name};
    key->count = 0;
    HS_TRY(HS_APPEND(pool, key, place, HS_COUNT(place)));
    struct hs_range symbols = hs_symbols_of(stacks, frame);
    for (uint32_t i = symbols.begin; i < symbols.end; i++) {
        const struct hs_symbol *symbol = &stacks->symbols.at[i];
        HS_TRY(HS_PUSH(pool, key, hs_pair(symbol->name, symbol->source_file)));
        HS_TRY(HS_PUSH(pool, key, (uint64_t)symbol->line.value));
    }
    return HS_OK;
}

/* For each frame, the first that says the same. */
static hs_status find_first_frames(const struct hs_stacks *stacks, struct hs_pool *pool, uint32_t *firsts)
{
    struct hs_dict known = {0};
    hs_u64_array key = {0};
    for (uint32_t row = 0; row < stacks->frames.count; row++) {
        uint32_t *first;
        HS_TRY(describe_frame(stacks, pool, row, &key));
        HS_TRY(hs_dict_slot(pool, &known, hs_bytes_at(key.at, key.count * sizeof *key.at), &first));
        firsts[row] = *first = HS_MIN(*first, row);
    }
    return HS_OK;
}

static hs_status find_first_callsites(const struct hs_stacks *stacks, struct hs_pool *pool, uint32_t *firsts)
{
    uint32_t *frames = hs_alloc(pool, stacks->frames.count, sizeof *frames);
    if (!frames)
        return HS_NOMEM;
    struct hs_map known = {0};
    HS_TRY(find_first_frames(stacks, pool, frames));
    for (uint32_t row = 0; row < stacks->callsites.count; row++) {
        const struct hs_callsite *callsite = &stacks->callsites.at[row];
        uint32_t parent = callsite->parent == HS_NONE ? HS_NONE : firsts[callsite->parent];
        uint64_t key = hs_pair(parent, frames[callsite->frame]);
        firsts[row] = HS_MIN(hs_map_get(&known, key), row);
        if (firsts[row] == row)
            HS_TRY(hs_map_put(pool, &known, key, row));
    }
    return HS_OK;
}

static int compare_stacks(const void *left, const void *right)
{
    const struct hs_allocated *a = left;
    const struct hs_allocated *b = right;
    return (a->stack > b->stack) - (a->stack < b->stack);
}

static void sum_equal_stacks(struct hs_moment *moment)
{
    struct hs_allocated *all = moment->allocated.at;
    if (!moment->allocated.count)
        return;
    qsort(all, moment->allocated.count, sizeof *all, compare_stacks);
    uint32_t last = 0;
    for (uint32_t i = 1; i < moment->allocated.count; i++) {
        if (all[i].stack == all[last].stack)
            hs_accumulate(&all[last].bytes, all[i].bytes);
        else
            all[++last] = all[i];
    }
    moment->allocated.count = last + 1;
}

/* Whether it is the first of its heap in the moment. */
static bool opens_heap(const struct hs_heap_profiles *profiles, const struct hs_moment *moment, uint32_t dump)
{
    uint32_t first = moment->profile_dumps.begin;
    while (profiles->dumps.at[first].heap != profiles->dumps.at[dump].heap)
        first++;
    return first == dump;
}

/* Frees in a first dump show that it has what was allocated as well as what is live. */
static hs_status unify_moment(struct hs_heap_profiles *profiles, struct hs_pool *pool, const uint32_t *firsts,
                              struct hs_moment *moment)
{
    for (uint32_t run = moment->allocation_runs.begin; run < moment->allocation_runs.end; run++) {
        const struct hs_profile_dump *dump = &profiles->dumps.at[profiles->runs.at[run].dump];
        bool is_since_start =
            dump->start_ts == dump->ts && opens_heap(profiles, moment, profiles->runs.at[run].dump);
        struct hs_range rows = hs_run_allocations(profiles, run);
        for (uint32_t row = rows.begin; row < rows.end; row++) {
            uint32_t callsite = profiles->callsites.at[row] = firsts[profiles->callsites.at[row]];
            int64_t size = hs_ints_get(&profiles->sizes, row);
            moment->is_cumulative |= is_since_start && size < 0;
            if (size <= 0)
                continue;
            hs_accumulate(&moment->all_allocated, size);
            HS_TRY(HS_PUSH(pool, &moment->allocated,
                           (struct hs_allocated){hs_pair(dump->heap, callsite), size}));
        }
    }
    sum_equal_stacks(moment);
    return hs_check_cancelled(pool->env);
}

hs_status hs_unify_stacks(struct hs_store *store, struct hs_pool *pool, hs_moments *moments)
{
    struct hs_pool scratch = hs_pool_new(pool->env);
    uint32_t *firsts = hs_alloc(&scratch, store->stacks.callsites.count, sizeof *firsts);
    hs_status status = firsts ? find_first_callsites(&store->stacks, &scratch, firsts) : HS_NOMEM;
    for (uint32_t i = 0; status == HS_OK && i < moments->count; i++)
        status = unify_moment(&store->heap_profiles, pool, firsts, &moments->at[i]);
    hs_pool_clear(&scratch);
    return status;
}

/* A profiler may leave out its smaller stacks, so some may be gone. */
bool hs_totals_go_on(const struct hs_moment *earlier, const struct hs_moment *later)
{
    if (!earlier->is_cumulative && !later->is_cumulative)
        return true;
    int64_t gone = 0;
    uint32_t next = 0;
    for (uint32_t i = 0; i < earlier->allocated.count; i++) {
        const struct hs_allocated *before = &earlier->allocated.at[i];
        while (next < later->allocated.count && later->allocated.at[next].stack < before->stack)
            next++;
        bool is_listed = next < later->allocated.count && later->allocated.at[next].stack == before->stack;
        int64_t fall = hs_wrapping_subtract(before->bytes, is_listed ? later->allocated.at[next].bytes : 0);
        if (fall > 0 && is_listed && !later->origin.has_rough_totals)
            return false;
        hs_accumulate(&gone, HS_MAX(fall, 0));
    }
    return gone <= earlier->all_allocated / 2;
}

struct rewriter {
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_heap_profiles old;
    hs_stack_amounts_array before, after;
};

/* Of the moment's dumps of a heap, or only of `only_dump` if that is not HS_NONE. */
static hs_status gather(struct rewriter *rewriter, const struct hs_moment *moment, hs_string heap,
                        uint32_t only_dump, hs_stack_amounts_array *amounts)
{
    const struct hs_heap_profiles *old = &rewriter->old;
    amounts->count = 0;
    for (uint32_t run = moment->allocation_runs.begin; run < moment->allocation_runs.end; run++) {
        uint32_t dump = old->runs.at[run].dump;
        if (old->dumps.at[dump].heap != heap || (only_dump != HS_NONE && dump != only_dump))
            continue;
        struct hs_range rows = hs_run_allocations(old, run);
        for (uint32_t row = rows.begin; row < rows.end; row++) {
            struct hs_amount amount = {hs_ints_get(&old->counts, row), hs_ints_get(&old->sizes, row)};
            struct hs_stack_amounts stack = {old->callsites.at[row], .live = amount};
            if (amount.bytes > 0)
                stack.allocated = amount;
            HS_TRY(HS_PUSH(rewriter->pool, amounts, stack));
        }
    }
    return HS_OK;
}

static hs_status write_difference(struct rewriter *rewriter, const struct hs_moment *moment, uint32_t dump)
{
    const struct hs_profile_dump *row = &rewriter->old.dumps.at[dump];
    HS_TRY(gather(rewriter, moment->previous, row->heap, HS_NONE, &rewriter->before));
    HS_TRY(gather(rewriter, moment, row->heap, dump, &rewriter->after));
    bool has_frees = false;
    for (uint32_t i = 0; i < rewriter->after.count; i++)
        has_frees |= rewriter->after.at[i].live.bytes < 0;
    if (!row->lacks_frees && !has_frees) { /* Then the rows are what is live, and were not allocated anew. */
        for (uint32_t i = 0; i < rewriter->before.count; i++)
            rewriter->before.at[i].allocated = (struct hs_amount){0};
        for (uint32_t i = 0; i < rewriter->after.count; i++)
            rewriter->after.at[i].allocated = (struct hs_amount){0};
    }
    return hs_write_changes(rewriter->store, rewriter->pool, &rewriter->before, &rewriter->after, dump,
                            moment->origin.has_rough_totals);
}

static hs_status copy_run(struct rewriter *rewriter, uint32_t run)
{
    const struct hs_heap_profiles *old = &rewriter->old;
    struct hs_range rows = hs_run_allocations(old, run);
    for (uint32_t row = rows.begin; row < rows.end; row++)
        HS_TRY(hs_add_allocation(rewriter->store, old->runs.at[run].dump, old->callsites.at[row],
                                 hs_ints_get(&old->counts, row), hs_ints_get(&old->sizes, row)));
    return HS_OK;
}

static hs_status rewrite(struct rewriter *rewriter, const hs_moments *moments)
{
    const struct hs_heap_profiles *old = &rewriter->old;
    bool *is_replaced = hs_alloc(rewriter->pool, old->dumps.count, sizeof *is_replaced);
    if (!is_replaced)
        return HS_NOMEM;
    for (const struct hs_moment *moment = moments->at; moment < moments->at + moments->count; moment++)
        for (uint32_t dump = moment->profile_dumps.begin; dump < moment->profile_dumps.end; dump++)
            is_replaced[dump] = moment->previous && opens_heap(old, moment, dump);
    for (uint32_t run = 0; run < old->runs.count; run++)
        if (!is_replaced[old->runs.at[run].dump])
            HS_TRY(copy_run(rewriter, run));
    for (const struct hs_moment *moment = moments->at; moment < moments->at + moments->count; moment++) {
        HS_TRY(hs_check_cancelled(rewriter->pool->env));
        for (uint32_t dump = moment->profile_dumps.begin; dump < moment->profile_dumps.end; dump++)
            if (is_replaced[dump])
                HS_TRY(write_difference(rewriter, moment, dump));
    }
    return HS_OK;
}

hs_status hs_subtract_previous(struct hs_store *store, struct hs_pool *pool, const hs_moments *moments)
{
    struct rewriter rewriter = {store, pool, store->heap_profiles};
    if (!rewriter.old.runs.count)
        return HS_OK;
    store->heap_profiles =
        (struct hs_heap_profiles){.errors = rewriter.old.errors, .dumps = rewriter.old.dumps};
    hs_status status = rewrite(&rewriter, moments);
    hs_free(&store->pool, rewriter.old.runs.at);
    hs_free(&store->pool, rewriter.old.callsites.at);
    hs_free(&store->pool, rewriter.old.counts.cells.at);
    hs_free(&store->pool, rewriter.old.sizes.cells.at);
    return status;
}
