#include "analysis/objects/waste_candidates.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "analysis/graph/origins.h"
#include "base/parallel.h"

enum { FARTHEST_OWNER = 16, PIECE_BYTES = 8192 };

struct hs_holder_names hs_holders_of(const struct hs_waste_sweep *sweep, uint32_t object)
{
    const struct hs_graph *graph = &sweep->store->graph;
    struct hs_holder_names names = {0};
    for (unsigned step = 0; step < FARTHEST_OWNER && (object = hs_holder_in(sweep->paths, object)) != HS_NONE;
         step++) {
        if (hs_class_of(graph, object)->traits & HS_CLASS_OBJECT_ARRAY)
            continue;
        const hs_string name = hs_stable_class_name(graph, sweep->names, object);
        names.holder = names.holder ? names.holder : name;
        if (!sweep->is_library[graph->object_classes.at[object]])
            return (struct hs_holder_names){names.holder, name};
    }
    return names;
}

uint32_t hs_filled_slots(const struct hs_graph *graph, uint32_t array)
{
    struct hs_range set = hs_references_of(graph, array);
    uint32_t count = set.end - set.begin;
    return count && !hs_is_element_name(hs_field_of(graph, array, set.begin).name) ? count - 1 : count;
}

/* A worker reads the files through a cache of its own. */
struct reader {
    const struct hs_waste_sweep *sweep;
    struct hs_graph graph;
    struct hs_dump_files files;
    uint64_t seed; /* It differs from dump to dump, which keeps their objects apart. */
};

static bool hash_contents(struct reader *reader, struct hs_java_text contents,
                          struct hs_waste_candidate *candidate)
{
    const struct hs_elements elements = contents.elements;
    const uint64_t size = hs_elements_size(elements);
    XXH128_hash_t hash = {reader->seed, elements.type * HS_CHARSET_COUNT + contents.charset};
    uint64_t done = 0;
    do {
        uint8_t piece[sizeof hash + PIECE_BYTES];
        const size_t part = (size_t)HS_MIN(size - done, PIECE_BYTES);
        memcpy(piece, &hash, sizeof hash);
        hs_read_dump(&reader->files, hs_place_after(elements.place, done), piece + sizeof hash, part);
        hash = XXH3_128bits_withSeed(piece, sizeof hash + part, reader->seed);
        done += part;
    } while (done < size && reader->files.failure == HS_OK);
    candidate->key = hash.low64;
    candidate->check = (uint32_t)hash.high64;
    return elements.type;
}

/* A string's array counts with the string. Android makes up an array for the bytes that each class takes. */
static bool is_part_of_holder(const struct hs_waste_sweep *sweep, uint32_t array)
{
    const struct hs_graph *graph = &sweep->store->graph;
    const uint32_t holder = hs_holder_in(sweep->paths, array);
    if (holder == HS_NONE || hs_class_of(graph, holder)->traits & HS_CLASS_STRING)
        return holder != HS_NONE;
    struct hs_bytes field = hs_string_bytes(
        sweep->store, hs_declared_field_name(graph, holder, hs_last_reference(sweep->paths, array)));
    return hs_ends_with(field, ".$staticOverhead") || hs_ends_with(field, ".$classOverhead");
}

static bool is_sparse(struct reader *reader, struct hs_waste_candidate *array)
{
    const uint64_t filled = hs_filled_slots(&reader->graph, array->object);
    array->length = hs_read_object(&reader->graph.values, array->object).header.length;
    if (filled && filled * 2 >= array->length)
        return false;
    const struct hs_holder_names names = hs_holders_of(reader->sweep, array->object);
    const uint32_t likeness[] = {reader->graph.object_classes.at[array->object], names.holder, names.owner};
    array->key = XXH3_64bits_withSeed(likeness, sizeof likeness, reader->seed);
    return true;
}

/* HS_WASTE_KIND_COUNT if it is no candidate. */
static enum hs_waste_kind examine(struct reader *reader, uint32_t traits,
                                  struct hs_waste_candidate *candidate)
{
    const uint32_t object = candidate->object;
    if (traits & HS_CLASS_OBJECT_ARRAY)
        return is_sparse(reader, candidate) ? HS_SPARSE_ARRAYS : HS_WASTE_KIND_COUNT;
    if (!reader->sweep->has_contents)
        return HS_WASTE_KIND_COUNT;
    if (traits & HS_CLASS_STRING)
        return hash_contents(reader, hs_string_text(&reader->graph, object), candidate) ? HS_DUPLICATE_STRINGS
                                                                                        : HS_WASTE_KIND_COUNT;
    return !is_part_of_holder(reader->sweep, object) &&
                   hash_contents(reader,
                                 (struct hs_java_text){hs_array_elements(&reader->graph.values, object)},
                                 candidate)
               ? HS_DUPLICATE_ARRAYS
               : HS_WASTE_KIND_COUNT;
}

static hs_status open_reader(const struct hs_waste_sweep *sweep, struct hs_worker *worker)
{
    struct reader *reader;
    HS_ALLOC_OR_RETURN(&worker->pool, reader, 1);
    *reader = (struct reader){sweep, sweep->store->graph,
                              hs_dump_files_again(sweep->store->graph.values.files, &worker->pool)};
    reader->graph.values.files = &reader->files;
    worker->state = reader;
    return HS_OK;
}

static hs_status sweep_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    const struct hs_waste_sweep *sweep = context;
    const struct hs_graph *graph = &sweep->store->graph;
    const struct hs_range objects = hs_chunk_rows(chunk, hs_object_count(graph));
    HS_TRY(hs_progress(&worker->env, HS_STAGE_VALUES, chunk, sweep->chunk_count));
    if (!worker->state)
        HS_TRY(open_reader(sweep, worker));
    struct reader *reader = worker->state;
    hs_waste_candidates found[HS_WASTE_KIND_COUNT] = {0};
    for (uint32_t object = objects.begin; object < objects.end; object++) {
        const struct hs_class *class = hs_class_of(graph, object);
        if (!class ||
            !(class->traits & (HS_CLASS_STRING | HS_CLASS_OBJECT_ARRAY | HS_CLASS_PRIMITIVE_ARRAY)) ||
            !hs_has_path(sweep->paths, object))
            continue;
        struct hs_waste_candidate candidate = {.object = object};
        reader->seed = worker->env.hash_seed + HS_RUN_OF(&graph->runs, object)->first_object;
        const enum hs_waste_kind kind = examine(reader, class->traits, &candidate);
        if (kind != HS_WASTE_KIND_COUNT)
            HS_TRY(HS_PUSH(&worker->pool, &found[kind], candidate));
    }
    for (size_t kind = 0; kind < HS_WASTE_KIND_COUNT; kind++)
        sweep->chunks[kind][chunk] = found[kind];
    return hs_take_read_failure(&reader->files);
}

hs_status hs_sweep_for_waste(struct hs_derivation derivation, struct hs_waste_sweep *sweep)
{
    const struct hs_graph *graph = &derivation.store->graph;
    /* Arrays that a tool has overwritten are all alike, whatever they held. */
    *sweep = (struct hs_waste_sweep){
        derivation.store, .has_contents = !*hs_stat(derivation.store, HS_STAT_HPROF_BLANKED_ARRAYS),
        .chunk_count = hs_chunk_count(hs_object_count(graph))};
    HS_TRY(hs_derive(derivation.store, &hs_stable_names_kind, &sweep->names));
    HS_TRY(hs_derive(derivation.store, &hs_strong_paths_kind, &sweep->paths));
    HS_ALLOC_OR_RETURN(derivation.scratch, sweep->is_library, graph->classes.count);
    for (uint32_t row = 0; row < graph->classes.count; row++)
        sweep->is_library[row] = hs_is_plumbing_name(
            hs_string_bytes(sweep->store, hs_class_display_name(&graph->classes.at[row])));
    for (size_t kind = 0; kind < HS_WASTE_KIND_COUNT; kind++)
        HS_ALLOC_OR_RETURN(derivation.scratch, sweep->chunks[kind], sweep->chunk_count);
    return hs_parallel_for(derivation.scratch, sweep->chunk_count, sweep_chunk, sweep);
}
