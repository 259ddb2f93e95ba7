#include "sql/functions/rows.h"

#include <math.h>

const char hs_rows_type[] = "heapsql_rows";

void hs_rows_release(void *rows)
{
    struct hs_rows *held = rows;
    if (held && --held->holders == 0)
        hs_pool_clear(&held->own_pool);
}

hs_status hs_rows_add(struct hs_rows *rows, struct hs_value value)
{
    HS_TRY(hs_ints_push(rows->pool, &rows->bits, value.bits));
    return HS_PUSH(rows->pool, &rows->types, (uint8_t)value.type);
}

static bool has_bytes(int type)
{
    return type == SQLITE_TEXT || type == SQLITE_BLOB;
}

static hs_status add_bytes(struct hs_rows *rows, int type, struct hs_bytes bytes)
{
    hs_string string;
    HS_TRY(hs_strings_add(rows->pool, rows->strings, bytes, &string));
    return hs_rows_add(rows, (struct hs_value){type, string});
}

struct hs_value hs_value_of(sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_FLOAT)
        return (struct hs_value){type, hs_real(sqlite3_value_double(value)).value};
    return (struct hs_value){type, type == SQLITE_INTEGER ? sqlite3_value_int64(value) : 0};
}

hs_status hs_rows_add_sql(struct hs_rows *rows, sqlite3_value *value)
{
    struct hs_value plain = hs_value_of(value);
    if (!has_bytes(plain.type))
        return hs_rows_add(rows, plain);
    struct hs_bytes bytes;
    HS_TRY(hs_value_bytes(value, &bytes));
    return add_bytes(rows, plain.type, bytes);
}

hs_status hs_rows_add_from(struct hs_rows *rows, const struct hs_rows *from, uint32_t row, unsigned column)
{
    struct hs_value value = hs_rows_get(from, row, column);
    if (has_bytes(value.type) && rows->strings != from->strings)
        return add_bytes(rows, value.type, hs_strings_get(from->strings, (hs_string)value.bits));
    return hs_rows_add(rows, value);
}

hs_status hs_value_as_integer(const struct hs_invocation *call, struct hs_value value, const char *what,
                              struct hs_cell *out)
{
    *out = hs_integer_if(value.type != SQLITE_NULL, value.bits);
    if (value.type == SQLITE_INTEGER || value.type == SQLITE_NULL)
        return HS_OK;
    double real = hs_cell_real(*out);
    if (value.type != SQLITE_FLOAT || real != trunc(real) || fabs(real) >= 0x1p63)
        return HS_REFUSE(call, "%s must be an integer", what);
    *out = hs_integer((int64_t)real);
    return HS_OK;
}

hs_status hs_rows_argument(const struct hs_invocation *call, int index, const struct hs_rows **rows)
{
    *rows = sqlite3_value_pointer(call->arguments[index], hs_rows_type);
    return *rows ? HS_OK : HS_REFUSE(call, "argument %d must come from __heapsql_collect", index + 1);
}

hs_status hs_result_rows(const struct hs_invocation *call, unsigned width, struct hs_rows **out)
{
    struct hs_pool pool = hs_pool_new(call->pool->env);
    struct hs_rows *rows = *out = hs_alloc(&pool, 1, sizeof *rows + sizeof *rows->strings);
    if (!rows)
        return HS_NOMEM;
    *rows = (struct hs_rows){.pool = &rows->own_pool,
                             .width = width,
                             .strings = (struct hs_strings *)(rows + 1),
                             .own_pool = pool,
                             .holders = 1};
    sqlite3_result_pointer(call->context, rows, hs_rows_type, hs_rows_release);
    return HS_OK;
}

hs_status hs_collect_row(struct hs_invocation *call)
{
    struct hs_rows *rows = call->state;
    if (!rows->strings)
        *rows = (struct hs_rows){.pool = call->pool,
                                 .width = (unsigned)call->count,
                                 .strings = hs_alloc(call->pool, 1, sizeof *rows->strings)};
    if (!rows->strings)
        return HS_NOMEM;
    for (int i = 0; i < call->count; i++)
        HS_TRY(hs_rows_add_sql(rows, call->arguments[i]));
    return HS_OK;
}

hs_status hs_collected_rows(struct hs_invocation *call)
{
    const struct hs_rows *collected = call->state;
    struct hs_rows *rows;
    HS_TRY(hs_result_rows(call, HS_MAX(collected->width, 1), &rows));
    hs_pool_adopt(rows->pool, call->pool);
    rows->strings = collected->strings;
    rows->types = collected->types;
    rows->bits = collected->bits;
    return HS_OK;
}
