#include "analysis/graph/class_instances.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "tables/index.h"

/* An index costs about as much as so many sweeps. */
enum { SWEEPS_BEFORE_INDEX = 8 };

static struct hs_cell class_at_place(const void *source, uint32_t place)
{
    return hs_row_or_null(hs_class_at(source, place));
}

static hs_status index_places(struct hs_derivation derivation, void *index)
{
    const struct hs_retained *retained;
    HS_TRY(hs_derive(derivation.store, &hs_strong_retained_kind, &retained));
    struct hs_reader classes = {.read = class_at_place, .source = retained};
    return hs_index_build(derivation.kept, classes, retained->tree.count, NULL, index);
}

static hs_status look_up(struct hs_derivation call, const struct hs_retained *retained,
                         const struct hs_bits *classes, hs_u32_array *places)
{
    static const struct hs_derived_kind kind = {sizeof(struct hs_index), index_places, "places_by_class",
                                                HS_SHARED, hs_image_index};
    const struct hs_index *shared;
    HS_TRY(hs_derive(call.store, &kind, &shared));
    struct hs_index index = *shared;
    index.column = (struct hs_reader){.read = class_at_place, .source = retained};
    for (uint32_t class = 0; (class = hs_bits_next(classes, class, HS_NONE)) != HS_NONE; class ++) {
        struct hs_range found = hs_index_between(&index, class, class);
        HS_TRY(HS_APPEND(call.scratch, places, index.rows + found.begin, found.end - found.begin));
    }
    hs_sort_rows(places->at, places->count);
    return HS_OK;
}

struct sweep {
    const struct hs_retained *retained;
    struct hs_bits classes, found;
};

static hs_status sweep_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    (void)worker;
    const struct sweep sweep = *(const struct sweep *)context;
    const struct hs_ints classes = sweep.retained->classes;
    const struct hs_range places = hs_chunk_rows(chunk, sweep.retained->tree.count);
    for (uint32_t first = places.begin; first < places.end; first += 64) {
        uint64_t word = 0;
        for (uint32_t i = 0; i < HS_MIN(places.end - first, 64); i++)
            word |= (uint64_t)hs_bits_has(&sweep.classes, (uint32_t)hs_ints_get(&classes, first + i)) << i;
        sweep.found.words.at[first / 64] = word;
    }
    return HS_OK;
}

static hs_status start_counting(struct hs_derivation derivation, void *sweeps)
{
    (void)derivation, (void)sweeps;
    return HS_OK;
}

hs_status hs_find_instances(struct hs_derivation call, hs_u32_array classes, hs_u32_array *places)
{
    static const struct hs_derived_kind counter = {sizeof(unsigned), start_counting, "sweeps",
                                                   HS_PER_SESSION};
    struct sweep sweep = {0};
    unsigned *sweeps;
    if (!classes.count)
        return HS_OK;
    HS_TRY(hs_derive(call.store, &hs_strong_retained_kind, &sweep.retained));
    HS_TRY(hs_derive(call.store, &counter, &sweeps));
    for (uint32_t i = 0; i < classes.count; i++)
        HS_TRY(hs_bits_add(call.scratch, &sweep.classes, classes.at[i]));
    if (*sweeps == SWEEPS_BEFORE_INDEX)
        return look_up(call, sweep.retained, &sweep.classes, places);
    ++*sweeps;
    HS_TRY(hs_bits_cover(call.scratch, &sweep.found, sweep.retained->tree.count));
    HS_TRY(hs_parallel_for(call.scratch, hs_chunk_count(sweep.retained->tree.count), sweep_chunk, &sweep));
    for (uint32_t place = 0; (place = hs_bits_next(&sweep.found, place, HS_NONE)) != HS_NONE; place++)
        HS_TRY(HS_PUSH(call.scratch, places, place));
    return HS_OK;
}

hs_status hs_read_ids(struct hs_pool *pool, const char *function, const struct hs_argument *list,
                      uint32_t end, hs_u32_array *ids)
{
    if (list->type == HS_ARGUMENT_NULL)
        return HS_OK;
    if (list->integer.present)
        return (uint64_t)list->integer.value < end ? HS_PUSH(pool, ids, (uint32_t)list->integer.value)
                                                   : HS_OK;
    for (size_t at = 0; at <= list->text.size; at++) {
        size_t start = at;
        uint64_t id = 0;
        for (; at < list->text.size && list->text.data[at] >= '0' && list->text.data[at] <= '9'; at++)
            id = HS_MIN(id * 10 + (list->text.data[at] - '0'), end);
        if (at == start || (at < list->text.size && list->text.data[at] != ','))
            return hs_fail(pool->env, HS_SQL, "%s() takes ids joined by commas", function);
        if (id < end)
            HS_TRY(HS_PUSH(pool, ids, (uint32_t)id));
    }
    return HS_OK;
}
