/* Single values, as the forms of rows and of reports both spell them. */
#ifndef HS_RENDER_VALUES_H
#define HS_RENDER_VALUES_H

#include <locale.h>

#include "base/text.h"
#include "heapsql.h"

/* Makes the calling thread write numbers as the C locale does, whatever the program has set, or fails `out`.
 * Returns what to give hs_restore_numbers. */
locale_t hs_use_plain_numbers(struct hs_buffer *out);
void hs_restore_numbers(locale_t callers);

static inline struct hs_bytes hs_value_bytes(const struct heapsql_value *value)
{
    return hs_bytes_at(value->text, value->size);
}

static inline struct heapsql_value hs_text_value(const char *text)
{
    return (struct heapsql_value){HEAPSQL_TEXT, .text = text, .size = strlen(text)};
}

/* As people read it, and safe for a terminal. */
void hs_add_readable_value(struct hs_buffer *out, const struct heapsql_value *value);

void hs_add_json_value(struct hs_buffer *out, const struct heapsql_value *value);

/* Adds the digits of a real that is a small whole number, as counters mostly are, at a fraction of printf's
 * cost. Returns false, having added nothing, for any other. */
bool hs_add_whole_real(struct hs_buffer *out, double value);

/* `text` has no controls. */
void hs_add_markdown_text(struct hs_buffer *out, const char *text);

/* For a buffer that held a piece of `out` on its way there. */
static inline void hs_pass_on_failure(struct hs_buffer *out, const struct hs_buffer *piece)
{
    if (piece->status != HS_OK)
        out->status = piece->status;
}

/* Copies as much of the caller's options as both sides know. Returns false if `size` is not set. */
static inline bool hs_copy_options(void *known, size_t known_size, const size_t *given)
{
    if (given)
        memcpy(known, given, HS_MIN(*given, known_size));
    return !given || *given >= sizeof *given;
}

#endif
