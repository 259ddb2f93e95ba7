#include "sql/functions/invocation.h"

hs_status hs_expect_type(const struct hs_invocation *call, int index, int type)
{
    static const char *const names[] = {
        [SQLITE_INTEGER] = "an integer", [SQLITE_FLOAT] = "a real", [SQLITE_TEXT] = "text",
        [SQLITE_BLOB] = "a blob",        [SQLITE_NULL] = "NULL",
    };
    int found = hs_argument_type(call, index);
    return found == type
               ? HS_OK
               : HS_REFUSE(call, "argument %d must be %s, not %s", index + 1, names[type], names[found]);
}

hs_status hs_integer_argument(const struct hs_invocation *call, int index, int64_t *value)
{
    *value = sqlite3_value_int64(call->arguments[index]);
    return hs_expect_type(call, index, SQLITE_INTEGER);
}

hs_status hs_value_bytes(sqlite3_value *value, struct hs_bytes *bytes)
{
    int type = sqlite3_value_type(value);
    const void *data = type == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
    size_t size = (size_t)sqlite3_value_bytes(value);
    if (type == SQLITE_BLOB && !size)
        data = ""; /* SQLite gives no address for an empty blob. */
    *bytes = hs_bytes_at(data, size);
    return data || type == SQLITE_NULL ? HS_OK : HS_NOMEM;
}

hs_status hs_bytes_argument(const struct hs_invocation *call, int index, int type, struct hs_bytes *bytes)
{
    HS_TRY(hs_expect_type(call, index, type));
    return hs_value_bytes(call->arguments[index], bytes);
}

void hs_result_bytes(sqlite3_context *context, int type, struct hs_bytes bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how SQLite defines it. */
    const sqlite3_destructor_type copy = SQLITE_TRANSIENT;
    if (type == SQLITE_TEXT)
        sqlite3_result_text64(context, (const char *)bytes.data, bytes.size, copy, SQLITE_UTF8);
    else
        sqlite3_result_blob64(context, bytes.data, bytes.size, copy);
}

hs_status hs_result_buffer(const struct hs_invocation *call, int type, const struct hs_buffer *buffer)
{
    HS_TRY(buffer->status);
    hs_result_bytes(call->context, type, hs_buffer_bytes(buffer));
    return HS_OK;
}
