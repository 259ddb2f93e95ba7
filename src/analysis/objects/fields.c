/* heap_graph_fields: the fields of one object, references and primitives alike. */
#include "analysis/analysis_tables.h"
#include "analysis/objects/display.h"

enum { NAME, DECLARED_IN, TYPE, VALUE_ID, VALUE };

struct row {
    hs_string name; /* With its class, if the dump has that. */
    enum hs_java_type type;
    struct hs_java_value value;
    uint32_t owner;
};

typedef HS_ARRAY(struct row) row_array;

static hs_status add_reference(struct hs_derivation call, uint32_t owner, struct hs_field field,
                               uint32_t target, row_array *rows)
{
    const hs_string name = hs_field_display_name(field);
    if (!name || hs_is_element_name(name) || hs_equal(hs_string_bytes(call.store, name), hs_text("<class>")))
        return HS_OK;
    return HS_PUSH(call.kept, rows, (struct row){name, HS_JAVA_OBJECT, hs_reference_to(target), owner});
}

/* HPROF dumps have no reference for a null, so there the layout says which fields there are. */
static hs_status add_references(struct hs_derivation call, uint32_t object, row_array *rows)
{
    const struct hs_graph *graph = &call.store->graph;
    const struct hs_class *class = hs_class_of(graph, object);
    struct hs_range set = hs_references_of(graph, object);
    if (!hs_record_run_of(&graph->values, object)) {
        const bool is_array = hs_ends_with(hs_class_name_of(call.store, object), "[]");
        for (uint32_t reference = set.begin; !is_array && reference < set.end; reference++)
            HS_TRY(add_reference(call, object, hs_field_of(graph, object, reference),
                                 graph->targets.at[reference], rows));
        return HS_OK;
    }
    for (uint32_t i = class->layout.begin; i < class->layout.end; i++) {
        const struct hs_field field = graph->fields.at[graph->layouts.at[i]];
        bool is_set = set.begin < set.end && hs_field_of(graph, object, set.begin).name == field.name;
        HS_TRY(add_reference(call, object, field, is_set ? graph->targets.at[set.begin++] : HS_NONE, rows));
    }
    return HS_OK;
}

static hs_status add_stored_primitives(struct hs_derivation call, uint32_t object, row_array *rows)
{
    const struct hs_graph *graph = &call.store->graph;
    if (!hs_sparse_has(&graph->data_rows, object))
        return HS_OK;
    const uint32_t set = graph->object_data.at[hs_sparse_get(&graph->data_rows, object)].field_set;
    for (uint32_t i = set; i < graph->primitives.count && graph->primitives.at[i].field_set == set; i++) {
        const struct hs_primitive *field = &graph->primitives.at[i];
        HS_TRY(HS_PUSH(call.kept, rows,
                       (struct row){field->name, field->type, {field->type, field->value}, object}));
    }
    return HS_OK;
}

static hs_status list_fields(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    const struct hs_graph *graph = &call.store->graph;
    uint32_t object;
    HS_TRY(hs_object_argument(call.store, arguments, &object));
    const struct hs_class *class = object == HS_NONE ? NULL : hs_class_of(graph, object);
    if (!class)
        return HS_OK;
    HS_TRY(add_references(call, object, rows));
    HS_TRY(add_stored_primitives(call, object, rows));
    for (uint32_t i = class->value_layout.begin; i < class->value_layout.end; i++) {
        const struct hs_value_field *field = &graph->values.fields.at[i];
        struct row row = {field->name, field->type, hs_read_primitive(graph, object, field), object};
        HS_TRY(HS_PUSH(call.kept, (row_array *)rows, row));
    }
    return HS_OK;
}

static struct hs_cell always(const void *rows, uint32_t row)
{
    (void)rows, (void)row;
    return hs_integer(0);
}

static struct hs_cell value_id(const void *rows, uint32_t row)
{
    return hs_row_or_null(hs_object_in(((const row_array *)rows)->at[row].value));
}

static struct hs_cell has_value(const void *rows, uint32_t row)
{
    return hs_integer_if(hs_is_something(((const row_array *)rows)->at[row].value), 0);
}

static hs_status write_text(struct hs_store *store, const void *rows, uint32_t row, unsigned column,
                            struct hs_buffer *text)
{
    const struct row *field = &((const row_array *)rows)->at[row];
    const struct hs_bytes whole = hs_string_bytes(store, field->name);
    const struct hs_bytes name = hs_after_last(whole, '.');
    const struct hs_bytes owner = hs_class_name_of(store, field->owner);
    if (column == VALUE)
        return hs_display(store, field->value, HS_USUAL_DISPLAY_LENGTH, text);
    if (column == NAME)
        hs_buffer_add(text, name);
    else if (column == TYPE)
        hs_buffer_add_text(text, field->type == HS_JAVA_OBJECT ? "object" : hs_primitive_name(field->type));
    else if (name.size < whole.size)
        hs_buffer_add(text, hs_head(whole, whole.size - name.size - 1));
    else
        hs_buffer_add(text, hs_class_stood_for(owner).data ? hs_class_stood_for(owner) : owner);
    return HS_OK;
}

static const struct hs_column columns[] = {
    [NAME] = {"name", HS_DERIVED(HS_TYPE_TEXT, always), .doc = "The field, without its class."},
    [DECLARED_IN] = {"declared_in", HS_DERIVED(HS_TYPE_TEXT, always), .doc = "The class that declares it."},
    [TYPE] = {"type", HS_DERIVED(HS_TYPE_TEXT, always),
              .doc = "`object`, or a primitive type such as `int`."},
    [VALUE_ID] = {"value_id", HS_DERIVED(HS_TYPE_INTEGER, value_id),
                  .doc = "The heap_graph_object in it. NULL if it is null or a primitive."},
    [VALUE] = {"value", HS_DERIVED(HS_TYPE_TEXT, has_value),
               .doc = "Its value as heap_graph_display() gives it. NULL if it is null, or redacted."},
    {"in_object_id", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The heap_graph_object to open."},
};

const struct hs_table_function hs_fields_function = {
    .table = {"heap_graph_fields",
              "The fields of an object, with their values. A class object has static ones.",
              HS_RESULT_ROWS(struct row), HS_COLUMNS(columns)},
    .argument_count = 1,
    .run = list_fields,
    .write_text = write_text,
};
