/* What one object of a heap dump holds: its fields, its length, and how it reads. */
#include "analysis/objects/collection_walk.h"
#include "analysis/objects/display.h"
#include "analysis/objects/field_paths.h"
#include "analysis/objects/number_text.h"
#include "sql/functions/invocation.h"

static hs_status object_argument(const struct hs_invocation *call, uint32_t *object)
{
    int64_t id;
    HS_TRY(hs_integer_argument(call, 0, &id));
    *object = (uint32_t)id;
    return hs_expect_object(call->database->store, id);
}

static hs_status give_display(struct hs_invocation *call, struct hs_java_value value, uint32_t most)
{
    struct hs_buffer text = hs_buffer_new(call->pool);
    HS_TRY(hs_display(call->database->store, value, most, &text));
    return hs_result_buffer(call, SQLITE_TEXT, &text);
}

static hs_status display(struct hs_invocation *call)
{
    if (hs_has_null_argument(call))
        return HS_OK;
    uint32_t object;
    int64_t most = HS_USUAL_DISPLAY_LENGTH;
    HS_TRY(object_argument(call, &object));
    if (call->count > 1)
        HS_TRY(hs_integer_argument(call, 1, &most));
    return give_display(call, hs_reference_to(object),
                        most < 0 || most > UINT32_MAX ? UINT32_MAX : (uint32_t)most);
}

static hs_status follow_arguments(const struct hs_invocation *call, struct hs_java_value *value)
{
    *value = (struct hs_java_value){0};
    if (hs_has_null_argument(call))
        return HS_OK;
    uint32_t object;
    struct hs_bytes path;
    HS_TRY(object_argument(call, &object));
    HS_TRY(hs_bytes_argument(call, 1, SQLITE_TEXT, &path));
    HS_TRY(hs_follow_path(call->database->store, object, path, value));
    return hs_take_read_failure(call->database->store->graph.values.files);
}

static hs_status field(struct hs_invocation *call)
{
    struct hs_java_value value;
    HS_TRY(follow_arguments(call, &value));
    HS_TRY(hs_unbox(call->database->store, &value));
    if (hs_is_whole_number(value) || value.type == HS_JAVA_BOOLEAN)
        sqlite3_result_int64(call->context, value.bits);
    else if (value.type == HS_JAVA_FLOAT || value.type == HS_JAVA_DOUBLE)
        sqlite3_result_double(call->context, hs_real_in(value));
    else if (hs_is_something(value))
        return give_display(call, value, UINT32_MAX);
    return HS_OK;
}

static hs_status field_id(struct hs_invocation *call)
{
    struct hs_java_value value;
    HS_TRY(follow_arguments(call, &value));
    if (hs_object_in(value) != HS_NONE)
        sqlite3_result_int64(call->context, value.bits);
    return HS_OK;
}

/* A flaw is no failure here. */
static hs_status end_walk(const struct hs_collection_reader *reader, hs_status status)
{
    HS_TRY(hs_take_read_failure(reader->store->graph.values.files));
    return reader->flaw ? HS_OK : status;
}

static hs_status length(struct hs_invocation *call)
{
    if (hs_has_null_argument(call))
        return HS_OK;
    uint32_t object;
    uint32_t count;
    struct hs_collection_reader reader;
    struct hs_walk *walk;
    HS_TRY(object_argument(call, &object));
    HS_TRY(hs_open_collection_reader(call->database->store, call->pool, &reader));
    hs_status status = hs_start_walk(&reader, object, &walk);
    if (status == HS_OK && (status = hs_count_entries(walk, &count)) == HS_OK)
        sqlite3_result_int64(call->context, count);
    return end_walk(&reader, status);
}

static hs_status entries_error(struct hs_invocation *call)
{
    if (hs_has_null_argument(call))
        return HS_OK;
    uint32_t object;
    int64_t first = 0;
    int64_t count = -1;
    struct hs_collection_reader reader;
    struct hs_walk *walk;
    HS_TRY(object_argument(call, &object));
    if (call->count > 1)
        HS_TRY(hs_integer_argument(call, 1, &first));
    if (call->count > 2)
        HS_TRY(hs_integer_argument(call, 2, &count));
    HS_TRY(hs_open_collection_reader(call->database->store, call->pool, &reader));
    hs_status status = hs_start_page(&reader, object, first, &walk);
    for (struct hs_entry entry = {.exists = true}; status == HS_OK && entry.exists && count;
         count -= count > 0)
        status = hs_next_entry(walk, &entry);
    if (reader.flaw != HS_FLAW_UNKNOWN_CLASS)
        hs_result_bytes(call->context, SQLITE_TEXT, hs_text(hs_explain_flaw(reader.flaw)));
    return end_walk(&reader, status);
}

const struct hs_function hs_object_functions[] = {
    {"heap_graph_display", 1, 2, .scalar = display},
    {"heap_graph_field", 2, 2, .scalar = field},
    {"heap_graph_field_id", 2, 2, .scalar = field_id},
    {"heap_graph_length", 1, 1, .scalar = length},
    {"heap_graph_entries_error", 1, 3, .scalar = entries_error},
    {0},
};
