/* The tables of what objects hold besides references. */
#include "analysis/objects/object_values.h"

#include "analysis/analysis_tables.h"

static hs_status number_rows(struct hs_derivation derivation, void *result)
{
    const struct hs_graph *graph = &derivation.store->graph;
    const struct hs_marks *has_data = &graph->values.has_data;
    struct hs_object_values *values = result;
    HS_ALLOC_OR_RETURN(derivation.kept, values->objects, has_data->count);
    HS_ALLOC_OR_RETURN(derivation.kept, values->field_sets, has_data->count);
    uint64_t primitives = graph->primitives.count;
    for (uint32_t i = 0, object = 0; i < has_data->count; i++, object++) {
        HS_TRY(hs_check_cancelled_at(derivation.kept->env, i));
        object = values->objects[i] = hs_bits_next(&has_data->bits, object, HS_NONE);
        struct hs_range layout = hs_class_of(graph, object)->value_layout;
        values->field_sets[i] = layout.begin == layout.end ? HS_NONE : (uint32_t)primitives;
        if (layout.begin == layout.end)
            continue;
        HS_TRY(hs_marks_add(derivation.kept, &values->set_starts, (uint32_t)primitives));
        HS_TRY(HS_PUSH(derivation.kept, &values->set_objects, object));
        primitives += layout.end - layout.begin;
        if (primitives >= HS_NONE)
            return hs_fail(derivation.kept->env, HS_LIMIT, "the objects have more than %u primitive fields",
                           HS_NONE - 1);
    }
    values->graph = graph;
    values->data_rows.count = graph->object_data.count + has_data->count;
    values->primitive_rows.count = (uint32_t)primitives;
    return HS_OK;
}

const struct hs_derived_kind hs_object_values_kind = {sizeof(struct hs_object_values), number_rows,
                                                      "object_values", HS_SHARED_READING_FILES};

static const struct hs_graph *graph_of(const void *values)
{
    return ((const struct hs_object_values *)values)->graph;
}

static struct hs_cell data_field_set(const void *source, uint32_t row)
{
    const struct hs_object_values *values = source;
    uint32_t stored = values->graph->object_data.count;
    return hs_row_or_null(row < stored ? values->graph->object_data.at[row].field_set
                                       : values->field_sets[row - stored]);
}

static struct hs_bytes data_text(const void *values, uint32_t row)
{
    uint32_t object = hs_object_of_data(values, row);
    return object == HS_NONE ? HS_ABSENT : hs_text_of_string(graph_of(values), object);
}

static struct hs_cell data_text_key(const void *values, uint32_t row)
{
    return hs_fetched_text_key(data_text(values, row));
}

static struct hs_elements elements_of(const void *values, uint32_t row)
{
    return hs_array_elements(&graph_of(values)->values, hs_object_of_data(values, row));
}

static struct hs_cell data_element_type(const void *values, uint32_t row)
{
    return hs_string_cell(graph_of(values)->values.type_names[elements_of(values, row).type]);
}

static struct hs_cell data_element_count(const void *values, uint32_t row)
{
    struct hs_elements elements = elements_of(values, row);
    return hs_integer_if(elements.type, elements.count);
}

static struct hs_cell data_array_id(const void *values, uint32_t row)
{
    return hs_integer_if(elements_of(values, row).type, row);
}

static struct hs_cell data_array_hash(const void *values, uint32_t row)
{
    struct hs_elements elements = elements_of(values, row);
    return elements.type ? hs_integer((int64_t)hs_hash_elements(&graph_of(values)->values, elements))
                         : HS_NULL;
}

static const struct hs_column object_data_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "An object's object_data_id."},
    {"field_set_id", HS_DERIVED(HS_TYPE_INTEGER, data_field_set), .doc = "Its rows in heap_graph_primitive."},
    {"value_string", HS_DERIVED(HS_TYPE_TEXT, data_text_key), .fetch = data_text,
     .doc = "The text of a java.lang.String, or of a JavaScript string that is in one piece."},
    {"array_element_type", HS_DERIVED(HS_TYPE_TEXT, data_element_type),
     .doc = "The Java type of a primitive array's elements."},
    {"array_element_count", HS_DERIVED(HS_TYPE_INTEGER, data_element_count), .doc = "Its length."},
    {"array_data_id", HS_DERIVED(HS_TYPE_INTEGER, data_array_id),
     .doc = "Gives its contents through __intrinsic_heap_graph_array() and "
            "__intrinsic_heap_graph_array_json()."},
    {"array_data_hash", HS_DERIVED(HS_TYPE_INTEGER, data_array_hash), .doc = "A hash of its contents."},
};

const struct hs_table hs_object_data_table = {
    "heap_graph_object_data",
    "Values held by objects, read from the HPROF file on demand. A Perfetto trace has only the fields of "
    "bitmaps.",
    HS_ROWS(struct hs_object_values, data_rows),
    HS_COLUMNS(object_data_columns),
    .derived = &hs_object_values_kind,
    .sized_like = &hs_object_table,
    .reads_files = true,
};

static struct hs_cell primitive_set(const void *source, uint32_t row)
{
    const struct hs_object_values *values = source;
    const struct hs_graph *graph = values->graph;
    return hs_integer(row < graph->primitives.count ? graph->primitives.at[row].field_set
                                                    : hs_marks_floor(&values->set_starts, row));
}

static bool find_primitives_by_set(const void *source, int64_t set, struct hs_range *rows)
{
    const struct hs_object_values *values = source;
    const struct hs_bits *starts = &values->set_starts.bits;
    uint32_t end = values->primitive_rows.count;
    if (set < values->graph->primitives.count)
        return false;
    bool exists = set < end && hs_bits_has(starts, (uint32_t)set);
    *rows = exists ? (struct hs_range){(uint32_t)set, hs_bits_next(starts, (uint32_t)set + 1, end)}
                   : (struct hs_range){0, 0};
    return true;
}

static uint32_t object_of_primitive(const struct hs_object_values *values, uint32_t row)
{
    return values->set_objects.at[hs_marks_below(&values->set_starts, row + 1) - 1];
}

static struct hs_value_field field_of(const struct hs_object_values *values, uint32_t row)
{
    const struct hs_graph *graph = values->graph;
    if (row < graph->primitives.count)
        return (struct hs_value_field){graph->primitives.at[row].name, graph->primitives.at[row].type};
    uint32_t first = hs_class_of(graph, object_of_primitive(values, row))->value_layout.begin;
    return graph->values.fields.at[first + (row - hs_marks_floor(&values->set_starts, row))];
}

static struct hs_cell primitive_name(const void *values, uint32_t row)
{
    return hs_string_cell(field_of(values, row).name);
}

static struct hs_cell primitive_type(const void *values, uint32_t row)
{
    return hs_string_cell(graph_of(values)->values.type_names[field_of(values, row).type]);
}

static struct hs_cell value_of_type(const struct hs_object_values *values, uint32_t row,
                                    enum hs_java_type type)
{
    const struct hs_graph *graph = values->graph;
    struct hs_value_field field = field_of(values, row);
    if (field.type != type)
        return HS_NULL;
    if (row < graph->primitives.count)
        return hs_integer(graph->primitives.at[row].value);
    struct hs_stored_object object = hs_read_object(&graph->values, object_of_primitive(values, row));
    struct hs_cell value = hs_read_field(&graph->values, &object, &field);
    return value.present && type == HS_JAVA_FLOAT ? hs_real(hs_float_of_bits(value.value)) : value;
}

#define VALUE_READER(name, type)                                                                             \
    static struct hs_cell name(const void *values, uint32_t row)                                             \
    {                                                                                                        \
        return value_of_type(values, row, type);                                                             \
    }

VALUE_READER(read_boolean, HS_JAVA_BOOLEAN)
VALUE_READER(read_byte, HS_JAVA_BYTE)
VALUE_READER(read_char, HS_JAVA_CHAR)
VALUE_READER(read_short, HS_JAVA_SHORT)
VALUE_READER(read_int, HS_JAVA_INT)
VALUE_READER(read_long, HS_JAVA_LONG)
VALUE_READER(read_float, HS_JAVA_FLOAT)
VALUE_READER(read_double, HS_JAVA_DOUBLE)

static const struct hs_column primitive_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "Identifies the value."},
    {"field_set_id", HS_DERIVED(HS_TYPE_INTEGER, primitive_set), .sorted = true,
     .find = find_primitives_by_set, .refers_to = &hs_object_table,
     .doc = "Shared by the values of one object: the id of the first."},
    {"field_name", HS_DERIVED(HS_TYPE_TEXT, primitive_name),
     .doc = "The declaring class, a dot and the field. A static field has its bare name."},
    {"field_type", HS_DERIVED(HS_TYPE_TEXT, primitive_type),
     .doc = "The Java type; it says which column is set."},
    {"bool_value", HS_DERIVED(HS_TYPE_INTEGER, read_boolean), .doc = "The value of a boolean."},
    {"byte_value", HS_DERIVED(HS_TYPE_INTEGER, read_byte), .doc = "The value of a byte, which is signed."},
    {"char_value", HS_DERIVED(HS_TYPE_INTEGER, read_char), .doc = "The value of a char."},
    {"short_value", HS_DERIVED(HS_TYPE_INTEGER, read_short), .doc = "The value of a short."},
    {"int_value", HS_DERIVED(HS_TYPE_INTEGER, read_int), .doc = "The value of an int."},
    {"long_value", HS_DERIVED(HS_TYPE_INTEGER, read_long), .doc = "The value of a long."},
    {"float_value", HS_DERIVED(HS_TYPE_REAL, read_float), .doc = "The value of a float."},
    {"double_value", HS_DERIVED(HS_TYPE_REAL, read_double), .doc = "The value of a double."},
};

const struct hs_table hs_primitive_table = {
    "heap_graph_primitive",
    "The values of primitive fields, read from the HPROF file on demand.",
    HS_ROWS(struct hs_object_values, primitive_rows),
    HS_COLUMNS(primitive_columns),
    .derived = &hs_object_values_kind,
    .sized_like = &hs_object_table,
    .reads_files = true,
};
