/* Turns a complete dump's types into class rows, each with the layout that names its references. */
#include "base/sort.h"
#include "trackers/heap_graphs.h"
#include "trackers/java_names.h"

static bool declares_fields(const struct hs_dump_type *type)
{
    return type->field_ids.begin != type->field_ids.end;
}

/* The first type from `place` upwards that declares fields. HS_NONE if the chain ends or runs in a circle.
 * Types without fields are linked past, so a deep hierarchy is walked only once. */
static uint32_t next_declaring_type(struct hs_dump_type *types, uint32_t place, uint32_t visit)
{
    uint32_t found = place;
    while (found != HS_NONE) {
        if (types[found].visit == visit) {
            found = HS_NONE;
            break;
        }
        types[found].visit = visit;
        if (declares_fields(&types[found]))
            break;
        found = types[found].superclass;
    }
    while (place != HS_NONE && !declares_fields(&types[place])) {
        uint32_t next = types[place].superclass;
        types[place].superclass = found;
        place = next;
    }
    return found;
}

/* The layout stops at the longest instance, which keeps its cost within the size of the input. */
static hs_status lay_out(struct hs_dump *dump, uint32_t place, struct hs_class *class)
{
    struct hs_store *store = dump->tracker->store;
    struct hs_graph *graph = &store->graph;
    struct hs_dump_type *types = dump->types.at;
    uint32_t missing = types[place].longest_set;
    uint32_t visit = place + 1;
    class->layout.begin = graph->layouts.count;
    while (missing && (place = next_declaring_type(types, place, visit)) != HS_NONE) {
        for (uint32_t i = types[place].field_ids.begin; missing && i < types[place].field_ids.end;
             i++, missing--) {
            uint32_t field = hs_id_map_get(&dump->fields, dump->declared_fields.at[i]);
            if (field == HS_NONE || !graph->fields.at[field].name) {
                field = HS_NONE;
                class->traits |= HS_CLASS_SHORT_LAYOUT;
            }
            HS_TRY(HS_PUSH(&store->pool, &graph->layouts, field));
        }
        place = types[place].superclass;
    }
    class->layout.end = graph->layouts.count;
    if (missing)
        class->traits |= HS_CLASS_SHORT_LAYOUT;
    return HS_OK;
}

static hs_status locate(struct hs_dump *dump, struct hs_cell location_id, struct hs_class *class)
{
    struct hs_store *store = dump->tracker->store;
    if (location_id.present) {
        uint32_t location = hs_id_map_get(&dump->locations, (uint64_t)location_id.value);
        if (location == HS_NONE)
            HS_TRY(hs_stat_add_at(store, HS_STAT_HEAP_GRAPH_INVALID_STRING_ID, dump->upid, 1));
        else
            class->location = location;
    }
    uint32_t package = hs_map_get(&dump->packages, class->location);
    if (package == HS_NONE) {
        int64_t errors = *hs_stat(store, HS_STAT_DEOBFUSCATE_LOCATION_PARSE_ERROR);
        HS_TRY(hs_package_of_location(store, class->location, &package));
        if (errors == *hs_stat(store, HS_STAT_DEOBFUSCATE_LOCATION_PARSE_ERROR)) /* Else each class counts. */
            HS_TRY(hs_map_put(&dump->pool, &dump->packages, class->location, package));
    }
    class->package = package;
    if (!class->package)
        class->package = hs_package_of_process(dump->tracker->processes, dump->upid);
    return HS_OK;
}

static uint32_t traits_of(const struct hs_store *store, const struct hs_type_record *record)
{
    struct hs_bytes name = hs_string_bytes(store, record->name);
    struct hs_class_name parts = hs_split_class_name(name);
    return (record->is_weak ? HS_CLASS_WEAK : 0) |
           (hs_equal(name, hs_text("sun.misc.Cleaner")) ? HS_CLASS_CLEANER : 0) |
           (parts.prefix.size && hs_equal(parts.suffix, hs_text(">")) ? HS_CLASS_OF_CLASS : 0);
}

static hs_status define_class(struct hs_dump *dump, uint32_t place)
{
    struct hs_store *store = dump->tracker->store;
    struct hs_dump_type *type = &dump->types.at[place];
    const struct hs_type_record *record = &type->record;
    if (type->class_row == HS_NONE)
        HS_TRY(hs_add_class(store, &type->class_row));
    struct hs_class *class = &store->graph.classes.at[type->class_row];
    class->name = record->name;
    class->kind = record->kind;
    class->instance_size = record->instance_size;
    class->traits = traits_of(store, record);
    HS_TRY(locate(dump, record->location_id, class));
    if (record->loader_id)
        HS_TRY(hs_dump_mention(dump, &record->loader_id, 1, &class->loader));
    return record->has_no_fields ? HS_OK : lay_out(dump, place, class);
}

hs_status hs_dump_define_classes(struct hs_dump *dump)
{
    uint32_t count = dump->types.count;
    uint64_t *ids = hs_alloc(&dump->pool, count, sizeof *ids);
    uint32_t *places = hs_alloc(&dump->pool, count, sizeof *places);
    if (!ids || !places)
        return HS_NOMEM;
    for (uint32_t place = 0; place < count; place++) {
        struct hs_dump_type *type = &dump->types.at[place];
        uint64_t superclass_id = type->record.superclass_id;
        type->superclass = superclass_id ? hs_id_map_get(&dump->type_places, superclass_id) : HS_NONE;
        ids[place] = type->record.id;
        places[place] = place;
    }
    /* Classes without instances, and loaders, get their rows in the order of type ids. */
    HS_TRY(hs_sort_by_key(dump->pool.env, ids, places, count));
    for (uint32_t i = 0; i < count; i++)
        if (dump->types.at[places[i]].is_defined)
            HS_TRY(define_class(dump, places[i]));
    return HS_OK;
}
