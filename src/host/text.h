/* Makes text from a trace or a user safe to show, and measures it. Text is taken as UTF-8 whatever the
 * user's locale, so that output does not depend on the environment. */
#ifndef HOST_TEXT_H
#define HOST_TEXT_H

#include "host/buffer.h"

#include <stdbool.h>
#include <wchar.h>

/* Switches the C library to UTF-8. The functions below do so when they first need it. */
void text_use_utf8(void);

/* Returns the length of the character that starts `text`, or 0 if the bytes are not UTF-8. `size` > 0. */
size_t text_decode(const char *text, size_t size, wchar_t *character);

/* Whether a terminal would act on the character rather than draw it: C0, DEL, C1 and bidi controls. */
bool text_is_control(wchar_t character);

/* Appends `text` with its controls and stray bytes spelled out, as in \n, \x1b and \u202e. */
void text_append_visible(struct buffer *out, const char *text, size_t size);

struct text_extent {
    size_t size;  /* Bytes. */
    size_t width; /* Terminal cells. */
};

/* The longest start of visible text that fits in `width` cells. */
struct text_extent text_fit(const char *text, size_t size, size_t width);
size_t text_width(const char *text, size_t size);

/* Appends visible text and a newline to a line that already holds `indent` cells, folding it at spaces so
 * that it fits in `width` cells. Later lines are indented as far as the first. */
void text_append_folded(struct buffer *out, const char *text, size_t size, size_t indent, size_t width);

#endif
