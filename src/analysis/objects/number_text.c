#include "analysis/objects/number_text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* `whole` of the digits stand before the point. It may be below 0. */
static void add_with_point(struct hs_buffer *out, struct hs_bytes digits, int64_t whole)
{
    hs_buffer_add(out, whole > 0 ? hs_head(digits, (size_t)whole) : hs_text("0"));
    hs_buffer_add_repeated(out, '0', (size_t)HS_MAX(whole - (int64_t)digits.size, 0));
    hs_buffer_add_char(out, '.');
    hs_buffer_add_repeated(out, '0', (size_t)HS_MAX(-whole, 0));
    hs_buffer_add(out,
                  whole < (int64_t)digits.size ? hs_skip(digits, (size_t)HS_MAX(whole, 0)) : hs_text("0"));
}

/* With the fewest digits that read back as the same number. */
static void add_finite(struct hs_buffer *out, double size, bool is_float)
{
    char text[48];
    for (int precision = 1; precision < DBL_DECIMAL_DIG; precision++) {
        snprintf(text, sizeof text, "%.*e", precision, size);
        if ((is_float ? strtof(text, NULL) : strtod(text, NULL)) == size)
            break;
    }
    size_t count = 0;
    const char *at = text;
    for (; *at != 'e'; at++) /* The point is the locale's. */
        if (*at >= '0' && *at <= '9')
            text[count++] = *at;
    const long exponent = strtol(at + 1, NULL, 10);
    while (count > 1 && text[count - 1] == '0')
        count--;
    const bool is_plain = exponent >= -3 && exponent < 7;
    add_with_point(out, hs_bytes_at(text, count), is_plain ? exponent + 1 : 1);
    if (!is_plain)
        hs_buffer_format(out, "E%ld", exponent);
}

static void add_character(struct hs_buffer *out, unsigned code)
{
    if (code < 0x80)
        hs_buffer_add_char(out, (char)code);
    else if (code < 0x800)
        hs_buffer_format(out, "%c%c", 0xc0 | code >> 6, 0x80 | (code & 0x3f));
    else if (code < 0xd800 || code > 0xdfff)
        hs_buffer_format(out, "%c%c%c", 0xe0 | code >> 12, 0x80 | (code >> 6 & 0x3f), 0x80 | (code & 0x3f));
    else
        hs_buffer_format(out, "\\u%04x", code);
}

void hs_add_primitive(struct hs_buffer *out, struct hs_java_value value)
{
    if (hs_is_whole_number(value)) {
        hs_buffer_add_integer(out, value.bits);
    } else if (value.type == HS_JAVA_BOOLEAN) {
        hs_buffer_add_text(out, value.bits ? "true" : "false");
    } else if (value.type == HS_JAVA_CHAR) {
        add_character(out, (unsigned)value.bits);
    } else {
        const double real = hs_real_in(value);
        hs_buffer_add_text(out, isnan(real) ? "NaN" : signbit(real) ? "-" : "");
        if (isinf(real))
            hs_buffer_add_text(out, "Infinity");
        else if (!isnan(real))
            add_finite(out, fabs(real), value.type == HS_JAVA_FLOAT);
    }
}

void hs_add_magnitude(struct hs_buffer *out, uint32_t *words, size_t count)
{
    enum { BILLION = 1000000000 };
    uint32_t groups[2 * HS_MOST_MAGNITUDE_WORDS]; /* Of nine digits, the lowest first. */
    size_t group_count = 0;
    do {
        uint64_t rest = 0;
        for (size_t i = 0; i < count; i++) {
            rest = rest << 32 | words[i];
            words[i] = (uint32_t)(rest / BILLION);
            rest %= BILLION;
        }
        groups[group_count++] = (uint32_t)rest;
        for (; count && !*words; count--)
            words++;
    } while (count);
    for (int width = 1; group_count-- > 0; width = 9)
        hs_buffer_format(out, "%0*u", width, groups[group_count]);
}

void hs_add_decimal(struct hs_buffer *out, struct hs_bytes digits, int64_t scale)
{
    const int64_t exponent = (int64_t)digits.size - 1 - scale;
    const bool is_plain = scale >= 0 && exponent >= -6;
    if (is_plain ? !scale : digits.size == 1)
        hs_buffer_add(out, digits);
    else
        add_with_point(out, digits, is_plain ? exponent + 1 : 1);
    if (!is_plain)
        hs_buffer_format(out, "E%+" PRId64, exponent);
}
