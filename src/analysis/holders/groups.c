/* A group holds what its members dominate, and perhaps more. An object beyond that can only be lost if its
 * shortest path goes through a member, so only those are searched, and for most groups they are few. */
#include "analysis/holders/groups.h"

#include "analysis/graph/class_instances.h"
#include "analysis/graph/marking.h"
#include "base/parallel.h"

hs_status hs_read_id_set(struct hs_pool *pool, const char *function, const struct hs_argument *list,
                         uint32_t end, struct hs_bits *ids)
{
    hs_u32_array listed = {0};
    HS_TRY(hs_read_ids(pool, function, list, end, &listed));
    for (uint32_t i = 0; i < listed.count; i++)
        HS_TRY(hs_bits_add(pool, ids, listed.at[i]));
    return HS_OK;
}

/* The instances that a session asked about last. A report asks several things about one group. */
struct instances {
    struct hs_bits classes, places;
};

struct sweep {
    const struct hs_held_heap *heap;
    struct hs_bits classes, places;
};

/* In the order of the objects, which reads far less than that of the places. */
static hs_status sweep_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    (void)worker;
    const struct sweep sweep = *(const struct sweep *)context;
    const uint32_t *classes = sweep.heap->graph->object_classes.at;
    const uint32_t *places = sweep.heap->retained->places.at;
    const struct hs_range objects = hs_chunk_rows(chunk, hs_object_count(sweep.heap->graph));
    for (uint32_t first = objects.begin; first < objects.end; first += 64) {
        uint64_t found = 0;
        for (uint32_t i = 0; i < HS_MIN(objects.end - first, 64); i++)
            found |= (uint64_t)hs_bits_has(&sweep.classes, classes[first + i]) << i;
        for (; found; found &= found - 1) {
            const uint32_t place = places[first + (uint32_t)__builtin_ctzll(found)];
            if (place != HS_NONE)
                hs_set_from_any_thread(&sweep.places, place);
        }
    }
    return HS_OK;
}

static hs_status start_without_instances(struct hs_derivation derivation, void *instances)
{
    (void)derivation, (void)instances;
    return HS_OK;
}

static hs_status copy_bits(struct hs_pool *pool, struct hs_bits *copy, struct hs_bits bits)
{
    copy->words.count = 0;
    return HS_APPEND(pool, &copy->words, bits.words.at, bits.words.count);
}

static hs_status start_with_instances(struct hs_derivation call, struct hs_bits classes,
                                      struct hs_group *group)
{
    static const struct hs_derived_kind kind = {sizeof(struct instances), start_without_instances,
                                                "last_instances", HS_PER_SESSION};
    struct instances *last;
    HS_TRY(hs_derive(call.store, &kind, &last));
    if (last->classes.words.count == classes.words.count &&
        memcmp(last->classes.words.at, classes.words.at, classes.words.count * sizeof *classes.words.at) == 0)
        return copy_bits(call.scratch, &group->members, last->places);
    struct sweep sweep = {&group->heap, classes, group->members};
    HS_TRY(hs_parallel_for(call.scratch, hs_chunk_count(hs_object_count(group->heap.graph)), sweep_chunk,
                           &sweep));
    last->classes.words.count = 0;
    HS_TRY(copy_bits(&call.store->pool, &last->places, group->members));
    return copy_bits(&call.store->pool, &last->classes, classes);
}

hs_status hs_read_group(struct hs_derivation call, const char *function, const struct hs_argument *arguments,
                        struct hs_group *group)
{
    const struct hs_graph *graph = &call.store->graph;
    hs_u32_array objects = {0};
    struct hs_bits classes = {0};
    *group = (struct hs_group){0};
    HS_TRY(hs_read_ids(call.scratch, function, &arguments[0], hs_object_count(graph), &objects));
    HS_TRY(hs_read_id_set(call.scratch, function, &arguments[1], graph->classes.count, &classes));
    HS_TRY(hs_get_held_heap(call.store, &group->heap));
    const struct hs_retained *retained = group->heap.retained;
    HS_TRY(hs_bits_cover(call.scratch, &group->members, retained->tree.count));
    if (classes.words.count)
        HS_TRY(start_with_instances(call, classes, group));
    for (uint32_t i = 0; i < objects.count; i++)
        if (retained->places.at[objects.at[i]] != HS_NONE)
            hs_bits_set(&group->members, retained->places.at[objects.at[i]]);
    return HS_OK;
}

static void set_run(struct hs_bits *bits, uint32_t begin, uint32_t end)
{
    while (begin < end) {
        const uint32_t count = HS_MIN(end - begin, 64 - begin % 64);
        bits->words.at[begin / 64] |= ~(uint64_t)0 >> (64 - count) << begin % 64;
        begin += count;
    }
}

/* The objects that no member dominates, but whose shortest path goes through one. */
struct doubts {
    struct hs_pool *pool;
    const struct hs_held_heap *heap;
    const struct hs_bits *dominated; /* By place. */
    hs_u32_array objects;
    struct hs_bits is_safe; /* By object: all but those. */
};

static hs_status doubt(struct doubts *doubts, uint32_t object)
{
    return hs_bits_has(doubts->dominated, doubts->heap->retained->places.at[object])
               ? HS_OK
               : HS_PUSH(doubts->pool, &doubts->objects, object);
}

/* A path can only leave what the members dominate at a shared object. */
static hs_status find_doubts(struct doubts *doubts)
{
    const struct hs_held_heap *heap = doubts->heap;
    const struct hs_side_references *sides = heap->sides;
    for (uint32_t mark = 0, object = 0; mark < sides->shared.count; mark++, object++) {
        object = hs_bits_next(&sides->shared.bits, object, HS_NONE);
        if (hs_bits_has(doubts->dominated, sides->holder_places.at[mark]))
            HS_TRY(doubt(doubts, object));
    }
    for (uint32_t i = 0; i < doubts->objects.count; i++) {
        HS_TRY(hs_check_cancelled_at(doubts->pool->env, i));
        for (struct hs_range set = hs_references_of(heap->graph, doubts->objects.at[i]); set.begin < set.end;
             set.begin++) {
            const uint32_t target = heap->graph->targets.at[set.begin];
            if (target != HS_NONE && heap->paths->arrivals[target] == set.begin + HS_FIRST_ARRIVAL)
                HS_TRY(doubt(doubts, target));
        }
    }
    return HS_OK;
}

static bool has_safe_holder(const struct doubts *doubts, uint32_t object)
{
    const struct hs_held_heap *heap = doubts->heap;
    for (struct hs_range sides = hs_sides_of(heap->sides, object); sides.begin < sides.end; sides.begin++) {
        const uint32_t owner = hs_owner_of(heap->graph, heap->sides->references.at[sides.begin]);
        if (hs_bits_has(&doubts->is_safe, owner) &&
            !hs_bits_has(doubts->dominated, heap->retained->places.at[owner]))
            return true;
    }
    return false;
}

/* Afterwards, only the lost ones are not safe. */
static hs_status settle_doubts(struct doubts *doubts)
{
    const struct hs_held_heap *heap = doubts->heap;
    hs_u32_array rescued = {0};
    HS_TRY(hs_bits_cover(doubts->pool, &doubts->is_safe, hs_object_count(heap->graph)));
    set_run(&doubts->is_safe, 0, hs_object_count(heap->graph));
    for (uint32_t i = 0; i < doubts->objects.count; i++)
        hs_bits_clear(&doubts->is_safe, doubts->objects.at[i]);
    for (uint32_t i = 0; i < doubts->objects.count; i++) {
        HS_TRY(hs_check_cancelled_at(doubts->pool->env, i));
        if (has_safe_holder(doubts, doubts->objects.at[i]))
            HS_TRY(HS_PUSH(doubts->pool, &rescued, doubts->objects.at[i]));
    }
    return hs_mark_reached(doubts->pool, heap->graph, heap->retained->softness->ignored, rescued,
                           &doubts->is_safe);
}

hs_status hs_find_held_together(struct hs_derivation call, const struct hs_group *group,
                                struct hs_bits *places)
{
    const struct hs_retained *retained = group->heap.retained;
    HS_TRY(hs_bits_cover(call.scratch, places, retained->tree.count));
    for (uint32_t place = 0; (place = hs_bits_next(&group->members, place, HS_NONE)) != HS_NONE;
         place = hs_end_of_place(retained, place))
        set_run(places, place, hs_end_of_place(retained, place));
    struct doubts doubts = {call.scratch, &group->heap, places};
    HS_TRY(find_doubts(&doubts));
    if (!doubts.objects.count)
        return HS_OK;
    HS_TRY(settle_doubts(&doubts));
    for (uint32_t i = 0; i < doubts.objects.count; i++)
        if (!hs_bits_has(&doubts.is_safe, doubts.objects.at[i]))
            hs_bits_set(places, retained->places.at[doubts.objects.at[i]]);
    return HS_OK;
}

struct hs_totals hs_totals_of_places(const struct hs_retained *retained, const struct hs_bits *places)
{
    struct hs_totals totals = {0};
    for (uint32_t word = 0; word < places->words.count; word++) {
        for (uint64_t bits = places->words.at[word]; bits;) {
            const uint64_t rest = bits & (bits + (bits & -bits)); /* Without the lowest run. */
            const uint32_t begin = word * 64 + (uint32_t)__builtin_ctzll(bits);
            const uint32_t end = word * 64 + 64 - (uint32_t)__builtin_clzll(bits ^ rest);
            totals.count += end - begin;
            hs_accumulate(&totals.size, hs_size_between(retained, begin, end));
            bits = rest;
        }
    }
    const struct hs_marks *owners = &retained->native.places;
    for (uint32_t mark = 0, place = 0; mark < owners->count; mark++, place++) {
        place = hs_bits_next(&owners->bits, place, HS_NONE);
        if (hs_bits_has(places, place))
            hs_accumulate(&totals.native_size,
                          hs_totals_between(&retained->native, place, place + 1).native_size);
    }
    return totals;
}
