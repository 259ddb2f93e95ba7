#include "importers/series/series.h"

#include <stdlib.h>

#include "base/lines.h"
#include "importers/series/file_names.h"
#include "importers/series/profile_rows.h"
#include "trackers/process_removal.h"

void hs_begin_moment(struct hs_series *series, struct hs_trackers *trackers)
{
    const struct hs_store *store = trackers->store;
    series->next = (struct hs_moment){.profile_dumps.begin = store->heap_profiles.dumps.count,
                                      .allocation_runs.begin = store->heap_profiles.runs.count,
                                      .graph_dumps.begin = store->graph.dumps.count,
                                      .object_runs.begin = store->graph.runs.count,
                                      .java_threads.begin = store->graph.threads.count,
                                      .upid = HS_NONE,
                                      .first_ts = INT64_MAX,
                                      .last_ts = INT64_MIN};
    series->first_process = store->system.processes.count;
    trackers->stacks.shared_in_turn.count = 0;
}

/* False if it is of another process than the moment's earlier dumps. */
static bool add_dump(struct hs_moment *moment, uint32_t upid, int64_t ts)
{
    moment->first_ts = HS_MIN(moment->first_ts, ts);
    moment->last_ts = HS_MAX(moment->last_ts, ts);
    if (moment->upid == HS_NONE)
        moment->upid = upid;
    return moment->upid == upid;
}

static bool has_one_process(const struct hs_store *store, struct hs_moment *moment)
{
    bool is_one = true;
    for (uint32_t row = moment->profile_dumps.begin; row < moment->profile_dumps.end; row++)
        is_one &=
            add_dump(moment, store->heap_profiles.dumps.at[row].upid, store->heap_profiles.dumps.at[row].ts);
    for (uint32_t row = moment->graph_dumps.begin; row < moment->graph_dumps.end; row++)
        is_one &= add_dump(moment, store->graph.dumps.at[row].upid, store->graph.dumps.at[row].ts);
    return is_one && moment->upid != HS_NONE;
}

static bool is_c_library(struct hs_bytes path)
{
    struct hs_bytes name = hs_after_last(path, '/');
    return hs_starts_with(name, "libc.so") || hs_starts_with(name, "libc-") ||
           hs_starts_with(name, "ld-musl-");
}

/* The program is a file's first mapping. It and libc are never unloaded, and at least libc lies elsewhere in
 * each run. */
static hs_status mark_mappings(struct hs_trackers *trackers, struct hs_moment *moment)
{
    struct hs_store *store = trackers->store;
    const hs_u32_array *rows = &trackers->stacks.shared_in_turn;
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct hs_mapping *mapping = &store->stacks.mappings.at[rows->at[i]];
        struct hs_bytes path = hs_before(hs_string_bytes(store, mapping->name), " (deleted)");
        if (i && !is_c_library(path))
            continue;
        hs_mark_origin(&moment->origin, path);
        hs_mark_origin(&moment->origin, HS_KEY(mapping->build_id, (uint64_t)mapping->start));
        if (i)
            break;
        if (path.size && !hs_starts_with(path, "["))
            HS_TRY(hs_intern(store, path, &moment->program));
    }
    return HS_OK;
}

/* Dumps can be compared only with those that measure the same. */
static void mark_heaps(const struct hs_store *store, struct hs_moment *moment)
{
    const struct hs_profile_dump *dumps = store->heap_profiles.dumps.at;
    for (uint32_t row = moment->profile_dumps.begin; row < moment->profile_dumps.end; row++)
        if (dumps[row].ts == moment->first_ts)
            hs_mark_origin(&moment->origin,
                           HS_KEY(dumps[row].heap, dumps[row].lacks_frees, dumps[row].lacks_counts,
                                  dumps[row].start_ts < dumps[row].ts));
}

hs_status hs_end_moment(struct hs_series *series, struct hs_trackers *trackers, hs_string name,
                        uint32_t trace_id, struct hs_origin origin)
{
    const struct hs_store *store = trackers->store;
    struct hs_moment moment = series->next;
    moment.name = name;
    moment.trace_id = trace_id;
    moment.origin = origin;
    moment.profile_dumps.end = store->heap_profiles.dumps.count;
    moment.allocation_runs.end = store->heap_profiles.runs.count;
    moment.graph_dumps.end = store->graph.dumps.count;
    moment.object_runs.end = store->graph.runs.count;
    moment.java_threads.end = store->graph.threads.count;
    if (!has_one_process(store, &moment) || moment.upid < series->first_process)
        return HS_OK;
    hs_mark_origin(&moment.origin, hs_process_in_name(hs_string_bytes(store, name)));
    HS_TRY(mark_mappings(trackers, &moment));
    mark_heaps(store, &moment);
    return HS_PUSH(&trackers->pool, &series->moments, moment);
}

static void take_pid(struct hs_store *store, uint32_t upid, struct hs_bytes digits)
{
    int64_t pid;
    if (!store->system.processes.at[upid].pid && hs_take_decimal(&digits, &pid) && pid <= INT32_MAX)
        hs_set_unknown_pid(store, upid, (uint32_t)pid);
}

void hs_end_whole_run(const struct hs_series *series, struct hs_store *store, hs_string name)
{
    if (store->heap_profiles.dumps.count == series->next.profile_dumps.begin)
        return;
    uint32_t upid = HS_LAST(&store->heap_profiles.dumps).upid;
    take_pid(store, upid, hs_run_in_name(hs_string_bytes(store, name)));
}

enum order { BY_TIME, BY_PROGRESS, BY_NAME };

struct sorting {
    const struct hs_store *store;
    enum order order;
};

static int64_t rank_of(const struct hs_moment *moment, enum order order)
{
    if (order == BY_TIME)
        return moment->first_ts;
    return order == BY_NAME ? 1 : moment->is_cumulative ? moment->all_allocated : moment->origin.progress;
}

static const char *name_of(const struct hs_store *store, const struct hs_moment *moment)
{
    return moment->name ? (const char *)hs_string_bytes(store, moment->name).data : "";
}

static int compare_moments(const void *left, const void *right, void *context)
{
    const struct sorting *sorting = context;
    const struct hs_moment *a = left;
    const struct hs_moment *b = right;
    if (a->origin.mark != b->origin.mark)
        return a->origin.mark < b->origin.mark ? -1 : 1;
    if (rank_of(a, sorting->order) != rank_of(b, sorting->order))
        return rank_of(a, sorting->order) < rank_of(b, sorting->order) ? -1 : 1;
    int by_name = strverscmp(name_of(sorting->store, a), name_of(sorting->store, b));
    return by_name ? by_name : (a->trace_id > b->trace_id) - (a->trace_id < b->trace_id);
}

/* The best that all the moments have. */
static enum order choose_order(const struct hs_moment *moments, uint32_t count)
{
    enum order order = BY_TIME;
    for (uint32_t i = 0; i < count;) {
        if (rank_of(&moments[i], order) > 0) {
            i++;
        } else {
            order++;
            i = 0;
        }
    }
    return order;
}

/* In one process nearly every class keeps its eldest instance, or has only new ones. Between two runs of one
 * program a third or more differ, since ids follow addresses. */
static bool ids_go_on(const struct hs_origin *earlier, const struct hs_origin *later)
{
    enum { CHANGES_BY_CHANCE = 8, CLASSES_PER_CHANGE = 10 };
    uint32_t shared = 0;
    uint32_t changed = 0;
    for (uint32_t i = 0, next = 0; i < earlier->eldest.count; i++) {
        const struct hs_eldest *before = &earlier->eldest.at[i];
        while (next < later->eldest.count && later->eldest.at[next].class_name < before->class_name)
            next++;
        if (next == later->eldest.count || later->eldest.at[next].class_name != before->class_name)
            continue;
        shared++;
        changed += later->eldest.at[next].id != before->id && later->eldest.at[next].id <= earlier->progress;
    }
    return changed <= HS_MAX(CHANGES_BY_CHANCE, shared / CLASSES_PER_CHANGE);
}

/* A file without a name was fed before those that have one. */
static bool do_names_tell_order(const struct hs_store *store, const struct hs_moment *earlier,
                                const struct hs_moment *later)
{
    return !earlier->name ||
           hs_are_numbered(hs_text(name_of(store, earlier)), hs_text(name_of(store, later)));
}

static bool has_events(const struct hs_moment *moment)
{
    return moment->origin.lists_events && moment->profile_dumps.begin < moment->profile_dumps.end;
}

static int64_t start_of_events(const struct hs_store *store, const struct hs_moment *moment)
{
    return store->heap_profiles.dumps.at[moment->profile_dumps.begin].start_ts;
}

/* As when one recording is dumped twice. */
static bool repeats_events(const struct hs_store *store, const struct hs_moment *earlier,
                           const struct hs_moment *later)
{
    return has_events(earlier) && has_events(later) &&
           start_of_events(store, earlier) == start_of_events(store, later);
}

static bool can_follow(const struct hs_store *store, const struct hs_moment *earlier,
                       const struct hs_moment *later, enum order order)
{
    int64_t start = has_events(later) && !repeats_events(store, earlier, later)
                        ? start_of_events(store, later)
                        : later->first_ts;
    /* Times are moved on to keep dumps apart, so they must leave room for that. */
    bool are_times_sane = earlier->first_ts >= 0 && later->first_ts >= 0 &&
                          HS_MAX(earlier->last_ts, later->last_ts) < INT64_MAX / 2;
    bool is_later = order == BY_TIME ? start >= earlier->last_ts
                                     : order == BY_PROGRESS || do_names_tell_order(store, earlier, later);
    return are_times_sane && is_later && hs_totals_go_on(earlier, later) &&
           ids_go_on(&earlier->origin, &later->origin);
}

static struct hs_bytes folder_of(const struct hs_store *store, const struct hs_moment *moment)
{
    struct hs_bytes path = hs_text(name_of(store, moment));
    return hs_head(path, path.size - hs_after_last(path, '/').size);
}

/* Of the series that a moment can go on with, the one whose totals are nearest. NULL if there is none. */
static struct hs_moment *find_previous(const struct sorting *sorting, struct hs_moment *first,
                                       const struct hs_moment *moment, bool stays_in_folder)
{
    const struct hs_store *store = sorting->store;
    struct hs_moment *nearest = NULL;
    for (struct hs_moment *end = first; end < moment; end++) {
        if (!end->has_next && (!nearest || end->all_allocated > nearest->all_allocated) &&
            (!stays_in_folder || hs_equal(folder_of(store, end), folder_of(store, moment))) &&
            can_follow(store, end, moment, sorting->order))
            nearest = end;
    }
    return nearest;
}

/* Sorts moments that bear one mark, and links each to the one before it. A profile's mark need not tell a
 * restart or a replica, but its totals may. So may folders whose files overlap in time, which is why profiles
 * are first linked within their own. */
static hs_status link_moments(struct hs_store *store, struct hs_moment *moments, uint32_t count)
{
    struct sorting sorting = {store, choose_order(moments, count)};
    qsort_r(moments, count, sizeof *moments, compare_moments, &sorting);
    const bool are_profiles = moments->profile_dumps.begin < moments->profile_dumps.end;
    for (int stays_in_folder = are_profiles; stays_in_folder >= 0; stays_in_folder--) {
        for (struct hs_moment *moment = moments; moment < moments + count; moment++) {
            HS_TRY(hs_check_cancelled(store->pool.env));
            struct hs_moment *previous =
                moment->previous ? NULL : find_previous(&sorting, moments, moment, stays_in_folder);
            if (previous) {
                previous->has_next = true;
                moment->previous = previous;
            }
        }
    }
    for (uint32_t i = 1; sorting.order == BY_NAME && i < count; i++)
        moments[i].lacks_order = !do_names_tell_order(store, &moments[i - 1], &moments[i]);
    return HS_OK;
}

/* A dump without a duration has totals, from which those before it are taken. The last comes first, since
 * each looks at the start of an earlier one. */
static void turn_repeats_into_totals(struct hs_store *store, const hs_moments *moments)
{
    for (uint32_t i = moments->count; i-- > 0;) {
        const struct hs_moment *moment = &moments->at[i];
        if (moment->previous && repeats_events(store, moment->previous, moment))
            store->heap_profiles.dumps.at[moment->profile_dumps.begin].start_ts = moment->first_ts;
    }
}

#define MOVE_ROWS(rows, range, new_upid, delay)                                                              \
    for (uint32_t row = (range).begin; row < (range).end; row++) {                                           \
        (rows).at[row].upid = (new_upid);                                                                    \
        (rows).at[row].ts = hs_wrapping_add((rows).at[row].ts, delay);                                       \
    }

/* Dumps are told apart by their times. */
static void move_to_previous(struct hs_store *store, struct hs_moment *moment)
{
    const uint32_t upid = moment->upid = moment->previous->upid;
    const int64_t free_ts = hs_wrapping_add(moment->previous->last_ts, 1);
    const int64_t delay = free_ts > moment->first_ts ? free_ts - moment->first_ts : 0;
    moment->last_ts = hs_wrapping_add(moment->last_ts, delay);
    MOVE_ROWS(store->heap_profiles.dumps, moment->profile_dumps, upid, delay)
    MOVE_ROWS(store->graph.dumps, moment->graph_dumps, upid, delay)
    MOVE_ROWS(store->graph.runs, moment->object_runs, upid, delay)
    MOVE_ROWS(store->graph.threads, moment->java_threads, upid, delay)
    for (uint32_t row = moment->profile_dumps.begin; row < moment->profile_dumps.end; row++)
        hs_accumulate(&store->heap_profiles.dumps.at[row].start_ts, delay);
}

static hs_status describe(struct hs_trackers *trackers, const struct hs_moment *moment, uint32_t upid)
{
    struct hs_store *store = trackers->store;
    struct hs_process *process = &store->system.processes.at[upid];
    if (!process->name)
        process->name = moment->program;
    if (!moment->origin.has_no_pid)
        take_pid(store, upid, hs_process_in_name(hs_string_bytes(store, moment->name)));
    struct hs_fact fact = {hs_text("series_file"), HS_NONE, moment->trace_id};
    HS_TRY(hs_set_text(&trackers->metadata, fact, hs_text(name_of(store, moment))));
    fact.name = hs_text("series_upid");
    HS_TRY(hs_set_number(&trackers->metadata, fact, upid));
    fact.name = hs_text("series_lacks_order");
    if (moment->lacks_order)
        HS_TRY(hs_set_number(&trackers->metadata, fact, 1));
    fact.name = hs_text("series_ts");
    return hs_set_number(&trackers->metadata, fact, moment->last_ts);
}

static hs_status join(hs_moments *moments, struct hs_trackers *trackers, struct hs_pool *pool,
                      bool are_upids_held)
{
    struct hs_store *store = trackers->store;
    HS_TRY(hs_unify_stacks(store, pool, moments));
    qsort_r(moments->at, moments->count, sizeof *moments->at, compare_moments,
            &(struct sorting){store, BY_NAME});
    for (uint32_t first = 0, end = 0; first < moments->count; first = end) {
        while (end < moments->count && moments->at[end].origin.mark == moments->at[first].origin.mark)
            end++;
        HS_TRY(link_moments(store, moments->at + first, end - first));
    }
    turn_repeats_into_totals(store, moments);
    HS_TRY(hs_subtract_previous(store, pool, moments));

    uint32_t *heirs = hs_alloc(pool, store->system.processes.count, sizeof *heirs);
    if (!heirs)
        return HS_NOMEM;
    for (uint32_t upid = 0; upid < store->system.processes.count; upid++)
        heirs[upid] = upid;
    for (struct hs_moment *moment = moments->at; moment < moments->at + moments->count; moment++) {
        if (!moment->previous)
            continue;
        heirs[moment->upid] = moment->previous->upid;
        move_to_previous(store, moment);
    }
    if (!are_upids_held)
        HS_TRY(hs_remove_processes(store, pool, heirs));
    for (uint32_t i = 0; i < moments->count; i++)
        HS_TRY(describe(trackers, &moments->at[i], heirs[moments->at[i].upid]));
    return HS_OK;
}

hs_status hs_join_series(struct hs_series *series, struct hs_trackers *trackers, bool are_upids_held)
{
    if (series->moments.count < 2)
        return HS_OK;
    struct hs_pool pool = hs_pool_new(trackers->pool.env);
    hs_status status = join(&series->moments, trackers, &pool, are_upids_held);
    hs_pool_clear(&pool);
    return status;
}
