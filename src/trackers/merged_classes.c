#include "trackers/merged_classes.h"

#include "base/r8_names.h"

/* A class as it was dumped. */
struct hs_merged_whole {
    uint32_t row;
    struct hs_class class; /* Before the split. */
    uint32_t first_part, last_part;
    uint32_t id_fields[8], id_field_count; /* In values.fields. */
    bool is_certain;                       /* The mapping names an id field. */
};

/* A class of the source. */
struct hs_merged_part {
    hs_string name;
    struct hs_range ids;
    uint32_t row, next;
};

struct hs_part_id {
    uint32_t place; /* In id_fields. HS_NONE if the dump lacks the field. */
    struct hs_cell value;
};

static uint32_t find_id_field(const struct hs_store *store, const struct hs_class *class,
                              struct hs_bytes wanted)
{
    for (uint32_t i = class->value_layout.begin; i < class->value_layout.end; i++) {
        struct hs_bytes full_name = hs_string_bytes(store, store->graph.values.fields.at[i].name);
        struct hs_bytes name = hs_after_last(full_name, '.');
        if (hs_equal(hs_owner_in(full_name), hs_string_bytes(store, class->name)) &&
            (wanted.size ? hs_equal(name, wanted) : hs_is_class_id_field(name)))
            return i;
    }
    return HS_NONE;
}

static uint32_t place_of_id_field(struct hs_merged_whole *whole, uint32_t field)
{
    uint32_t place = 0;
    while (place < whole->id_field_count && whole->id_fields[place] != field)
        place++;
    if (field == HS_NONE || place == HS_COUNT(whole->id_fields))
        return HS_NONE;
    whole->id_fields[place] = field;
    whole->id_field_count += place == whole->id_field_count;
    return place;
}

static hs_status find_whole(struct hs_merges *merges, uint32_t row, uint32_t *place)
{
    *place = hs_map_get(&merges->places, row);
    if (*place != HS_NONE)
        return HS_OK;
    *place = merges->wholes.count;
    struct hs_merged_whole whole = {row, merges->store->graph.classes.at[row], HS_NONE, HS_NONE};
    HS_TRY(HS_PUSH(merges->pool, &merges->wholes, whole));
    return hs_map_put(merges->pool, &merges->places, row, *place);
}

hs_status hs_add_merged_class(struct hs_merges *merges, uint32_t row, const struct hs_class_mapping *mapping)
{
    struct hs_store *store = merges->store;
    uint32_t place;
    HS_TRY(find_whole(merges, row, &place));
    struct hs_merged_whole *whole = &merges->wholes.at[place];
    uint32_t number = merges->parts.count;
    struct hs_merged_part part = {
        0, {merges->ids.count, merges->ids.count + mapping->id_count}, HS_NONE, HS_NONE};
    HS_TRY(hs_intern(store, mapping->deobfuscated, &part.name));
    HS_TRY(hs_map_put(merges->pool, &merges->part_names, hs_pair(place, part.name), number));
    for (const struct hs_class_id *id = mapping->ids; id < mapping->ids + mapping->id_count; id++) {
        struct hs_part_id own = {place_of_id_field(whole, find_id_field(store, &whole->class, id->field)),
                                 id->value};
        whole->is_certain |= id->field.size > 0;
        HS_TRY(HS_PUSH(merges->pool, &merges->ids, own));
    }
    for (uint32_t i = 0; i < mapping->field_count; i++) {
        hs_string dumped;
        hs_string name;
        HS_TRY(hs_find_member(store, &merges->text, mapping->obfuscated, mapping->fields[i].obfuscated,
                              &dumped));
        HS_TRY(hs_intern_source_name(store, &merges->text, mapping, &mapping->fields[i], &name));
        HS_TRY(hs_map_put(merges->pool, &merges->field_names, hs_pair(number, dumped), name));
    }
    HS_TRY(HS_PUSH(merges->pool, &merges->parts, part));
    *(whole->last_part == HS_NONE ? &whole->first_part : &merges->parts.at[whole->last_part].next) = number;
    whole->last_part = number;
    return HS_OK;
}

/* Merged classes share fields. Of the names that the whole has for one, a part takes its own. Where all are
 * other parts', the mapping does not say what this one called it, so it keeps the obfuscated name. */
static hs_status name_field(struct hs_merges *merges, uint32_t whole, hs_string part_name,
                            struct hs_field *field)
{
    struct hs_store *store = merges->store;
    struct hs_bytes part = hs_string_bytes(store, part_name);
    bool is_of_others = field->deobfuscated_name != 0;
    for (struct hs_bytes names = hs_string_bytes(store, field->deobfuscated_name); names.size;
         names = hs_after(names, " | ")) {
        struct hs_bytes name = hs_before(names, " | ");
        if (hs_equal(hs_owner_in(name), part))
            return hs_intern(store, name, &field->deobfuscated_name);
        hs_string owner = hs_strings_find(&store->strings, hs_owner_in(name));
        is_of_others &= hs_map_get(&merges->part_names, hs_pair(whole, owner)) != HS_NONE;
    }
    if (!is_of_others)
        return HS_OK;
    struct hs_bytes obfuscated = hs_after_last(hs_string_bytes(store, field->name), '.');
    return hs_intern_buffer(store, hs_qualify(&merges->text, part, obfuscated), &field->deobfuscated_name);
}

/* `part` is HS_NONE for a class that the mapping does not name. */
static hs_status add_row(struct hs_merges *merges, uint32_t place, uint32_t part, hs_string name,
                         uint32_t *row)
{
    struct hs_store *store = merges->store;
    struct hs_graph *graph = &store->graph;
    const struct hs_merged_whole *whole = &merges->wholes.at[place];
    struct hs_class class = whole->class;
    class.deobfuscated_name = name;
    class.layout.begin = graph->layouts.count;
    for (uint32_t i = whole->class.layout.begin; i < whole->class.layout.end; i++) {
        uint32_t field_row = graph->layouts.at[i];
        struct hs_field field = field_row == HS_NONE ? (struct hs_field){0} : graph->fields.at[field_row];
        if (hs_equal(hs_owner_in(hs_string_bytes(store, field.name)), hs_string_bytes(store, class.name))) {
            hs_string listed = hs_map_get(&merges->field_names, hs_pair(part, field.name));
            if (listed != HS_NONE)
                field.deobfuscated_name = listed;
            else
                HS_TRY(name_field(merges, place, name, &field));
            field_row = graph->fields.count;
            HS_TRY(HS_PUSH(&store->pool, &graph->fields, field));
        }
        HS_TRY(HS_PUSH(&store->pool, &graph->layouts, field_row));
    }
    class.layout.end = graph->layouts.count;
    *row = name == whole->class.deobfuscated_name ? whole->row : graph->classes.count;
    HS_TRY(HS_EXTEND(&store->pool, &graph->classes, (uint64_t)*row + 1));
    graph->classes.at[*row] = class;
    return HS_OK;
}

static bool has_ids(const struct hs_merges *merges, const struct hs_merged_part *part, const int64_t *values)
{
    for (uint32_t i = part->ids.begin; i < part->ids.end; i++) {
        const struct hs_part_id *id = &merges->ids.at[i];
        if (id->place == HS_NONE || (id->value.present && id->value.value != values[id->place]))
            return false;
    }
    return true;
}

static hs_status choose_row(struct hs_merges *merges, uint32_t place, const int64_t *values, uint32_t *row)
{
    const struct hs_merged_whole *whole = &merges->wholes.at[place];
    for (uint32_t number = whole->first_part; number != HS_NONE; number = merges->parts.at[number].next) {
        struct hs_merged_part *part = &merges->parts.at[number];
        if (!has_ids(merges, part, values))
            continue;
        if (part->row == HS_NONE)
            HS_TRY(add_row(merges, place, number, part->name, &part->row));
        *row = part->row;
        return HS_OK;
    }
    hs_string name;
    hs_buffer_add(hs_buffer_reset(&merges->text),
                  hs_string_bytes(merges->store, hs_class_display_name(&whole->class)));
    hs_buffer_format(&merges->text, "$$Merged%lld", (long long)values[0]);
    HS_TRY(hs_intern_buffer(merges->store, &merges->text, &name));
    return add_row(merges, place, HS_NONE, name, row);
}

static hs_status move_instance(struct hs_merges *merges, uint32_t place, uint32_t object)
{
    struct hs_graph *graph = &merges->store->graph;
    const struct hs_merged_whole *whole = &merges->wholes.at[place];
    struct hs_stored_object stored = hs_read_object(&graph->values, object);
    int64_t key[1 + HS_COUNT(whole->id_fields)] = {place};
    for (uint32_t i = 0; i < whole->id_field_count; i++)
        key[1 + i] =
            hs_read_field(&graph->values, &stored, &graph->values.fields.at[whole->id_fields[i]]).value;
    HS_TRY(hs_take_read_failure(graph->values.files));
    uint32_t *row;
    HS_TRY(hs_dict_slot(merges->pool, &merges->rows,
                        hs_bytes_at(key, (1 + whole->id_field_count) * sizeof *key), &row));
    if (*row == HS_NONE)
        HS_TRY(choose_row(merges, place, key + 1, row));
    graph->object_classes.at[object] = *row;
    return HS_OK;
}

/* Where the dump has no values, as in a Perfetto trace, an instance may be of any of the parts. */
static hs_status name_undivided(struct hs_merges *merges, const struct hs_merged_whole *whole)
{
    struct hs_store *store = merges->store;
    merges->names.count = 0;
    for (uint32_t part = whole->first_part; part != HS_NONE; part = merges->parts.at[part].next)
        HS_TRY(HS_PUSH(merges->pool, &merges->names, merges->parts.at[part].name));
    return hs_join_names(store, &merges->text, &merges->names,
                         &store->graph.classes.at[whole->row].deobfuscated_name);
}

hs_status hs_split_merged_classes(struct hs_merges *merges)
{
    const struct hs_graph *graph = &merges->store->graph;
    struct hs_bits divided = {0}; /* By class. */
    for (uint32_t place = 0; place < merges->wholes.count; place++) {
        const struct hs_merged_whole *whole = &merges->wholes.at[place];
        if (whole->id_field_count) {
            HS_TRY(hs_bits_add(merges->pool, &divided, whole->row));
        } else if (whole->is_certain && !whole->class.name_as_target) {
            HS_TRY(name_undivided(merges, whole));
        }
    }
    for (uint32_t object = 0; divided.words.count && object < hs_object_count(graph); object++) {
        HS_TRY(hs_check_cancelled_at(merges->pool->env, object));
        uint32_t row = graph->object_classes.at[object];
        if (row != HS_NONE && hs_bits_has(&divided, row))
            HS_TRY(move_instance(merges, hs_map_get(&merges->places, row), object));
    }
    *merges = hs_merges_new(merges->store, merges->pool);
    return HS_OK;
}
