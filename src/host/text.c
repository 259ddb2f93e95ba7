/* UTF-8 handling on top of mbrtowc and wcwidth, with short cuts for ASCII. */
#include "host/text.h"

#include <locale.h>

enum { LAST_CODE_POINT = 0x10ffff, NARROWEST_FOLD = 20 };

static bool is_printable_ascii(char c)
{
    return c >= ' ' && c <= '~';
}

void text_use_utf8(void)
{
    static bool done;
    if (!done)
        (void)setlocale(LC_CTYPE, "C.UTF-8");
    done = true;
}

size_t text_decode(const char *text, size_t size, wchar_t *character)
{
    *character = (unsigned char)text[0];
    if (*character < 0x80)
        return 1;
    text_use_utf8();
    mbstate_t state = {0};
    size_t length = mbrtowc(character, text, size, &state);
    /* glibc also accepts the forms past U+10FFFF that UTF-8 once had. */
    return length <= size && *character <= LAST_CODE_POINT ? length : 0;
}

bool text_is_control(wchar_t character)
{
    return character < 0x20 || (character >= 0x7f && character <= 0x9f) || character == 0x61c ||
           character == 0x200e || character == 0x200f || (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static void append_visible_byte(struct buffer *out, char byte)
{
    if (byte == '\n') {
        buffer_append_string(out, "\\n");
    } else if (byte == '\r') {
        buffer_append_string(out, "\\r");
    } else if (byte == '\t') {
        buffer_append_string(out, "\\t");
    } else {
        buffer_append_string(out, "\\x");
        buffer_append_hex(out, &byte, 1);
    }
}

void text_append_visible(struct buffer *out, const char *text, size_t size)
{
    size_t copied = 0;
    for (size_t at = 0; at < size;) {
        if (is_printable_ascii(text[at])) {
            at++;
            continue;
        }
        wchar_t character;
        size_t length = text_decode(text + at, size - at, &character);
        if (length && !text_is_control(character)) {
            at += length;
            continue;
        }
        buffer_append(out, text + copied, at - copied);
        if (length > 1) {
            buffer_printf(out, "\\u%04x", (unsigned)character);
            at += length;
        } else {
            append_visible_byte(out, text[at++]);
        }
        copied = at;
    }
    if (copied < size)
        buffer_append(out, text + copied, size - copied);
}

static struct text_extent first_character(const char *text, size_t size)
{
    wchar_t character;
    size_t length = is_printable_ascii(text[0]) ? 1 : text_decode(text, size, &character);
    if (length <= 1)
        return (struct text_extent){1, 1};
    int width = wcwidth(character);
    return (struct text_extent){length, width < 0 ? 1 : (size_t)width};
}

struct text_extent text_fit(const char *text, size_t size, size_t width)
{
    struct text_extent fitted = {0, 0};
    while (fitted.size < size) {
        struct text_extent next = first_character(text + fitted.size, size - fitted.size);
        if (fitted.width + next.width > width)
            break;
        fitted.size += next.size;
        fitted.width += next.width;
    }
    return fitted;
}

size_t text_width(const char *text, size_t size)
{
    return text_fit(text, size, SIZE_MAX).width;
}

void text_append_folded(struct buffer *out, const char *text, size_t size, size_t indent, size_t width)
{
    size_t room = width > indent + NARROWEST_FOLD ? width - indent : NARROWEST_FOLD;
    for (size_t length; (length = text_fit(text, size, room).size) < size;) {
        const char *space = memrchr(text + 1, ' ', length);
        if (space)
            length = (size_t)(space - text);
        buffer_append(out, text, length);
        buffer_append_char(out, '\n');
        buffer_append_repeated(out, ' ', indent);
        length += space != NULL;
        text += length;
        size -= length;
    }
    buffer_append(out, text, size);
    buffer_append_char(out, '\n');
}
