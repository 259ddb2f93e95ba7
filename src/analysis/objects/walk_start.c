/* Reads a collection's own fields, and holds them to its layout. */
#include "analysis/objects/sweeps.h"
#include "analysis/objects/walk_state.h"

enum { MOST_WRAPPERS = 32 };

const char *hs_explain_flaw(enum hs_flaw flaw)
{
    static const char *const texts[HS_FLAW_COUNT] = {
        [HS_FLAW_UNKNOWN_CLASS] = "it is no array, and no collection that heapsql knows",
        [HS_FLAW_UNKNOWN_INSIDE] = "it is a view or a wrapper of a kind that heapsql does not know",
        [HS_FLAW_LAYOUT] = "its fields are not laid out as heapsql expects",
        [HS_FLAW_NO_VALUES] = "that takes primitive values, which this dump leaves out",
        [HS_FLAW_SIZE] = "its size does not match its contents, so it is damaged or was being changed",
        [HS_FLAW_CIRCLE] = "its links run in a circle, so it is damaged",
        [HS_FLAW_STALE] = "it is a view of a list that has changed since, so Java would refuse it too",
    };
    return texts[flaw];
}

hs_status hs_explain_walk(const struct hs_collection_reader *reader, uint32_t object, hs_status status)
{
    HS_TRY(hs_take_read_failure(reader->store->graph.values.files));
    if (status == HS_OK || !reader->flaw)
        return status;
    return hs_fail(reader->pool->env, HS_SQL, "cannot list object %u (%.100s): %s", object,
                   hs_class_name_of(reader->store, object).data, hs_explain_flaw(reader->flaw));
}

static hs_status find_markers(struct hs_derivation derivation, void *markers)
{
    const struct hs_store *store = derivation.store;
    const hs_u32_array *class_objects;
    HS_TRY(hs_derive(derivation.store, &hs_class_objects_kind, &class_objects));
    for (uint32_t i = 0; i < class_objects->count; i++) {
        struct hs_bytes name = hs_class_stood_for(hs_class_name_of(store, class_objects->at[i]));
        for (size_t row = 0; row < hs_collection_marker_count; row++) {
            const struct hs_collection_marker *marker = &hs_collection_markers[row];
            struct hs_java_value value;
            if (hs_equal(name, hs_text(marker->class_name)) &&
                hs_read_members(store, class_objects->at[i], HS_NONE, marker->field, &value) &&
                hs_object_in(value) != HS_NONE)
                HS_TRY(hs_map_put(derivation.kept, markers, hs_object_in(value), marker->meaning));
        }
    }
    return hs_take_read_failure(store->graph.values.files);
}

static const struct hs_derived_kind markers_kind = {sizeof(struct hs_map), find_markers, "collection_markers",
                                                    HS_SHARED};

hs_status hs_open_collection_reader(struct hs_store *store, struct hs_pool *pool,
                                    struct hs_collection_reader *reader)
{
    *reader = (struct hs_collection_reader){store, pool};
    HS_TRY(hs_derive(store, &hs_collection_classes_kind, &reader->classes));
    return hs_derive(store, &markers_kind, &reader->markers);
}

/* The fields that only the start needs. */
struct header {
    struct hs_java_value size, first, end, cells, buckets;
};

static bool read_field(const struct hs_walk *walk, const char *paths, struct hs_java_value *value)
{
    const struct hs_store *store = walk->reader->store;
    uint32_t base = walk->reader->classes->layouts[store->graph.object_classes.at[walk->object]].base;
    *value = (struct hs_java_value){0};
    return !paths || hs_read_members(store, walk->object, base, paths, value);
}

static bool read_reference(const struct hs_walk *walk, const char *paths, struct hs_java_value *value)
{
    return !paths || (read_field(walk, paths, value) && value->type == HS_JAVA_OBJECT);
}

/* It stays unknown in a dump that has none. A counter that has not been made yet is 0. */
static bool read_number(const struct hs_walk *walk, const char *paths, struct hs_java_value *value)
{
    const struct hs_graph *graph = &walk->reader->store->graph;
    if (!paths || !hs_record_run_of(&graph->values, walk->object))
        return true;
    if (!read_field(walk, paths, value))
        return false;
    if (value->type == HS_JAVA_OBJECT && value->bits == HS_NONE)
        *value = (struct hs_java_value){HS_JAVA_INT, 0};
    return hs_is_whole_number(*value) || (!value->type && !hs_has_primitives(graph, walk->object));
}

static bool read_header(struct hs_walk *walk, struct header *header)
{
    const struct hs_collection_layout *layout = walk->layout;
    *header = (struct header){0};
    walk->keys = walk->second = (struct hs_java_value){0};
    return read_reference(walk, layout->source, &walk->source) &&
           read_reference(walk, layout->keys, &walk->keys) &&
           read_reference(walk, layout->second, &walk->second) &&
           read_reference(walk, layout->cells, &header->cells) &&
           read_reference(walk, layout->buckets, &header->buckets) &&
           read_number(walk, layout->size, &header->size) &&
           read_number(walk, layout->first, &header->first) && read_number(walk, layout->end, &header->end);
}

/* Null gives an empty array. */
static hs_status open_array(struct hs_walk *walk, struct hs_java_value value, struct hs_java_array *array)
{
    uint32_t object = hs_object_in(value);
    return object == HS_NONE || hs_open_array(walk->reader->store, object, array)
               ? HS_OK
               : hs_note_flaw(walk->reader, HS_FLAW_LAYOUT);
}

static hs_status open_references(struct hs_walk *walk, struct hs_java_value value,
                                 struct hs_java_array *array)
{
    HS_TRY(open_array(walk, value, array));
    return array->type > HS_JAVA_OBJECT ? hs_note_flaw(walk->reader, HS_FLAW_LAYOUT) : HS_OK;
}

static hs_status add_cells(struct hs_walk *walk, struct header *header)
{
    const struct hs_store *store = walk->reader->store;
    struct hs_java_array cells = {0};
    HS_TRY(open_references(walk, header->cells, &cells));
    for (uint32_t i = 0; (i = hs_next_filled(&store->graph, &cells, i)) < cells.length; i++) {
        struct hs_java_value count;
        uint32_t cell = hs_object_in(hs_read_element(&store->graph, &cells, i));
        if (!hs_read_members(store, cell, HS_NONE, "value", &count) || count.type == HS_JAVA_OBJECT)
            return hs_note_flaw(walk->reader, HS_FLAW_LAYOUT);
        hs_accumulate(&header->size.bits, count.bits);
    }
    return HS_OK;
}

/* A size of 0 is not relied on, as a tool may have blanked it. An empty collection is quick to count. */
static hs_status settle_size(struct hs_walk *walk, struct header *header)
{
    if (header->size.type)
        HS_TRY(add_cells(walk, header));
    int64_t size = header->size.bits;
    bool is_possible = size >= 0 && size <= INT32_MAX;
    if (!is_possible && !(walk->layout->traits & HS_ROUGH_SIZE))
        return hs_note_flaw(walk->reader, HS_FLAW_SIZE);
    walk->size = hs_integer_if(is_possible && size, size);
    return HS_OK;
}

/* A ring has no nulls among its entries, so they tell where it starts and ends unless it is full. */
static hs_status bound_ring(struct hs_walk *walk, const struct header *header)
{
    const struct hs_graph *graph = &walk->reader->store->graph;
    const int64_t length = walk->array.length;
    const struct hs_filling filling = hs_filling_of(graph, &walk->array);
    int64_t first = header->first.bits;
    int64_t count = walk->size.value;
    if (first < 0 || first > length || header->end.bits < 0 || header->end.bits > length)
        return hs_note_flaw(walk->reader, HS_FLAW_SIZE);
    if (header->end.type && length)
        count = (header->end.bits - first + length) % length;
    if (!count && filling.count == length && length > 1 && !header->first.type)
        return hs_note_flaw(walk->reader, HS_FLAW_NO_VALUES);
    if (!count && filling.count < length) {
        uint32_t gap = 0;
        while (gap < filling.end && hs_next_filled(graph, &walk->array, gap) == gap)
            gap++;
        first = hs_next_filled(graph, &walk->array, gap);
    }
    count = count ? count : filling.count;
    if (count > length || count < filling.count)
        return hs_note_flaw(walk->reader, HS_FLAW_SIZE);
    walk->first = (uint32_t)first;
    walk->places = (uint32_t)count;
    return HS_OK;
}

static hs_status bound_array(struct hs_walk *walk, const struct header *header)
{
    const struct hs_collection_layout *layout = walk->layout;
    const unsigned stride = hs_slots_per_entry(walk);
    const int64_t room = walk->array.type ? walk->array.length / stride : walk->key_array.length;
    int64_t count = room;
    if (header->end.bits)
        count = header->end.bits;
    else if (hs_is_dense(layout) && (walk->size.present || layout->first))
        count = walk->size.value;
    else if (layout->end || (hs_is_dense(layout) && layout->size))
        count = (hs_filling_of(&walk->reader->store->graph, &walk->array).end + stride - 1) / stride;
    bool lacks_keys = layout->keys && !walk->key_array.lacks_length && count > walk->key_array.length;
    if (count < 0 || header->first.bits < 0 || count > room || header->first.bits > room - count ||
        lacks_keys)
        return hs_note_flaw(walk->reader, HS_FLAW_SIZE);
    walk->first = (uint32_t)header->first.bits;
    walk->places = (uint32_t)count;
    return HS_OK;
}

static hs_status start_array(struct hs_walk *walk, const struct header *header)
{
    const struct hs_collection_layout *layout = walk->layout;
    HS_TRY(open_array(walk, walk->source, &walk->array));
    HS_TRY(open_array(walk, walk->keys, &walk->key_array));
    if (layout->presence && !(read_field(walk, layout->presence, &walk->presence) && walk->presence.type))
        return hs_note_flaw(walk->reader, hs_has_primitives(&walk->reader->store->graph, walk->object)
                                              ? HS_FLAW_LAYOUT
                                              : HS_FLAW_NO_VALUES);
    HS_TRY(open_array(walk, walk->presence, &walk->presence_array));
    if (walk->array.lacks_length || walk->presence_array.lacks_data ||
        (layout->first && !header->first.type && !(layout->traits & HS_RING)))
        return hs_note_flaw(walk->reader, HS_FLAW_NO_VALUES);
    HS_TRY(layout->traits & HS_RING ? bound_ring(walk, header) : bound_array(walk, header));
    if (hs_is_dense(layout))
        walk->size = hs_integer(walk->places);
    return HS_OK;
}

static hs_status start_fields(struct hs_walk *walk, const struct header *header)
{
    if (walk->layout->size && !header->size.type)
        return hs_note_flaw(walk->reader, HS_FLAW_NO_VALUES);
    bool has_second =
        hs_object_in(walk->second) != HS_NONE && !hs_is_marker(walk, walk->second, HS_MEANS_NO_ENTRY);
    walk->size = hs_integer(walk->layout->size ? walk->size.value : 1 + has_second);
    walk->places = (uint32_t)walk->size.value;
    return HS_OK;
}

static bool is_stale(const struct hs_walk *view)
{
    struct hs_java_value own;
    struct hs_java_value inner;
    return read_field(view, view->layout->version, &own) && hs_is_whole_number(own) &&
           read_field(view->inner, view->layout->version, &inner) && hs_is_whole_number(inner) &&
           own.bits != inner.bits;
}

/* NOLINTBEGIN(misc-no-recursion): it goes no deeper than MOST_WRAPPERS. */
static hs_status start_wrapper(struct hs_walk *walk, const struct header *header)
{
    const struct hs_collection_layout *layout = walk->layout;
    struct hs_java_value reversed;
    if (read_field(walk, layout->reversed, &reversed) && reversed.type == HS_JAVA_BOOLEAN && reversed.bits)
        return hs_note_flaw(walk->reader, HS_FLAW_UNKNOWN_INSIDE);
    struct hs_walk *inner;
    HS_TRY(hs_start_inner_walk(walk, hs_object_in(walk->source), &inner));
    walk->inner = inner;
    if (is_stale(walk))
        return hs_note_flaw(walk->reader, HS_FLAW_STALE);
    if (layout->keys)
        HS_TRY(hs_start_inner_walk(walk, hs_object_in(walk->keys), &walk->inner_keys));
    if (!layout->first) {
        walk->size = inner->size;
        return HS_OK;
    }
    if (!header->first.type)
        return hs_note_flaw(walk->reader, HS_FLAW_NO_VALUES);
    if (header->first.bits < 0 || header->first.bits > INT32_MAX)
        return hs_note_flaw(walk->reader, HS_FLAW_SIZE);
    walk->size.present = true;
    walk->first = (uint32_t)header->first.bits;
    return HS_OK;
}

static hs_status start_storage(struct hs_walk *walk, const struct header *header)
{
    switch (walk->layout->storage) {
    case HS_IN_NOTHING:
        walk->size = hs_integer(0);
        return HS_OK;
    case HS_IN_FIELDS:
        return start_fields(walk, header);
    case HS_IN_ARRAY:
        return start_array(walk, header);
    case HS_IN_BUCKETS:
    case HS_IN_SEGMENTS:
        walk->node = hs_object_in(walk->second);
        return open_references(walk, walk->source, &walk->array);
    case HS_IN_CHAIN:
    case HS_IN_TREE:
        walk->node = hs_object_in(walk->source);
        HS_TRY(open_references(walk, header->buckets, &walk->array));
        return walk->layout->previous ? hs_rewind_chain(walk) : HS_OK;
    default:
        return start_wrapper(walk, header);
    }
}

static hs_status start(struct hs_collection_reader *reader, uint32_t object, uint32_t depth,
                       struct hs_walk **out)
{
    static const struct hs_collection_layout bare_array = {"", HS_LIST, HS_IN_ARRAY, .traits = HS_FIXED};
    const struct hs_collection_layout *layout =
        hs_layout_of(reader->classes, reader->store->graph.object_classes.at[object]);
    struct hs_walk *walk = *out = hs_alloc(reader->pool, 1, sizeof *walk);
    if (!walk)
        return HS_NOMEM;
    *walk = (struct hs_walk){reader, layout ? layout : &bare_array, object, depth, .node = HS_NONE};
    if (hs_has_trait(&reader->store->graph, object, HS_CLASS_JAVASCRIPT)) {
        walk->layout = &bare_array;
        if (!hs_start_javascript_walk(reader->store, object, &walk->javascript))
            return hs_note_flaw(reader, HS_FLAW_UNKNOWN_CLASS);
        walk->size = hs_integer(walk->javascript.count);
        return HS_OK;
    }
    if (!layout) {
        if (depth || !hs_open_array(reader->store, object, &walk->array))
            return hs_note_flaw(reader, depth ? HS_FLAW_UNKNOWN_INSIDE : HS_FLAW_UNKNOWN_CLASS);
        walk->places = walk->array.length;
        walk->size = hs_integer(walk->places);
        return walk->array.lacks_length ? hs_note_flaw(reader, HS_FLAW_NO_VALUES) : HS_OK;
    }
    struct header header;
    while (!read_header(walk, &header))
        if (!(walk->layout = hs_other_layout(walk->layout)))
            return hs_note_flaw(reader, HS_FLAW_LAYOUT);
    HS_TRY(settle_size(walk, &header));
    return start_storage(walk, &header);
}

hs_status hs_start_inner_walk(const struct hs_walk *outer, uint32_t object, struct hs_walk **walk)
{
    if (object == HS_NONE)
        return hs_note_flaw(outer->reader, HS_FLAW_LAYOUT);
    /* A wrapper of two walks takes a larger share, or their number could double at each level. */
    uint32_t depth = outer->depth + (outer->layout->keys ? MOST_WRAPPERS / 4 : 1);
    return depth > MOST_WRAPPERS ? hs_note_flaw(outer->reader, HS_FLAW_CIRCLE)
                                 : start(outer->reader, object, depth, walk);
}
/* NOLINTEND(misc-no-recursion) */

hs_status hs_start_walk(struct hs_collection_reader *reader, uint32_t object, struct hs_walk **walk)
{
    reader->flaw = HS_NO_FLAW;
    return start(reader, object, 0, walk);
}

static bool has_capacity(const struct hs_collection_layout *layout)
{
    return layout->storage == HS_IN_BUCKETS || layout->buckets ||
           (layout->storage == HS_IN_ARRAY && !(layout->traits & HS_FIXED));
}

struct hs_collection_facts hs_facts_of(const struct hs_walk *walk)
{
    const struct hs_javascript_walk *javascript = &walk->javascript;
    if (javascript->capacity)
        return (struct hs_collection_facts){walk->size, hs_integer(javascript->capacity), HS_NONE,
                                            hs_fewest_entries(javascript) > javascript->count};
    const struct hs_walk *keeper = walk;
    while (keeper->layout->storage == HS_IN_ANOTHER && !keeper->layout->first)
        keeper = keeper->inner;
    return (struct hs_collection_facts){
        walk->size,
        hs_integer_if(has_capacity(keeper->layout), keeper->array.length / hs_slots_per_entry(keeper)),
        walk->layout->storage == HS_IN_ANOTHER ? walk->inner->object : HS_NONE};
}

int64_t hs_unused_bytes(const struct hs_walk *walk, uint32_t size)
{
    if (!has_capacity(walk->layout))
        return 0;
    int64_t used = walk->layout->storage == HS_IN_ARRAY
                       ? (int64_t)size * hs_slots_per_entry(walk)
                       : hs_filling_of(&walk->reader->store->graph, &walk->array).count;
    return HS_MAX(walk->array.length - used, 0) * walk->array.width;
}
