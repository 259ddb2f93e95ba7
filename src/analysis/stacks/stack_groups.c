/* __heapsql_stack_groups: a profile's amounts by groups of functions, with all that each group calls, and the
 * calls into and out of one group. One walk of the callsites counts how often each sum is open on the stack,
 * so that recursion adds a stack to it only once. */
#include <math.h>

#include "analysis/analysis_tables.h"
#include "analysis/stacks/call_trees.h"
#include "analysis/stacks/frame_functions.h"
#include "base/lines.h"

enum argument { UPID, HEAP_NAME, TS, PROFILE, MEASURE, SKIPPED, GROUPS, FOCUS, ARGUMENT_COUNT };
enum sum { SELF, CUMULATIVE, CALLER, CALLEE, SUM_COUNT };

struct amount {
    int64_t size, count;
};

struct group {
    struct amount sums[SUM_COUNT];
    uint32_t open[SUM_COUNT];
    uint32_t function; /* Any of its functions names it. */
    bool has_counts;
};

typedef HS_ARRAY(struct group) group_array;

struct site {
    struct amount own, below;
    uint32_t first_child, next_sibling; /* One more than the callsite, or 0. */
};

struct walk {
    struct hs_derivation call;
    const struct hs_callsite *callsites;
    const struct hs_frame_functions *functions;
    struct hs_bits skipped; /* By function. */
    uint32_t *places;       /* By function: its group's, in `groups`. */
    group_array *groups;
    uint32_t focus; /* A place, or HS_NONE. */
    struct site *sites;
    uint32_t first_top; /* As first_child. */
    bool has_counts;
};

static void add(struct amount *sum, struct amount amount)
{
    hs_accumulate(&sum->size, amount.size);
    hs_accumulate(&sum->count, amount.count);
}

static hs_status take_function(const struct walk *walk, struct hs_bytes *list, uint32_t *function)
{
    int64_t id;
    if (!hs_take_decimal(list, &id) || id < 0 || id >= walk->functions->functions.count)
        return hs_fail(walk->call.scratch->env, HS_SQL, "a list needs ids of stack_profile_frame_function");
    hs_take_literal(list, ",");
    *function = (uint32_t)id;
    return HS_OK;
}

/* The text has pairs of a function and the function that names its group. */
static hs_status read_groups(struct walk *walk, struct hs_bytes pairs, struct hs_cell focus)
{
    const uint32_t count = walk->functions->functions.count;
    uint32_t *names; /* By function: one more than the function that names its group, or 0. */
    struct hs_map places = {0};
    HS_ALLOC_OR_RETURN(walk->call.scratch, names, count);
    for (uint32_t function = 0, name = 0; pairs.size; names[function] = name + 1) {
        HS_TRY(take_function(walk, &pairs, &function));
        HS_TRY(take_function(walk, &pairs, &name));
    }
    walk->places = names;
    walk->focus = HS_NONE;
    for (uint32_t function = 0; function < count; function++) {
        const uint32_t name = names[function] ? names[function] - 1 : function;
        if (hs_map_get(&places, name) == HS_NONE) {
            HS_TRY(hs_map_put(walk->call.scratch, &places, name, walk->groups->count));
            HS_TRY(HS_PUSH(walk->call.kept, walk->groups, (struct group){.function = name}));
        }
        walk->places[function] = hs_map_get(&places, name);
        if (focus.present && focus.value == name)
            walk->focus = walk->places[function];
    }
    return HS_OK;
}

static void add_allocations(struct walk *walk, struct hs_range rows, int64_t least)
{
    const struct hs_heap_profiles *profiles = &walk->call.store->heap_profiles;
    for (uint32_t row = rows.begin; row < rows.end; row++) {
        const int64_t size = hs_ints_get(&profiles->sizes, row);
        const int64_t count = hs_ints_get(&profiles->counts, row);
        add(&walk->sites[profiles->callsites.at[row]].own,
            (struct amount){HS_MAX(size, least), HS_MAX(count, least)});
    }
}

static hs_status add_samples(struct walk *walk, const struct hs_argument *arguments)
{
    struct hs_store *store = walk->call.store;
    if (arguments[PROFILE].integer.present) {
        for (uint32_t i = 0; i < store->aggregates.samples.count; i++) {
            const struct hs_aggregate_sample *sample = &store->aggregates.samples.at[i];
            if (sample->profile == arguments[PROFILE].integer.value)
                hs_accumulate(&walk->sites[sample->callsite].own.size,
                              llround(fmax(fmin(sample->value, 0x1p62), -0x1p62)));
        }
        return HS_OK;
    }
    const bool counts_frees = hs_equal(arguments[MEASURE].text, hs_text("unreleased"));
    if (!counts_frees && !hs_equal(arguments[MEASURE].text, hs_text("total")))
        return hs_fail(walk->call.kept->env, HS_SQL, "the measure must be 'unreleased' or 'total'");
    const struct hs_heap_dumps *all;
    HS_TRY(hs_derive(store, &hs_heap_dumps_kind, &all));
    for (uint32_t i = 0; i < all->dumps.count; i++) {
        const struct hs_heap_dump *dump = &all->dumps.at[i];
        if (dump->upid != arguments[UPID].integer.value || dump->ts > arguments[TS].integer.value ||
            !hs_equal(hs_string_bytes(store, dump->heap_name), arguments[HEAP_NAME].text))
            continue;
        walk->has_counts = !dump->lacks_counts;
        for (uint32_t range = dump->rows.begin; range < dump->rows.end; range++)
            add_allocations(walk, all->allocation_ranges.at[range], counts_frees ? INT64_MIN : 0);
    }
    return HS_OK;
}

/* The function that gets a callsite's own amount: the innermost that is not skipped, or else the outermost of
 * the whole stack. HS_NONE if it is a caller's. */
static uint32_t allocating_function(const struct walk *walk, uint32_t callsite)
{
    const struct hs_range functions = hs_functions_of(walk->functions, walk->callsites[callsite].frame);
    for (uint32_t function = functions.begin; function < functions.end; function++)
        if (!hs_bits_has(&walk->skipped, function))
            return function;
    return walk->callsites[callsite].parent == HS_NONE ? functions.end - 1 : HS_NONE;
}

/* Hands amounts up, and links the callsites that have any. A callsite comes after its parent. */
static void build_tree(struct walk *walk)
{
    for (uint32_t callsite = walk->call.store->stacks.callsites.count; callsite-- > 0;) {
        struct site *site = &walk->sites[callsite];
        const uint32_t parent = walk->callsites[callsite].parent;
        if ((site->own.size || site->own.count) && allocating_function(walk, callsite) == HS_NONE) {
            add(&walk->sites[parent].own, site->own);
            site->own = (struct amount){0};
        }
        if (!site->own.size && !site->own.count && !site->first_child)
            continue;
        uint32_t *first = parent == HS_NONE ? &walk->first_top : &walk->sites[parent].first_child;
        site->next_sibling = *first;
        *first = callsite + 1;
        if (parent != HS_NONE) {
            add(&walk->sites[parent].below, site->own);
            add(&walk->sites[parent].below, site->below);
        }
    }
}

static void pass(struct group *group, enum sum sum, struct amount amount, bool is_entering)
{
    if (!is_entering)
        group->open[sum]--;
    else if (!group->open[sum]++)
        add(&group->sums[sum], amount);
}

static void visit(struct walk *walk, uint32_t callsite, bool is_entering)
{
    struct group *groups = walk->groups->at;
    const struct site *site = &walk->sites[callsite];
    const uint32_t parent = walk->callsites[callsite].parent;
    const uint32_t allocating = allocating_function(walk, callsite);
    const struct hs_range functions = hs_functions_of(walk->functions, walk->callsites[callsite].frame);
    uint32_t caller =
        parent == HS_NONE
            ? HS_NONE
            : walk->places[hs_functions_of(walk->functions, walk->callsites[parent].frame).begin];
    if (is_entering && allocating != HS_NONE)
        add(&groups[walk->places[allocating]].sums[SELF], site->own);
    for (uint32_t function = functions.end; function-- > functions.begin;) {
        const uint32_t place = walk->places[function];
        struct amount amount = site->below;
        if (function >= allocating)
            add(&amount, site->own);
        pass(&groups[place], CUMULATIVE, amount, is_entering);
        if (caller != HS_NONE && caller != place && place == walk->focus)
            pass(&groups[caller], CALLER, amount, is_entering);
        if (caller != HS_NONE && caller != place && caller == walk->focus)
            pass(&groups[place], CALLEE, amount, is_entering);
        caller = place;
    }
}

static hs_status walk_tree(struct walk *walk)
{
    for (uint32_t next = walk->first_top, steps = 0; next; steps++) {
        HS_TRY(hs_check_cancelled_at(walk->call.scratch->env, steps));
        uint32_t callsite = next - 1;
        visit(walk, callsite, true);
        for (next = walk->sites[callsite].first_child; !next && callsite != HS_NONE;
             callsite = walk->callsites[callsite].parent) {
            visit(walk, callsite, false);
            next = walk->sites[callsite].next_sibling;
        }
    }
    return HS_OK;
}

static hs_status find_groups(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    struct walk walk = {call, call.store->stacks.callsites.at, .groups = rows};
    HS_TRY(hs_derive(call.store, &hs_frame_functions_kind, &walk.functions));
    HS_ALLOC_OR_RETURN(call.scratch, walk.sites, call.store->stacks.callsites.count);
    for (struct hs_bytes list = arguments[SKIPPED].text; list.size;) {
        uint32_t function = 0;
        HS_TRY(take_function(&walk, &list, &function));
        HS_TRY(hs_bits_add(call.scratch, &walk.skipped, function));
    }
    HS_TRY(read_groups(&walk, arguments[GROUPS].text, arguments[FOCUS].integer));
    HS_TRY(add_samples(&walk, arguments));
    build_tree(&walk);
    for (uint32_t place = 0; place < walk.groups->count; place++)
        walk.groups->at[place].has_counts = walk.has_counts;
    return walk_tree(&walk);
}

/* clang-format off */
#define SUM_COLUMNS(name, sum) \
    {name "_size", HS_INTEGER(struct group, sums[sum].size)}, {name "_count", HS_INTEGER(struct group, sums[sum].count)}
/* clang-format on */

static const struct hs_column columns[] = {
    {"function_id", HS_INTEGER(struct group, function)},
    {"has_counts", HS_INTEGER(struct group, has_counts)},
    SUM_COLUMNS("self", SELF),
    SUM_COLUMNS("cumulative", CUMULATIVE),
    SUM_COLUMNS("caller", CALLER),
    SUM_COLUMNS("callee", CALLEE),
    {"in_upid", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
    {"in_heap_name", HS_ALWAYS_NULL(HS_TYPE_TEXT)},
    {"in_ts", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
    {"in_profile_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
    {"in_measure", HS_ALWAYS_NULL(HS_TYPE_TEXT)},
    {"in_skipped", HS_ALWAYS_NULL(HS_TYPE_TEXT)},
    {"in_groups", HS_ALWAYS_NULL(HS_TYPE_TEXT)},
    {"in_focus", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
};

const struct hs_table_function hs_stack_groups_function = {
    {.name = "__heapsql_stack_groups", HS_RESULT_ROWS(struct group), HS_COLUMNS(columns)},
    .argument_count = ARGUMENT_COUNT,
    .run = find_groups,
};
