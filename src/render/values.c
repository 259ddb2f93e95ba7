#include "render/values.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "heapsql.h"

locale_t hs_use_plain_numbers(struct hs_buffer *out)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (plain)
        return uselocale(plain);
    out->status = HS_NOMEM;
    return plain;
}

void hs_restore_numbers(locale_t callers)
{
    if (callers)
        freelocale(uselocale(callers));
}

struct heapsql_value heapsql_column_value(const heapsql_cursor *cursor, int column)
{
    heapsql_type type = heapsql_column_type(cursor, column);
    if (type == HEAPSQL_NULL)
        return (struct heapsql_value){type};
    if (type == HEAPSQL_INTEGER)
        return (struct heapsql_value){type, .integer = heapsql_column_integer(cursor, column)};
    if (type == HEAPSQL_REAL)
        return (struct heapsql_value){type, .real = heapsql_column_real(cursor, column)};
    size_t size = 0;
    const char *bytes = type == HEAPSQL_TEXT ? heapsql_column_text(cursor, column, &size)
                                             : heapsql_column_blob(cursor, column, &size);
    return (struct heapsql_value){type, .text = bytes ? bytes : "", .size = size};
}

/* As CAST(value AS TEXT) spells it: 15 digits, and always a point. */
static void add_readable_real(struct hs_buffer *out, double value)
{
    if (isinf(value)) {
        hs_buffer_add_text(out, value < 0 ? "-Inf" : "Inf");
        return;
    }
    if (hs_add_whole_real(out, value)) {
        hs_buffer_add(out, hs_text(".0"));
        return;
    }
    char digits[32];
    locale_t callers = hs_use_plain_numbers(out);
    (void)snprintf(digits, sizeof digits, "%.*g", DBL_DIG, value);
    hs_restore_numbers(callers);
    size_t mantissa_size = strcspn(digits, "e");
    hs_buffer_add(out, hs_bytes_at(digits, mantissa_size));
    hs_buffer_add_text(out, strchr(digits, '.') ? "" : ".0");
    hs_buffer_add_text(out, digits + mantissa_size);
}

void hs_add_readable_value(struct hs_buffer *out, const struct heapsql_value *value)
{
    if (value->type == HEAPSQL_NULL) {
        hs_buffer_add(out, hs_text("NULL"));
    } else if (value->type == HEAPSQL_INTEGER) {
        hs_buffer_add_integer(out, value->integer);
    } else if (value->type == HEAPSQL_REAL) {
        add_readable_real(out, value->real);
    } else if (value->type == HEAPSQL_BLOB) {
        hs_buffer_add_text(out, "x'");
        hs_buffer_add_hex(out, hs_value_bytes(value));
        hs_buffer_add_char(out, '\'');
    } else {
        hs_text_add_visible(out, hs_value_bytes(value));
    }
}

bool hs_add_whole_real(struct hs_buffer *out, double value)
{
    if (!(fabs(value) < 1e15) || value != trunc(value))
        return false;
    if (signbit(value))
        hs_buffer_add_char(out, '-');
    hs_buffer_add_integer(out, (int64_t)fabs(value));
    return true;
}

static void add_json_real(struct hs_buffer *out, double value)
{
    if (!isfinite(value)) {
        hs_buffer_add(out, hs_text("null"));
    } else if (hs_add_whole_real(out, value)) {
        hs_buffer_add(out, hs_text(".0"));
    } else {
        char digits[32];
        locale_t callers = hs_use_plain_numbers(out);
        (void)snprintf(digits, sizeof digits, "%.*g", DBL_DIG, value);
        if (strtod(digits, NULL) != value)
            (void)snprintf(digits, sizeof digits, "%.*g", DBL_DECIMAL_DIG, value);
        hs_restore_numbers(callers);
        hs_buffer_add_text(out, digits);
    }
}

void hs_add_json_value(struct hs_buffer *out, const struct heapsql_value *value)
{
    if (value->type == HEAPSQL_NULL) {
        hs_buffer_add(out, hs_text("null"));
    } else if (value->type == HEAPSQL_INTEGER) {
        hs_buffer_add_integer(out, value->integer);
    } else if (value->type == HEAPSQL_REAL) {
        add_json_real(out, value->real);
    } else {
        hs_buffer_add_char(out, '"');
        if (value->type == HEAPSQL_TEXT)
            hs_text_add_json(out, hs_value_bytes(value));
        else
            hs_buffer_add_hex(out, hs_value_bytes(value));
        hs_buffer_add_char(out, '"');
    }
}

static bool is_in_word(char c)
{
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* Whether the character could start or end markup. The rest are left bare to keep the source readable. */
static bool is_markdown_syntax(const char *text, size_t at)
{
    switch (text[at]) {
    case '\\':
    case '|':
    case '`':
    case '*':
    case '~':
    case '[':
    case ']':
    case '<':
    case '>':
    case '&':
    case '$':
        return true;
    case '_': /* Never emphasis inside a word. */
        return at == 0 || !is_in_word(text[at - 1]) || !is_in_word(text[at + 1]);
    case ':': /* These two would make a bare address a link. */
        return text[at + 1] == '/';
    case '.':
        return at >= 3 && strncasecmp(text + at - 3, "www", 3) == 0;
    default:
        return false;
    }
}

void hs_add_markdown_text(struct hs_buffer *out, const char *text)
{
    size_t copied = 0;
    size_t at = 0;
    for (; text[at]; at++) {
        if (!is_markdown_syntax(text, at))
            continue;
        hs_buffer_add(out, hs_bytes_at(text + copied, at - copied));
        hs_buffer_add_char(out, '\\');
        copied = at;
    }
    hs_buffer_add(out, hs_bytes_at(text + copied, at - copied));
}
