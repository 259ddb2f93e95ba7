/* The objects that a field or a fingerprint stands for. */
#include <stdlib.h>

#include "analysis/analysis_tables.h"
#include "analysis/graph/shape_names.h"
#include "analysis/holders/dump_argument.h"
#include "analysis/holders/groups.h"

struct field {
    uint32_t id;
    hs_string name, raw_name;
};

struct fields {
    HS_ARRAY(struct field) rows;
};

static hs_status list_fields(struct hs_derivation derivation, void *result)
{
    const struct hs_graph *graph = &derivation.store->graph;
    for (uint32_t id = 0; id < graph->fields.count; id++) {
        const struct hs_field field = graph->fields.at[id];
        if (field.name && !hs_is_element_name(field.name))
            HS_TRY(HS_PUSH(derivation.kept, &((struct fields *)result)->rows,
                           (struct field){id, hs_field_display_name(field), field.name}));
    }
    return HS_OK;
}

static const struct hs_derived_kind fields_kind = {sizeof(struct fields), list_fields, "declared_fields"};

static const struct hs_column field_columns[] = {
    {"id", HS_INTEGER(struct field, id), .doc = "What functions take as a field's id."},
    {"name", HS_TEXT(struct field, name), .doc = "Such as `a.Main.cache`, deobfuscated if possible."},
    {"raw_name", HS_TEXT(struct field, raw_name), .doc = "As it was dumped."},
};

const struct hs_table hs_declared_field_table = {
    "heap_graph_declared_field",
    "The fields that can hold references, static ones too. Several rows may have one name.",
    HS_ROWS(struct fields, rows),
    HS_COLUMNS(field_columns),
    .derived = &fields_kind,
    .sized_like = &hs_class_table,
};

struct member {
    uint32_t object;
};

typedef HS_ARRAY(struct member) member_array;

static hs_status find_field_targets(struct hs_derivation call, const struct hs_argument *arguments,
                                    void *rows)
{
    const struct hs_graph *graph = &call.store->graph;
    const struct hs_graph_dump *dump = hs_dump_argument(graph, arguments);
    const struct hs_root_paths *paths;
    struct hs_bits fields = {0};
    struct hs_bits targets = {0};
    HS_TRY(hs_read_id_set(call.scratch, hs_field_targets_function.table.name, &arguments[2],
                          graph->fields.count, &fields));
    if (!dump || !fields.words.count)
        return HS_OK;
    HS_TRY(hs_derive(call.store, &hs_strong_paths_kind, &paths));
    for (uint32_t owner = 0; owner < hs_object_count(graph); owner++) {
        HS_TRY(hs_check_cancelled_at(call.scratch->env, owner));
        for (struct hs_range set = hs_references_of(graph, owner); set.begin < set.end; set.begin++)
            if (hs_bits_has(&fields, hs_field_row_of(graph, owner, set.begin)) &&
                graph->targets.at[set.begin] != HS_NONE && hs_has_path(paths, owner) &&
                hs_is_in_dump(graph, owner, dump))
                HS_TRY(hs_bits_add(call.scratch, &targets, graph->targets.at[set.begin]));
    }
    for (uint32_t object = 0; (object = hs_bits_next(&targets, object, HS_NONE)) != HS_NONE; object++)
        HS_TRY(HS_PUSH(call.kept, (member_array *)rows, (struct member){object}));
    return HS_OK;
}

static const struct hs_column target_columns[] = {
    {"object_id", HS_INTEGER(struct member, object), .doc = "The heap_graph_object."},
    HS_DUMP_ARGUMENTS,
    {"in_field_ids", HS_ALWAYS_NULL(HS_TYPE_TEXT),
     .doc = "Ids of heap_graph_declared_field, as group_concat joins them."},
};

const struct hs_table_function hs_field_targets_function = {
    {"heap_graph_field_targets", "The objects that some fields of reachable objects refer to, each once.",
     HS_RESULT_ROWS(struct member), HS_COLUMNS(target_columns)},
    .argument_count = 3,
    .run = find_field_targets,
};

static hs_status find_shapes(struct hs_derivation call, const struct hs_path_shapes *all,
                             uint64_t fingerprint, struct hs_bits *shapes)
{
    uint64_t *hashes;
    HS_ALLOC_OR_RETURN(call.scratch, hashes, all->tree.steps.count);
    for (uint32_t shape = 0; shape < all->tree.steps.count; shape++) {
        HS_TRY(hs_check_cancelled_at(call.scratch->env, shape));
        const uint32_t parent = all->tree.steps.at[shape].parent;
        hashes[shape] =
            hs_fingerprint_shape(call.store, all, parent == HS_NONE ? HS_FNV_START : hashes[parent], shape);
        if (hashes[shape] == fingerprint)
            HS_TRY(hs_bits_add(call.scratch, shapes, shape));
    }
    return HS_OK;
}

static hs_status find_path_objects(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    enum { DIGITS = 16 };
    const struct hs_graph *graph = &call.store->graph;
    const struct hs_graph_dump *dump = hs_dump_argument(graph, arguments);
    const char *text = (const char *)arguments[2].text.data;
    if (!dump || arguments[2].text.size != DIGITS || strspn(text, "0123456789abcdefABCDEF") != DIGITS)
        return HS_OK;
    struct hs_path_shapes *all;
    struct hs_bits shapes = {0};
    HS_TRY(hs_derive(call.store, &hs_all_shapes_kind, &all));
    HS_TRY(find_shapes(call, all, strtoull(text, NULL, 16), &shapes));
    for (uint32_t object = 0; shapes.words.count && object < hs_object_count(graph); object++)
        if (hs_bits_has(&shapes, hs_known_shape(all, object)) && hs_is_in_dump(graph, object, dump))
            HS_TRY(HS_PUSH(call.kept, (member_array *)rows, (struct member){object}));
    return HS_OK;
}

static const struct hs_column path_columns[] = {
    {"object_id", HS_INTEGER(struct member, object), .doc = "The heap_graph_object."},
    HS_DUMP_ARGUMENTS,
    {"in_fingerprint", HS_ALWAYS_NULL(HS_TYPE_TEXT), .doc = "As heap_graph_object_path gives it."},
};

const struct hs_table_function hs_path_objects_function = {
    {"heap_graph_path_objects", "The objects whose root path has a fingerprint.",
     HS_RESULT_ROWS(struct member), HS_COLUMNS(path_columns)},
    .argument_count = 3,
    .run = find_path_objects,
};
