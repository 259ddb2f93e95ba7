/* Snapshots that list the same clocks form a series, which links each pair of them. A time is converted
 * along the shortest chain of links; each link adds the difference in the last snapshot before that time. */
#include "importers/perfetto/clocks.h"

enum {
    CLOCK_TRACE_FILE = 11,
    FIRST_PRIVATE_CLOCK = 64,
    FIRST_GLOBAL_CLOCK = 128,
    LONGEST_ROUTE = 4,
    MOST_LINKS_SEARCHED = 4096, /* Real traces need a few dozen. */
};

/* From one column of a series to another. */
struct link {
    uint32_t series, from, to;
};

struct hs_clock {
    uint64_t key;
    int64_t unit;
    int64_t last; /* In its own unit. */
    bool is_incremental, ran_backwards;
    HS_ARRAY(struct link) memberships; /* Only `series` and `from` are set. */

    uint32_t route_version, route_length; /* A length of 0 means that there is no route. */
    struct link route[LONGEST_ROUTE];

    uint32_t search, hops, previous; /* The search for a route. */
    struct link arrival;
};

struct hs_clock_series {
    hs_u32_array clocks;   /* By column. */
    hs_i64_array readings; /* In nanoseconds, a row for each snapshot. */
};

static bool is_private(uint32_t clock)
{
    return clock >= FIRST_PRIVATE_CLOCK && clock < FIRST_GLOBAL_CLOCK;
}

static uint64_t key_of(uint32_t clock, uint32_t sequence_id)
{
    return hs_pair(clock, is_private(clock) ? sequence_id : 0);
}

static uint64_t trace_clock_key(const struct hs_clocks *clocks)
{
    return key_of(clocks->chosen_clock ? clocks->chosen_clock : HS_CLOCK_BOOTTIME, 0);
}

static int64_t unit_of(const Hs__ClockSnapshot__Clock *reading)
{
    return reading->unit_multiplier_ns ? (int64_t)reading->unit_multiplier_ns : 1;
}

static void nominate(struct hs_clocks *clocks, const Hs__ClockSnapshot *snapshot)
{
    bool has_boottime = false;
    bool has_trace_file = false;
    for (size_t i = 0; i < snapshot->n_clocks; i++) {
        has_boottime |= snapshot->clocks[i]->clock_id == HS_CLOCK_BOOTTIME;
        has_trace_file |= snapshot->clocks[i]->clock_id == CLOCK_TRACE_FILE;
    }
    uint32_t nominee = snapshot->primary_trace_clock;
    if (!nominee && has_boottime && !has_trace_file)
        nominee = HS_CLOCK_BOOTTIME;
    if (nominee)
        clocks->default_clock = nominee;
    if (nominee && !clocks->is_settled)
        clocks->chosen_clock = nominee;
}

/* Lists the snapshot's clocks in `scratch`, unless one of them contradicts what is known. */
static hs_status list_clocks(struct hs_clocks *clocks, struct hs_pool *pool, uint32_t sequence_id,
                             const Hs__ClockSnapshot *snapshot, bool *valid)
{
    *valid = false;
    clocks->scratch.count = 0;
    clocks->search++;
    for (size_t i = 0; i < snapshot->n_clocks; i++) {
        const Hs__ClockSnapshot__Clock *reading = snapshot->clocks[i];
        struct hs_clock fresh = {.key = key_of(reading->clock_id, sequence_id),
                                 .unit = unit_of(reading),
                                 .is_incremental = reading->is_incremental};
        if (is_private(reading->clock_id) ? !sequence_id : fresh.is_incremental)
            return HS_OK;
        if (fresh.key == trace_clock_key(clocks) && fresh.unit != 1)
            return HS_OK;
        uint32_t place = hs_map_get(&clocks->places, fresh.key);
        if (place == HS_NONE) {
            place = clocks->clocks.count;
            HS_TRY(HS_PUSH(pool, &clocks->clocks, fresh));
            HS_TRY(hs_map_put(pool, &clocks->places, fresh.key, place));
        }
        struct hs_clock *clock = &clocks->clocks.at[place];
        if (clock->search == clocks->search || clock->unit != fresh.unit ||
            clock->is_incremental != fresh.is_incremental)
            return HS_OK;
        clock->search = clocks->search;
        HS_TRY(HS_PUSH(pool, &clocks->scratch, place));
    }
    *valid = true;
    return HS_OK;
}

static hs_status series_of_list(struct hs_clocks *clocks, struct hs_pool *pool,
                                struct hs_clock_series **series)
{
    const hs_u32_array *list = &clocks->scratch;
    uint32_t *place;
    HS_TRY(hs_dict_slot(pool, &clocks->series_places, hs_bytes_at(list->at, list->count * sizeof *list->at),
                        &place));
    if (*place == HS_NONE) {
        *place = clocks->series.count;
        HS_TRY(HS_PUSH(pool, &clocks->series, (struct hs_clock_series){0}));
        HS_TRY(HS_APPEND(pool, &HS_LAST(&clocks->series).clocks, list->at, list->count));
        for (uint32_t column = 0; column < list->count; column++)
            HS_TRY(HS_PUSH(pool, &clocks->clocks.at[list->at[column]].memberships,
                           (struct link){*place, column, 0}));
        clocks->version++;
    }
    *series = &clocks->series.at[*place];
    return HS_OK;
}

static hs_status add_readings(struct hs_clocks *clocks, struct hs_pool *pool,
                              const Hs__ClockSnapshot *snapshot, bool *valid)
{
    struct hs_clock_series *series;
    HS_TRY(series_of_list(clocks, pool, &series));
    uint32_t width = series->clocks.count;
    uint32_t row = series->readings.count;
    HS_TRY(HS_EXTEND(pool, &series->readings, (uint64_t)row + width));
    int64_t *readings = series->readings.at;
    for (uint32_t column = 0; column < width; column++) {
        const struct hs_clock *clock = &clocks->clocks.at[series->clocks.at[column]];
        readings[row + column] =
            hs_wrapping_multiply((int64_t)snapshot->clocks[column]->timestamp, clock->unit);
        if (row && readings[row + column] < readings[row + column - width] &&
            clock->key == trace_clock_key(clocks)) {
            series->readings.count = row;
            *valid = false;
            return HS_OK;
        }
    }
    for (uint32_t column = 0; column < width; column++) {
        struct hs_clock *clock = &clocks->clocks.at[series->clocks.at[column]];
        clock->last = (int64_t)snapshot->clocks[column]->timestamp;
        if (row && readings[row + column] < readings[row + column - width]) {
            clock->ran_backwards = true;
            clocks->version++;
        }
    }
    return HS_OK;
}

hs_status hs_clocks_add_snapshot(struct hs_clocks *clocks, struct hs_store *store, struct hs_pool *pool,
                                 uint32_t sequence_id, const Hs__ClockSnapshot *snapshot)
{
    nominate(clocks, snapshot);
    bool valid;
    HS_TRY(list_clocks(clocks, pool, sequence_id, snapshot, &valid));
    if (valid && snapshot->n_clocks)
        HS_TRY(add_readings(clocks, pool, snapshot, &valid));
    if (!valid)
        hs_count(store, HS_STAT_INVALID_CLOCK_SNAPSHOTS);
    return HS_OK;
}

struct route_search {
    uint32_t queue[MOST_LINKS_SEARCHED + 1];
    uint32_t queued, links_left;
};

/* Queues the clocks that are linked to `place`, the lower ids first. */
static void explore(struct hs_clocks *clocks, struct route_search *search, uint32_t place)
{
    struct hs_clock *all = clocks->clocks.at;
    uint32_t first = search->queued;
    for (uint32_t i = 0; i < all[place].memberships.count && search->links_left; i++) {
        struct link link = all[place].memberships.at[i];
        const hs_u32_array *members = &clocks->series.at[link.series].clocks;
        for (link.to = 0; link.to < members->count && search->links_left; link.to++, search->links_left--) {
            struct hs_clock *next = &all[members->at[link.to]];
            if (next->search == clocks->search)
                continue;
            next->search = clocks->search;
            next->hops = all[place].hops + 1;
            next->previous = place;
            next->arrival = link;
            uint32_t slot = search->queued++;
            for (; slot > first && all[search->queue[slot - 1]].key > next->key; slot--)
                search->queue[slot] = search->queue[slot - 1];
            search->queue[slot] = members->at[link.to];
            if (next->key == trace_clock_key(clocks))
                return;
        }
    }
}

static void find_route(struct hs_clocks *clocks, uint32_t source, uint32_t target)
{
    struct hs_clock *all = clocks->clocks.at;
    struct route_search search;
    search.queue[0] = source;
    search.queued = 1;
    search.links_left = MOST_LINKS_SEARCHED;
    all[source].search = ++clocks->search;
    all[source].hops = 0;
    for (uint32_t head = 0; head < search.queued && all[target].search != clocks->search; head++)
        if (all[search.queue[head]].hops < LONGEST_ROUTE && !all[search.queue[head]].ran_backwards)
            explore(clocks, &search, search.queue[head]);

    all[source].route_version = clocks->version;
    all[source].route_length = all[target].search == clocks->search ? all[target].hops : 0;
    for (uint32_t hop = all[source].route_length, place = target; hop-- > 0; place = all[place].previous)
        all[source].route[hop] = all[place].arrival;
}

static int64_t cross(const struct hs_clocks *clocks, struct link link, int64_t time)
{
    const struct hs_clock_series *series = &clocks->series.at[link.series];
    size_t width = series->clocks.count;
    size_t low = 0;
    for (size_t high = series->readings.count / width; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (series->readings.at[middle * width + link.from] <= time)
            low = middle;
        else
            high = middle;
    }
    const int64_t *snapshot = series->readings.at + low * width;
    return hs_wrapping_add(time, hs_wrapping_subtract(snapshot[link.to], snapshot[link.from]));
}

int64_t hs_clocks_advance(struct hs_clocks *clocks, struct hs_clock_time time)
{
    if (!is_private(time.clock))
        return time.value;
    uint32_t place = hs_map_get(&clocks->places, key_of(time.clock, time.sequence_id));
    if (place == HS_NONE || !clocks->clocks.at[place].is_incremental)
        return time.value;
    struct hs_clock *clock = &clocks->clocks.at[place];
    clock->last = hs_wrapping_add(clock->last, time.value);
    return clock->last;
}

bool hs_clocks_convert(struct hs_clocks *clocks, struct hs_clock_time time, int64_t *trace_time,
                       enum hs_stat *why)
{
    clocks->is_settled = true;
    uint64_t key = key_of(time.clock, time.sequence_id);
    if (key == trace_clock_key(clocks)) {
        *trace_time = time.value;
        return true;
    }
    uint32_t source = hs_map_get(&clocks->places, key);
    uint32_t target = hs_map_get(&clocks->places, trace_clock_key(clocks));
    *why = source == HS_NONE   ? HS_STAT_CLOCK_SYNC_FAILURE_UNKNOWN_SOURCE_CLOCK
           : target == HS_NONE ? HS_STAT_CLOCK_SYNC_FAILURE_UNKNOWN_TARGET_CLOCK
                               : HS_STAT_CLOCK_SYNC_FAILURE_NO_PATH;
    if (source == HS_NONE || target == HS_NONE)
        return false;
    struct hs_clock *clock = &clocks->clocks.at[source];
    if (clock->route_version != clocks->version)
        find_route(clocks, source, target);
    if (!clock->route_length)
        return false;

    *trace_time = hs_wrapping_multiply(time.value, clock->unit);
    for (uint32_t hop = 0; hop < clock->route_length; hop++)
        *trace_time = cross(clocks, clock->route[hop], *trace_time);
    return true;
}

/* Takes the longest series that has both this clock and the trace clock. */
static hs_status keep_readings(const struct hs_clocks *clocks, uint32_t clock, struct hs_pool *pool,
                               hs_clock_readings *kept)
{
    uint32_t wanted = hs_map_get(&clocks->places, key_of(clock, 0));
    uint32_t trace_clock = hs_map_get(&clocks->places, trace_clock_key(clocks));
    for (uint32_t i = 0; trace_clock != HS_NONE && i < clocks->clocks.at[trace_clock].memberships.count;
         i++) {
        struct link link = clocks->clocks.at[trace_clock].memberships.at[i];
        const struct hs_clock_series *series = &clocks->series.at[link.series];
        uint32_t width = series->clocks.count;
        while (link.to < width && series->clocks.at[link.to] != wanted)
            link.to++;
        if (link.to >= width || series->readings.count / width <= kept->count)
            continue;
        kept->count = 0;
        for (uint32_t row = 0; row < series->readings.count; row += width) {
            const int64_t *snapshot = series->readings.at + row;
            HS_TRY(HS_PUSH(pool, kept, (struct hs_clock_reading){snapshot[link.from], snapshot[link.to]}));
        }
    }
    return HS_OK;
}

hs_status hs_clocks_keep_readings(const struct hs_clocks *clocks, struct hs_store *store)
{
    HS_TRY(keep_readings(clocks, HS_CLOCK_REALTIME, &store->pool, &store->realtime));
    return keep_readings(clocks, HS_CLOCK_MONOTONIC, &store->pool, &store->monotonic);
}
