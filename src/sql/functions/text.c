/* Functions that hash, split, decode and encode text. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "analysis/stacks/demangle.h"
#include "sql/functions/invocation.h"

static hs_status hash(struct hs_invocation *call)
{
    uint64_t state = HS_FNV_START;
    for (int i = 0; i < call->count; i++) {
        if (hs_argument_type(call, i) == SQLITE_INTEGER) {
            uint64_t value = (uint64_t)sqlite3_value_int64(call->arguments[i]);
            uint8_t little_endian[sizeof value];
            for (size_t byte = 0; byte < sizeof value; byte++)
                little_endian[byte] = (uint8_t)(value >> 8 * byte);
            state = hs_fnv(state, hs_bytes_at(little_endian, sizeof little_endian));
        } else if (hs_argument_type(call, i) == SQLITE_TEXT) {
            struct hs_bytes text;
            HS_TRY(hs_value_bytes(call->arguments[i], &text));
            state = hs_fnv(state, text);
        } else {
            return HS_REFUSE(call, "argument %d must be an integer or text", i + 1);
        }
    }
    sqlite3_result_int64(call->context, (int64_t)state);
    return HS_OK;
}

static hs_status demangle(struct hs_invocation *call)
{
    if (hs_has_null_argument(call))
        return HS_OK;
    struct hs_bytes name;
    HS_TRY(hs_bytes_argument(call, 0, SQLITE_TEXT, &name));
    struct hs_buffer readable = hs_buffer_new(call->pool);
    bool demangled;
    HS_TRY(hs_demangle(name, &readable, &demangled));
    return demangled ? hs_result_buffer(call, SQLITE_TEXT, &readable) : HS_OK;
}

static hs_status split(struct hs_invocation *call)
{
    struct hs_bytes separator_bytes;
    int64_t index;
    HS_TRY(hs_bytes_argument(call, 1, SQLITE_TEXT, &separator_bytes));
    HS_TRY(hs_integer_argument(call, 2, &index));
    const char *separator = (const char *)separator_bytes.data;
    if (!*separator)
        return HS_REFUSE(call, "the separator must not be empty");
    if (index < 0)
        return HS_REFUSE(call, "the field number must not be negative");
    if (hs_argument_type(call, 0) != SQLITE_TEXT)
        return HS_OK;
    struct hs_bytes rest;
    HS_TRY(hs_value_bytes(call->arguments[0], &rest));
    for (; index > 0 && hs_contains(rest, separator); index--)
        rest = hs_after(rest, separator);
    if (index == 0)
        hs_result_bytes(call->context, SQLITE_TEXT, hs_before(rest, separator));
    return HS_OK;
}

static hs_status unhex(struct hs_invocation *call)
{
    if (hs_has_null_argument(call))
        return HS_OK;
    struct hs_bytes text;
    HS_TRY(hs_bytes_argument(call, 0, SQLITE_TEXT, &text));
    while (text.size && isspace(text.data[text.size - 1]))
        text.size--;
    const char *start = (const char *)text.data;
    char *end;
    errno = 0;
    sqlite3_result_int64(call->context, strtoll(start, &end, 16));
    if (!text.size || end != start + text.size || errno)
        return HS_REFUSE(call, "'%.40s' is not a hexadecimal number that fits a signed 64-bit integer",
                         start);
    return HS_OK;
}

static hs_status reverse(struct hs_invocation *call)
{
    if (hs_has_null_argument(call))
        return HS_OK;
    struct hs_bytes text;
    HS_TRY(hs_bytes_argument(call, 0, SQLITE_TEXT, &text));
    uint8_t *reversed = hs_alloc(call->pool, text.size, 1);
    if (!reversed)
        return HS_NOMEM;
    for (size_t i = 0; i < text.size; i++)
        reversed[i] = text.data[text.size - 1 - i];
    hs_result_bytes(call->context, SQLITE_TEXT, hs_bytes_at(reversed, text.size));
    return HS_OK;
}

/* The last two are what URLs use in place of + and /. */
static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_";

static hs_status base64_encode(struct hs_invocation *call)
{
    if (hs_has_null_argument(call))
        return HS_OK;
    struct hs_bytes rest;
    HS_TRY(hs_bytes_argument(call, 0, SQLITE_BLOB, &rest));
    struct hs_buffer text = hs_buffer_new(call->pool);
    for (; rest.size; rest = hs_skip(rest, 3)) {
        struct hs_bytes group = hs_head(rest, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < group.size; i++)
            bits |= (uint32_t)group.data[i] << (16 - 8 * i);
        char digits[] = "====";
        for (size_t i = 0; i <= group.size; i++)
            digits[i] = base64_digits[bits >> (18 - 6 * i) & 63];
        hs_buffer_add_text(&text, digits);
    }
    return hs_result_buffer(call, SQLITE_TEXT, &text);
}

static hs_status base64_decode(struct hs_invocation *call)
{
    if (hs_has_null_argument(call))
        return HS_OK;
    if (hs_argument_type(call, 0) != SQLITE_BLOB)
        HS_TRY(hs_expect_type(call, 0, SQLITE_TEXT));
    struct hs_bytes text;
    HS_TRY(hs_value_bytes(call->arguments[0], &text));
    for (int padding = 0; padding < 2 && hs_ends_with(text, "="); padding++)
        text.size--;
    if (text.size % 4 == 1)
        return HS_REFUSE(call, "the input is not base64: it ends in the middle of a byte");
    struct hs_buffer blob = hs_buffer_new(call->pool);
    uint32_t bits = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *digit = memchr(base64_digits, text.data[i], sizeof base64_digits - 1);
        if (!digit)
            return HS_REFUSE(call, "the input is not base64: character %zu is not a digit", i + 1);
        uint32_t value = (uint32_t)(digit - base64_digits);
        bits = bits << 6 | (value < 64 ? value : value - 2);
        if (i % 4) /* Every digit but the first of four completes a byte. */
            hs_buffer_add(&blob, hs_bytes_at(&(uint8_t){(uint8_t)(bits >> (6 - 2 * (i % 4)))}, 1));
    }
    return hs_result_buffer(call, SQLITE_BLOB, &blob);
}

const struct hs_function hs_text_functions[] = {
    {"hash", 0, HS_MANY, .scalar = hash},
    {"demangle", 1, 1, .scalar = demangle},
    {"str_split", 3, 3, .scalar = split},
    {"unhex", 1, 1, .scalar = unhex},
    {"reverse", 1, 1, .scalar = reverse},
    {"base64_encode", 1, 1, .scalar = base64_encode},
    {"base64_decode", 1, 1, .scalar = base64_decode},
    {0},
};
