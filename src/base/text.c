/* mbrtowc and wcwidth, under a locale that only the calling thread sees, with short cuts for ASCII. */
#include "base/text.h"

#include <locale.h>
#include <wchar.h>

enum { LAST_CODE_POINT = 0x10ffff, NARROWEST_FOLD = 20 };

struct character {
    wchar_t code;
    size_t size; /* 1 for a stray byte. */
    bool is_stray;
};

/* It is made on first use, because that reads a file, and is never changed or freed. */
static locale_t utf8_locale(void)
{
    static _Atomic(locale_t) shared;
    locale_t known = atomic_load(&shared);
    if (known)
        return known;
    locale_t made = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!made || atomic_compare_exchange_strong(&shared, &known, made))
        return made;
    freelocale(made);
    return known;
}

static struct character first_character(struct hs_bytes text)
{
    if (text.data[0] < 0x80)
        return (struct character){text.data[0], 1};
    wchar_t code = 0;
    locale_t callers = uselocale(utf8_locale());
    size_t size = mbrtowc(&code, (const char *)text.data, text.size, &(mbstate_t){0});
    uselocale(callers);
    /* glibc also accepts the forms past U+10FFFF that UTF-8 once had. */
    if (size < 2 || size > text.size || code > LAST_CODE_POINT)
        return (struct character){text.data[0], 1, .is_stray = true};
    return (struct character){code, size};
}

static bool is_printable_ascii(uint8_t byte)
{
    return byte >= ' ' && byte <= '~';
}

/* C0, DEL, C1 and the controls of direction. */
static bool is_control(wchar_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e ||
           code == 0x200f || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

size_t hs_text_valid_size(struct hs_bytes text)
{
    size_t size = 0;
    for (struct character next; size < text.size; size += next.size) {
        next = first_character(hs_skip(text, size));
        if (next.is_stray)
            break;
    }
    return size;
}

enum language { TERMINAL, MARKUP, JSON };

static HS_ALWAYS_INLINE bool is_syntax(wchar_t code, enum language language)
{
    if (language == JSON)
        return code == '"' || code == '\\';
    /* XML forbids the last two. */
    return language == MARKUP &&
           (code == '&' || code == '<' || code == '>' || code == '\'' || code == 0xfffe || code == 0xffff);
}

static void spell_out(struct hs_buffer *out, struct character character, enum language language)
{
    unsigned code = (unsigned)character.code;
    if (language == JSON && character.is_stray)
        hs_buffer_add_text(out, "\xef\xbf\xbd");
    else if (language == JSON && is_syntax(character.code, JSON))
        hs_buffer_add_text(out, code == '"' ? "\\\"" : "\\\\");
    else if (is_syntax(character.code, language))
        hs_buffer_format(out, code < 0x80 ? "&#%u;" : "&#x%x;", HS_MIN(code, 0xfffd));
    else if (code == '\n')
        hs_buffer_add_text(out, "\\n");
    else if (code == '\t')
        hs_buffer_add_text(out, "\\t");
    else if (language == JSON || character.size > 1)
        hs_buffer_format(out, "\\u%04x", code);
    else if (code == '\r')
        hs_buffer_add_text(out, "\\r");
    else
        hs_buffer_format(out, "\\x%02x", code);
}

static HS_ALWAYS_INLINE void add_escaped(struct hs_buffer *out, struct hs_bytes text, enum language language)
{
    size_t copied = 0;
    for (size_t at = 0; at < text.size;) {
        if (is_printable_ascii(text.data[at]) && !is_syntax(text.data[at], language)) {
            at++;
            continue;
        }
        struct character next = first_character(hs_skip(text, at));
        if (next.is_stray || is_control(next.code) || is_syntax(next.code, language)) {
            hs_buffer_add(out, hs_bytes_at(text.data + copied, at - copied));
            spell_out(out, next, language);
            copied = at + next.size;
        }
        at += next.size;
    }
    hs_buffer_add(out, hs_skip(text, copied));
}

void hs_text_add_visible(struct hs_buffer *out, struct hs_bytes text)
{
    add_escaped(out, text, TERMINAL);
}

void hs_text_add_markup(struct hs_buffer *out, struct hs_bytes text)
{
    add_escaped(out, text, MARKUP);
}

void hs_text_add_json(struct hs_buffer *out, struct hs_bytes text)
{
    add_escaped(out, text, JSON);
}

static struct hs_text_extent measure_first(struct hs_bytes text)
{
    struct character first = first_character(text);
    if (first.size == 1)
        return (struct hs_text_extent){1, 1};
    locale_t callers = uselocale(utf8_locale());
    int width = wcwidth(first.code);
    uselocale(callers);
    return (struct hs_text_extent){first.size, width < 0 ? 1 : (size_t)width};
}

struct hs_text_extent hs_text_fit(struct hs_bytes text, size_t width)
{
    struct hs_text_extent fitted = {0, 0};
    while (fitted.size < text.size) {
        struct hs_text_extent next = text.data[fitted.size] < 0x80
                                         ? (struct hs_text_extent){1, 1}
                                         : measure_first(hs_skip(text, fitted.size));
        if (fitted.width + next.width > width)
            break;
        fitted.size += next.size;
        fitted.width += next.width;
    }
    return fitted;
}

size_t hs_text_width(struct hs_bytes text)
{
    return hs_text_fit(text, SIZE_MAX).width;
}

void hs_text_add_folded(struct hs_buffer *out, struct hs_bytes text, size_t indent, size_t width)
{
    size_t room = width > indent + NARROWEST_FOLD ? width - indent : NARROWEST_FOLD;
    for (size_t size; (size = hs_text_fit(text, room).size) < text.size;) {
        const uint8_t *space = memrchr(text.data + 1, ' ', size);
        if (space)
            size = (size_t)(space - text.data);
        hs_buffer_add(out, hs_head(text, size));
        hs_buffer_add_char(out, '\n');
        hs_buffer_add_repeated(out, ' ', indent);
        text = hs_skip(text, size + (space != NULL));
    }
    hs_buffer_add(out, text);
    hs_buffer_add_char(out, '\n');
}
