/* Makes text from a trace or a user safe to show, and measures it. Text is taken as UTF-8 whatever the
 * process's locale, so that output does not depend on the environment. */
#ifndef HS_BASE_TEXT_H
#define HS_BASE_TEXT_H

#include "base/buffer.h"

#define HS_ELLIPSIS "\xe2\x80\xa6"

/* The size of the longest start of `text` that is UTF-8. */
size_t hs_text_valid_size(struct hs_bytes text);

/* Adds `text` with stray bytes, and the controls that a terminal would act on, spelled out: as in \n, \x1b
 * and \u202e. */
void hs_text_add_visible(struct hs_buffer *out, struct hs_bytes text);

/* Adds visible text that stays text in HTML or XML, also between the single quotes of an attribute. */
void hs_text_add_markup(struct hs_buffer *out, struct hs_bytes text);

/* Adds what stands between the quotes of a JSON string. Stray bytes become U+FFFD. */
void hs_text_add_json(struct hs_buffer *out, struct hs_bytes text);

struct hs_text_extent {
    size_t size;  /* Bytes. */
    size_t width; /* Terminal cells. */
};

/* The longest start of visible text that fits in `width` cells. */
struct hs_text_extent hs_text_fit(struct hs_bytes text, size_t width);
size_t hs_text_width(struct hs_bytes text);

/* Adds visible text and a newline to a line that already holds `indent` cells, folding it at spaces so that
 * it fits in `width` cells. Later lines are indented as far as the first. */
void hs_text_add_folded(struct hs_buffer *out, struct hs_bytes text, size_t indent, size_t width);

#endif
