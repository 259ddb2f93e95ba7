#include "importers/profiles/heap_types.h"

struct type_names {
    const char *count, *bytes;
};

/* Of the rows that a profile fits, the first with each name counts. Live and allocated types share a row
 * only where they count the same blocks. Datadog's do not: its allocations are those of the last minute. */
static const struct kind {
    struct type_names live, allocated;
    const char *name;         /* If it is not that of the bytes. */
    const char *default_type; /* If the profile must have one. */
} kinds[] = {
    /* TCMalloc's allocation profile differs from its heap profile in nothing else. */
    {.allocated = {"objects", "space"}, .name = "alloc_space", .default_type = "objects"},
    /* Go, gperftools, jemalloc_pprof and Pyroscope. */
    {{"inuse_objects", "inuse_space"}, {"alloc_objects", "alloc_space"}},
    /* TCMalloc, pprof-nodejs, and the pprof tool for a text profile that it has converted. */
    {{"objects", "space"}, {"alloc_objects", "alloc_space"}, "inuse_space"},
    {.allocated = {"alloc_objects", "alloc_space"}},
    /* TCMalloc's lifetime profile. */
    {.allocated = {"allocated_objects", "allocated_space"}},
    /* Perfetto's traceconv, and `heapsql convert`. */
    {{"Unreleased malloc count", "Unreleased malloc size"},
     {"Total malloc count", "Total malloc size"},
     "libc.malloc"},
    {{"Unreleased count", "Unreleased size"}, {"Total count", "Total size"}, "inuse_space"},
    /* Datadog. */
    {.live = {"heap-live-samples", "heap-space"}},
    {.live = {"heap-live-samples", "heap-live-size"}},
    {.live = {"inuse-objects", "inuse-space"}},
    {.allocated = {"alloc-samples", "alloc-space"}},
    {.allocated = {"alloc-samples", "alloc-size"}},
    /* Pyroscope's conversions of Java recordings. */
    {.allocated = {"alloc_in_new_tlab_objects", "alloc_in_new_tlab_bytes"}},
    {.allocated = {"alloc_outside_tlab_objects", "alloc_outside_tlab_bytes"}},
    {.allocated = {"alloc_sample_objects", "alloc_sample_bytes"}},
    {.allocated = {"malloc_objects", "malloc_bytes"}},
    /* async-profiler writes the same names with --live or --leak, so it is never known that bytes are live.
     */
    {.allocated = {NULL, "allocations"}},
    {.allocated = {NULL, "malloc"}},
};

struct search {
    const struct hs_store *store;
    struct hs_range types;
    const hs_measured_heap_array *found;
};

static uint32_t find_type(const struct search *search, const char *name, const char *unit)
{
    const struct hs_store *store = search->store;
    for (uint32_t row = search->types.begin; name && row < search->types.end; row++) {
        const struct hs_aggregate_profile *type = &store->aggregates.profiles.at[row];
        if (hs_equal(hs_string_bytes(store, type->type), hs_text(name)) &&
            hs_equal(hs_string_bytes(store, type->unit), hs_text(unit)))
            return row - search->types.begin;
    }
    return HS_NONE;
}

/* Bytes belong to one heap only. */
static struct hs_amount_places find_amount(const struct search *search, struct type_names names)
{
    uint32_t bytes = find_type(search, names.bytes, "bytes");
    for (uint32_t i = 0; i < search->found->count; i++)
        if (search->found->at[i].live.bytes == bytes || search->found->at[i].allocated.bytes == bytes)
            bytes = HS_NONE;
    return (struct hs_amount_places){bytes == HS_NONE ? HS_NONE : find_type(search, names.count, "count"),
                                     bytes};
}

static bool lacks_count(struct hs_amount_places places)
{
    return places.bytes != HS_NONE && places.count == HS_NONE;
}

static bool has_name(const hs_measured_heap_array *heaps, const char *name)
{
    for (uint32_t i = 0; i < heaps->count; i++)
        if (strcmp(heaps->at[i].name, name) == 0)
            return true;
    return false;
}

hs_status hs_find_measured_heaps(const struct hs_store *store, struct hs_pool *pool, struct hs_range types,
                                 struct hs_bytes default_type, hs_measured_heap_array *heaps)
{
    struct search search = {store, types, heaps};
    heaps->count = 0;
    for (const struct kind *kind = kinds; kind < kinds + HS_COUNT(kinds); kind++) {
        const char *bytes = kind->live.bytes ? kind->live.bytes : kind->allocated.bytes;
        struct hs_measured_heap heap = {kind->name ? kind->name : bytes,
                                        find_amount(&search, kind->allocated),
                                        find_amount(&search, kind->live)};
        if ((kind->live.bytes ? heap.live : heap.allocated).bytes == HS_NONE || has_name(heaps, heap.name) ||
            (kind->default_type && !hs_equal(default_type, hs_text(kind->default_type))))
            continue;
        heap.lacks_counts = lacks_count(heap.live) || lacks_count(heap.allocated);
        if (heap.lacks_counts)
            heap.live.count = heap.allocated.count = HS_NONE;
        HS_TRY(HS_PUSH(pool, heaps, heap));
    }
    return HS_OK;
}
