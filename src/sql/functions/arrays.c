/* The contents of primitive arrays in HPROF dumps, by array_data_id. */
#include <math.h>

#include "analysis/objects/object_values.h"
#include "sql/functions/invocation.h"

/* No elements for NULL, or for an id that is no array's. */
static hs_status find_elements(const struct hs_invocation *call, struct hs_elements *elements)
{
    struct hs_store *store = call->database->store;
    *elements = (struct hs_elements){0};
    if (hs_has_null_argument(call))
        return HS_OK;
    int64_t id;
    const struct hs_object_values *values;
    HS_TRY(hs_integer_argument(call, 0, &id));
    HS_TRY(hs_derive(store, &hs_object_values_kind, &values));
    *elements = hs_array_elements(&store->graph.values, hs_object_of_data(values, id));
    HS_TRY(hs_take_read_failure(store->graph.values.files));
    int longest = sqlite3_limit(call->database->db, SQLITE_LIMIT_LENGTH, -1);
    return hs_elements_size(*elements) > (uint64_t)longest
               ? HS_REFUSE(call, "the array is past the limit of %d bytes", longest)
               : HS_OK;
}

static hs_status array_bytes(struct hs_invocation *call)
{
    const struct hs_values *values = &call->database->store->graph.values;
    struct hs_elements elements;
    HS_TRY(find_elements(call, &elements));
    if (!elements.type)
        return HS_OK;
    size_t size = (size_t)hs_elements_size(elements);
    uint8_t *bytes = hs_alloc(call->pool, size, 1);
    if (!bytes)
        return HS_NOMEM;
    hs_read_elements(values, elements, 0, bytes, size);
    hs_result_bytes(call->context, SQLITE_BLOB, hs_bytes_at(bytes, size));
    return hs_take_read_failure(values->files);
}

/* JSON has no NaN or infinity, and its readers round numbers past 2^53. So those are strings. */
static void append_element(sqlite3_str *json, enum hs_java_type type, int64_t value)
{
    double real = type == HS_JAVA_FLOAT ? hs_float_of_bits(value) : hs_cell_real(hs_integer(value));
    if (type == HS_JAVA_BOOLEAN)
        sqlite3_str_appendall(json, value ? "true" : "false");
    else if (type != HS_JAVA_FLOAT && type != HS_JAVA_DOUBLE)
        sqlite3_str_appendf(json, type == HS_JAVA_LONG ? "\"%lld\"" : "%lld", (long long)value);
    else if (isfinite(real))
        sqlite3_str_appendf(json, "%!.*g", type == HS_JAVA_FLOAT ? 9 : 17, real);
    else
        sqlite3_str_appendall(json, isnan(real) ? "\"NaN\"" : real > 0 ? "\"Infinity\"" : "\"-Infinity\"");
}

static hs_status array_json(struct hs_invocation *call)
{
    struct hs_dump_files *files = call->database->store->graph.values.files;
    struct hs_elements elements;
    HS_TRY(find_elements(call, &elements));
    if (!elements.type)
        return HS_OK;
    unsigned width = hs_primitive_width(elements.type);
    sqlite3_str *json = sqlite3_str_new(call->database->db);
    sqlite3_str_appendall(json, "[");
    for (uint32_t i = 0; i < elements.count && !sqlite3_str_errcode(json) && files->failure == HS_OK; i++) {
        uint8_t bytes[sizeof(int64_t)] = {0};
        hs_read_dump(files, hs_place_after(elements.place, (uint64_t)i * width), bytes, width);
        sqlite3_str_appendall(json, i ? "," : "");
        append_element(json, elements.type, hs_load_primitive(bytes, elements.type));
    }
    sqlite3_str_appendall(json, "]");
    int error = sqlite3_str_errcode(json);
    sqlite3_result_text(call->context, sqlite3_str_finish(json), -1, sqlite3_free);
    HS_TRY(hs_take_read_failure(files));
    if (error == SQLITE_TOOBIG)
        return HS_REFUSE(call, "the array is too long for one text");
    return error ? HS_NOMEM : HS_OK;
}

const struct hs_function hs_array_functions[] = {
    {"__intrinsic_heap_graph_array", 1, 1, .scalar = array_bytes},
    {"__intrinsic_heap_graph_array_json", 1, 1, .scalar = array_json},
    {0},
};
