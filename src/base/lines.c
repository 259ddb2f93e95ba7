#include "base/lines.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool hs_next_line(struct hs_lines *lines, struct hs_bytes *line)
{
    while (lines->next < lines->text.size) {
        struct hs_bytes rest = hs_skip(lines->text, lines->next);
        size_t size = 0;
        while (size < rest.size && !hs_is_line_end(rest.data[size]))
            size++;
        lines->number++;
        lines->offset = lines->next;
        lines->has_ending = size < rest.size;
        lines->next += size + (hs_starts_with(hs_skip(rest, size), "\r\n") ? 2 : 1);
        *line = hs_head(rest, size);
        while (hs_take_literal(line, BYTE_ORDER_MARK)) /* Joined files have marks in the middle too. */
            continue;
        *line = hs_trim(*line);
        if (line->size)
            return true;
    }
    return false;
}

bool hs_next_content(struct hs_lines *lines, struct hs_bytes *line)
{
    while (hs_next_line(lines, line))
        if (line->data[0] != '#')
            return true;
    return false;
}

static struct hs_bytes skip_blanks(struct hs_bytes text)
{
    while (text.size && hs_is_blank(text.data[0]))
        text = hs_skip(text, 1);
    return text;
}

bool hs_is_text(struct hs_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        if (bytes.data[i] < ' ' && !hs_is_space(bytes.data[i]))
            return false;
    return true;
}

struct hs_bytes hs_trim(struct hs_bytes text)
{
    while (text.size && hs_is_blank(text.data[text.size - 1]))
        text.size--;
    return skip_blanks(text);
}

struct hs_bytes hs_take_word(struct hs_bytes *text)
{
    struct hs_bytes rest = skip_blanks(*text);
    size_t size = 0;
    while (size < rest.size && !hs_is_blank(rest.data[size]))
        size++;
    *text = hs_skip(rest, size);
    return hs_head(rest, size);
}

struct hs_bytes hs_take_last_word(struct hs_bytes *text)
{
    struct hs_bytes all = hs_trim(*text);
    size_t start = all.size;
    while (start && !hs_is_blank(all.data[start - 1]))
        start--;
    *text = hs_trim(hs_head(all, start));
    return hs_skip(all, start);
}

bool hs_take_literal(struct hs_bytes *text, const char *literal)
{
    struct hs_bytes rest = skip_blanks(*text);
    if (!hs_starts_with(rest, literal))
        return false;
    *text = hs_skip(rest, strlen(literal));
    return true;
}

static unsigned digit_value(uint8_t byte)
{
    unsigned letter = (unsigned)(byte | 0x20) - 'a';
    return byte >= '0' && byte <= '9' ? (unsigned)byte - '0' : letter < 6 ? letter + 10 : UINT8_MAX;
}

/* strtoull would want a NUL after the text. */
static bool take_digits(struct hs_bytes *text, unsigned base, uint64_t *value)
{
    size_t size = 0;
    for (*value = 0; size < text->size && digit_value(text->data[size]) < base; size++)
        if (__builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit_value(text->data[size]), value))
            return false;
    *text = hs_skip(*text, size);
    return size > 0;
}

bool hs_take_hex(struct hs_bytes *text, uint64_t *value)
{
    struct hs_bytes rest = skip_blanks(*text);
    hs_take_literal(&rest, "0x");
    if (!take_digits(&rest, 16, value))
        return false;
    *text = rest;
    return true;
}

bool hs_take_decimal(struct hs_bytes *text, int64_t *value)
{
    struct hs_bytes rest = skip_blanks(*text);
    bool is_negative = hs_take_literal(&rest, "-");
    uint64_t magnitude;
    if (!take_digits(&rest, 10, &magnitude) || magnitude > INT64_MAX)
        return false;
    *value = is_negative ? -(int64_t)magnitude : (int64_t)magnitude;
    *text = rest;
    return true;
}
