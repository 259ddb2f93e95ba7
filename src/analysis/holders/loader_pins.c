/* heap_graph_loader_pins: what keeps class loaders alive from outside. A loader, its classes and their
 * instances all hold each other, so one reference to any of that family pins the whole of it.
 *
 * A first search goes from the roots and stops at every family. A second goes on from there, and labels what
 * it finds with the loader, or as shared. */
#include "analysis/analysis_tables.h"
#include "analysis/graph/origins.h"
#include "analysis/graph/softness.h"
#include "analysis/holders/dump_argument.h"
#include "base/lines.h"

/* A label is one of these, or one more than a place in `loaders`. */
#define UNREACHED 0
#define SHARED HS_NONE

struct pin {
    uint32_t loader, object, holder, root;
    hs_string field_name;
    bool is_static, is_program_field, is_direct;
    int64_t count, held_count, held_size;
};

typedef HS_ARRAY(struct pin) pin_array;

/* What a path goes by: its last field that says who meant to keep the rest. */
struct origin {
    uint32_t root;
    hs_string field_name;
    bool is_static;
};

struct loader {
    uint32_t object;
    int64_t held_count, held_size;
};

struct search {
    struct hs_derivation call;
    const struct hs_graph *graph;
    const struct hs_softness *softness;
    HS_ARRAY(struct loader) loaders;
    struct hs_map loader_places; /* By object. */
    struct hs_bits is_loader;
    uint32_t *class_labels;

    struct hs_bits outside;
    uint32_t *words; /* By object: outside, the reference that it was found by or HS_NONE; else its label. */
    hs_u32_array queue, inside, climbed;
    HS_ARRAY(struct origin) origins;
    struct hs_map origin_places; /* By object. */
    pin_array *pins;
    struct hs_dict pin_places;
};

static hs_status add_loader(struct search *search, uint32_t object)
{
    struct hs_pool *pool = search->call.scratch;
    if (hs_bits_has(&search->is_loader, object))
        return HS_OK;
    HS_TRY(hs_bits_add(pool, &search->is_loader, object));
    HS_TRY(hs_map_put(pool, &search->loader_places, object, search->loaders.count));
    return HS_PUSH(pool, &search->loaders, (struct loader){object});
}

static hs_status read_loaders(struct search *search, const struct hs_argument *argument)
{
    struct hs_pool *pool = search->call.scratch;
    struct hs_bytes list = argument->text;
    for (bool is_number = argument->type == HS_ARGUMENT_INTEGER; is_number || list.size; is_number = false) {
        int64_t id = argument->integer.value;
        if (!is_number && !hs_take_decimal(&list, &id))
            return hs_fail(pool->env, HS_SQL, "heap_graph_loader_pins() takes ids joined by commas");
        hs_take_literal(&list, ",");
        if (id >= 0 && id < hs_object_count(search->graph))
            HS_TRY(add_loader(search, (uint32_t)id));
    }
    return HS_OK;
}

/* UNREACHED unless it is one of the loaders. */
static uint32_t label_of_loader(const struct search *search, uint32_t object)
{
    return hs_map_get(&search->loader_places, object) + 1;
}

static bool is_class_object(const struct search *search, const struct hs_class *class)
{
    return hs_starts_with(hs_string_bytes(search->call.store, class->name), "java.lang.Class<");
}

/* A class object is the one instance of a class of its own, which has no loader. */
static hs_status label_classes(struct search *search)
{
    const struct hs_graph *graph = search->graph;
    const hs_string link = hs_find_string(search->call.store, hs_text("<classloader>"));
    struct hs_bits of_class_objects = {0};
    HS_ALLOC_OR_RETURN(search->call.scratch, search->class_labels, graph->classes.count);
    for (uint32_t row = 0; row < graph->classes.count; row++) {
        search->class_labels[row] = label_of_loader(search, graph->classes.at[row].loader);
        if (link && is_class_object(search, &graph->classes.at[row]))
            HS_TRY(hs_bits_add(search->call.scratch, &of_class_objects, row));
    }
    for (uint32_t object = 0; object < hs_object_count(graph); object++)
        if (hs_bits_has(&of_class_objects, graph->object_classes.at[object]))
            search->class_labels[graph->object_classes.at[object]] =
                label_of_loader(search, hs_follow(graph, object, link));
    return HS_OK;
}

static uint32_t family_of(const struct search *search, uint32_t object)
{
    const uint32_t class = search->graph->object_classes.at[object];
    return hs_bits_has(&search->is_loader, object) ? label_of_loader(search, object)
           : class == HS_NONE                      ? UNREACHED
                                                   : search->class_labels[class];
}

static struct origin extend_origin(const struct search *search, struct origin origin, uint32_t reference)
{
    const uint32_t owner = hs_owner_of(search->graph, reference);
    const hs_string field = hs_declared_field_name(search->graph, owner, reference);
    const struct hs_bytes name = hs_string_bytes(search->call.store, field);
    if (!field || hs_ends_with(name, ">"))
        return origin;
    const bool is_static = is_class_object(search, hs_class_of(search->graph, owner));
    const bool is_telling =
        is_static || !hs_is_plumbing_name(name) || hs_starts_with(name, "java.lang.Thread.");
    return is_telling ? (struct origin){origin.root, field, is_static} : origin;
}

/* Of an object outside. Each on the way is remembered, since a long list may have a pin at every node. */
static hs_status find_origin(struct search *search, uint32_t object, struct origin *origin)
{
    struct hs_pool *pool = search->call.scratch;
    for (; hs_map_get(&search->origin_places, object) == HS_NONE && search->words[object] != HS_NONE;
         object = hs_owner_of(search->graph, search->words[object]))
        HS_TRY(HS_PUSH(pool, &search->climbed, object));
    const uint32_t known = hs_map_get(&search->origin_places, object);
    *origin = known == HS_NONE ? (struct origin){object} : search->origins.at[known];
    while (search->climbed.count) {
        object = search->climbed.at[--search->climbed.count];
        *origin = extend_origin(search, *origin, search->words[object]);
        HS_TRY(hs_map_put(pool, &search->origin_places, object, search->origins.count));
        HS_TRY(HS_PUSH(pool, &search->origins, *origin));
    }
    return HS_OK;
}

/* `reference` is HS_NONE if the object is a root. */
static hs_status add_pin(struct search *search, uint32_t object, uint32_t reference)
{
    const struct hs_graph *graph = search->graph;
    const uint32_t label = family_of(search, object);
    const uint32_t holder = reference == HS_NONE ? HS_NONE : hs_owner_of(graph, reference);
    struct origin origin = {holder == HS_NONE ? object : HS_NONE};
    if (holder != HS_NONE && hs_bits_has(&search->outside, holder))
        HS_TRY(find_origin(search, holder, &origin));
    if (holder != HS_NONE)
        origin = extend_origin(search, origin, reference);
    struct pin pin = {search->loaders.at[label - 1].object,
                      object,
                      holder,
                      origin.root,
                      origin.field_name,
                      origin.is_static};
    pin.is_program_field =
        pin.field_name && !hs_is_plumbing_name(hs_string_bytes(search->call.store, pin.field_name));
    uint32_t *place;
    HS_TRY(hs_dict_slot(search->call.scratch, &search->pin_places,
                        HS_KEY(label, pin.field_name, pin.field_name ? pin.root == HS_NONE : pin.root),
                        &place));
    if (*place == HS_NONE) {
        *place = search->pins->count;
        HS_TRY(HS_PUSH(search->call.kept, search->pins, pin));
    }
    search->pins->at[*place].count++;
    search->pins->at[*place].is_direct |= object == pin.loader && pin.field_name &&
                                          hs_declared_field_name(graph, holder, reference) == pin.field_name;
    if (search->words[object] == label)
        return HS_OK;
    search->words[object] = label;
    return HS_PUSH(search->call.scratch, &search->inside, object);
}

/* HS_NONE unless the reference is strong. */
static uint32_t target_of(const struct search *search, uint32_t reference)
{
    const uint32_t target = search->graph->targets.at[reference];
    return hs_bits_has(&search->softness->ignored, reference) ||
                   hs_bits_has(&search->softness->objects, target)
               ? HS_NONE
               : target;
}

static hs_status reach(struct search *search, uint32_t object, uint32_t reference)
{
    if (object == HS_NONE || hs_bits_has(&search->outside, object))
        return HS_OK;
    if (family_of(search, object))
        return add_pin(search, object, reference);
    hs_bits_set(&search->outside, object);
    search->words[object] = reference;
    return HS_PUSH(search->call.scratch, &search->queue, object);
}

/* Breadth first, so that a loader's first pin is on its shortest path. */
static hs_status search_outside(struct search *search)
{
    const struct hs_graph *graph = search->graph;
    for (uint32_t object = 0; object < hs_object_count(graph); object++)
        if (graph->object_labels.at[object].root_type)
            HS_TRY(reach(search, object, HS_NONE));
    for (uint32_t head = 0; head < search->queue.count; head++) {
        HS_TRY(hs_check_cancelled_at(search->call.scratch->env, head));
        for (struct hs_range set = hs_references_of(graph, search->queue.at[head]); set.begin < set.end;
             set.begin++)
            HS_TRY(reach(search, target_of(search, set.begin), set.begin));
    }
    return HS_OK;
}

static hs_status follow_inside(struct search *search, uint32_t reference, uint32_t label)
{
    const uint32_t target = target_of(search, reference);
    if (target == HS_NONE || hs_bits_has(&search->outside, target))
        return HS_OK;
    uint32_t *known = &search->words[target];
    const uint32_t family = family_of(search, target);
    if (family && family != label)
        return add_pin(search, target, reference);
    if (*known == label || *known == SHARED)
        return HS_OK;
    *known = *known == UNREACHED ? label : SHARED;
    return HS_PUSH(search->call.scratch, &search->inside, target);
}

static hs_status search_inside(struct search *search)
{
    const struct hs_graph *graph = search->graph;
    for (uint64_t visits = 1; search->inside.count; visits++) {
        HS_TRY(hs_check_cancelled_at(search->call.scratch->env, visits));
        const uint32_t object = search->inside.at[--search->inside.count];
        for (struct hs_range set = hs_references_of(graph, object); set.begin < set.end; set.begin++)
            HS_TRY(follow_inside(search, set.begin, search->words[object]));
    }
    for (uint32_t object = 0; object < hs_object_count(graph); object++) {
        const uint32_t label = search->words[object];
        if (hs_bits_has(&search->outside, object) || label == UNREACHED || label == SHARED)
            continue;
        search->loaders.at[label - 1].held_count++;
        hs_accumulate(&search->loaders.at[label - 1].held_size, hs_ints_get(&graph->self_sizes, object));
        hs_accumulate(&search->loaders.at[label - 1].held_size, hs_sparse_get(&graph->native_sizes, object));
    }
    return HS_OK;
}

static hs_status search_heap(struct search *search)
{
    struct hs_pool *pool = search->call.scratch;
    if (!search->loaders.count)
        return HS_OK;
    HS_TRY(hs_derive(search->call.store, &hs_softness_kind, &search->softness));
    HS_TRY(label_classes(search));
    HS_ALLOC_OR_RETURN(pool, search->words, hs_object_count(search->graph));
    HS_TRY(hs_bits_cover(pool, &search->outside, hs_object_count(search->graph)));
    HS_TRY(search_outside(search));
    HS_TRY(search_inside(search));
    for (uint32_t i = 0; i < search->pins->count; i++) {
        struct pin *pin = &search->pins->at[i];
        const struct loader *loader = &search->loaders.at[label_of_loader(search, pin->loader) - 1];
        pin->held_count = loader->held_count;
        pin->held_size = loader->held_size;
    }
    return HS_OK;
}

static hs_status find_pins(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    struct search search = {call, &call.store->graph, .pins = rows};
    HS_TRY(read_loaders(&search, &arguments[0]));
    return search_heap(&search);
}

static hs_status pin_all_loaders(struct hs_derivation derivation, void *pins)
{
    const struct hs_graph *graph = &derivation.store->graph;
    struct search search = {derivation, graph, .pins = pins};
    for (uint32_t class = 0; class < graph->classes.count; class ++) {
        const uint32_t loader = graph->classes.at[class].loader;
        if (loader != HS_NONE && hs_is_in_dump(graph, loader, &graph->dumps.at[derivation.dump]))
            HS_TRY(add_loader(&search, loader));
    }
    return search_heap(&search);
}

static void list_pins(struct hs_image *image, void *pins)
{
    HS_IMAGE_ARRAY(image, *(pin_array *)pins);
}

static hs_status find_all_pins(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    static const struct hs_derived_kind kind = {sizeof(pin_array), pin_all_loaders, "loader_pins", HS_SHARED,
                                                list_pins};
    const uint32_t dump = hs_find_graph_dump(&call.store->graph, arguments[0].integer, arguments[1].integer);
    const pin_array *pins;
    if (dump == HS_NONE)
        return HS_OK;
    HS_TRY(hs_derive_for_dump(call.store, &kind, dump, &pins));
    return HS_APPEND(call.kept, (pin_array *)rows, pins->at, pins->count);
}

static const struct hs_column columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Numbers the rows of this result, from the nearest to a root on."},
    {"loader_id", HS_INTEGER(struct pin, loader), .doc = "The class loader, in heap_graph_object."},
    {"object_id", HS_INTEGER(struct pin, object),
     .doc = "The first object that is held: the loader, one of its classes, or an instance of one."},
    {"holder_id", HS_ROW_OR_NULL(struct pin, holder),
     .doc = "The object that refers to it. NULL if it is a root."},
    {"root_id", HS_ROW_OR_NULL(struct pin, root),
     .doc = "The root of that path. NULL if the path passes another of the loaders."},
    {"field_name", HS_TEXT(struct pin, field_name),
     .doc =
         "The last field on the path that is static, a thread's, or not the runtime's or a collection's. If "
         "there is none, the row stands for its root."},
    {"is_static", HS_INTEGER(struct pin, is_static), .doc = "That field is static."},
    {"is_program_field", HS_INTEGER(struct pin, is_program_field),
     .doc = "It is not the runtime's or a collection's."},
    {"is_direct", HS_INTEGER(struct pin, is_direct), .doc = "Its value is the loader itself."},
    {"reference_count", HS_INTEGER(struct pin, count), .doc = "The references that the row stands for."},
    {"held_count", HS_INTEGER(struct pin, held_count),
     .doc = "The objects that would be freed without all of the loader's rows."},
    {"held_size", HS_INTEGER(struct pin, held_size), .doc = "Their bytes, native ones included."},
    {"in_loader_ids", HS_ALWAYS_NULL(HS_TYPE_TEXT),
     .doc = "Ids of heap_graph_object, as group_concat joins them."},
};

const struct hs_table_function hs_loader_pins_function = {
    {"heap_graph_loader_pins",
     "The strong references from outside that keep class loaders alive, with a row for each loader and "
     "field. "
     "It searches the whole heap.",
     HS_RESULT_ROWS(struct pin), HS_COLUMNS(columns)},
    .argument_count = 1,
    .run = find_pins,
};

static const struct hs_column all_columns[] = {
    {"loader_id", HS_INTEGER(struct pin, loader)},
    {"held_size", HS_INTEGER(struct pin, held_size)},
    HS_DUMP_ARGUMENTS,
};

/* The same for all loaders of a dump, which is searched only once. */
const struct hs_table_function hs_all_loader_pins_function = {
    {"__heapsql_all_loader_pins", NULL, HS_RESULT_ROWS(struct pin), HS_COLUMNS(all_columns)},
    .argument_count = 2,
    .run = find_all_pins,
};
