#include "sql/dialect/text.h"

#include "sql/dialect/tokens.h"
#include "tables/table.h"

#define EXPANSION_HEADING "Fully expanded statement\n"
#define TRACEBACK_HEADING "Traceback (most recent call last):\n"

enum { SHOWN_BYTES = 160 }; /* Of a long line, on each side of the caret. */

static hs_status append(struct hs_sql *sql, struct hs_place place, struct hs_bytes bytes)
{
    HS_TRY(HS_PUSH(sql->buffer.pool, &sql->pieces, (struct hs_piece){sql->buffer.bytes.count, place}));
    hs_buffer_add(&sql->buffer, bytes);
    return sql->buffer.status;
}

static void separate(struct hs_sql *sql, uint8_t next)
{
    if (sql->buffer.bytes.count && hs_tokens_would_merge(HS_LAST(&sql->buffer.bytes), next))
        hs_buffer_add_text(&sql->buffer, " ");
}

hs_status hs_sql_add(struct hs_sql *sql, struct hs_place place, size_t size)
{
    if (!size)
        return HS_OK;
    separate(sql, *place.at);
    for (const uint8_t *end = place.at + size;; place.at += strlen(HS_NO_BREAK_SPACE)) {
        struct hs_bytes run = hs_before(hs_between(place.at, end), HS_NO_BREAK_SPACE);
        HS_TRY(append(sql, place, run));
        place.at += run.size;
        if (place.at == end)
            return HS_OK;
        hs_buffer_add_text(&sql->buffer, " ");
    }
}

hs_status hs_sql_insert(struct hs_sql *sql, struct hs_place place, const char *text)
{
    return append(sql, place, hs_text(text));
}

struct hs_place hs_sql_place(const struct hs_sql *sql, const uint8_t *at)
{
    uint32_t offset = (uint32_t)(at - sql->buffer.bytes.at);
    const struct hs_piece *piece = HS_RUN_OF(&sql->pieces, offset);
    struct hs_place place = piece->place;
    size_t room = (size_t)(place.source->text.data + place.source->text.size - place.at);
    place.at += HS_MIN(offset - piece->start, room); /* A piece may end with a space that was added. */
    return place;
}

hs_status hs_sql_copy(struct hs_sql *sql, const struct hs_sql *from, struct hs_bytes part)
{
    if (!part.size)
        return HS_OK;
    separate(sql, part.data[0]);
    uint32_t offset = (uint32_t)(part.data - from->buffer.bytes.at);
    for (const struct hs_piece *piece = HS_RUN_OF(&from->pieces, offset); part.size; piece++) {
        size_t size = piece == &HS_LAST(&from->pieces) ? part.size : piece[1].start - offset;
        HS_TRY(append(sql, hs_sql_place(from, part.data), hs_head(part, size)));
        part = hs_skip(part, size);
        offset += (uint32_t)size;
    }
    return HS_OK;
}

hs_status hs_sql_edit(struct hs_sql *sql, const struct hs_edit *edits, uint32_t count)
{
    if (!count)
        return HS_OK;
    struct hs_sql output = hs_sql_new(sql->buffer.pool);
    output.is_expanded = sql->is_expanded;
    struct hs_bytes text = hs_sql_text(sql);
    const uint8_t *pending = text.data;
    for (const struct hs_edit *edit = edits; edit < edits + count; edit++) {
        if (!edit->replacement)
            continue;
        HS_TRY(hs_sql_copy(&output, sql, hs_between(pending, edit->old.data)));
        HS_TRY(hs_sql_insert(&output, hs_sql_place(sql, edit->old.data), edit->replacement));
        pending = edit->old.data + edit->old.size;
    }
    HS_TRY(hs_sql_copy(&output, sql, hs_between(pending, text.data + text.size)));
    *sql = output;
    return HS_OK;
}

/* Bytes that start a character, which is as near to screen columns as is worth getting. */
static bool starts_character(uint8_t byte)
{
    return (byte & 0xc0) != 0x80;
}

/* The line of a place, then a caret under it. */
static void show_line(struct hs_buffer *message, struct hs_bytes text, const uint8_t *at)
{
    struct hs_bytes lead = hs_after_last(hs_between(text.data, at), '\n');
    struct hs_bytes tail = hs_before(hs_before(hs_between(at, text.data + text.size), "\n"), "\r");
    size_t cut = lead.size > SHOWN_BYTES ? lead.size - SHOWN_BYTES : 0;
    while (cut && !starts_character(lead.data[cut]))
        cut--;
    size_t kept = HS_MIN(tail.size, SHOWN_BYTES);
    while (kept && kept < tail.size && !starts_character(tail.data[kept]))
        kept--;
    lead = hs_skip(lead, cut);

    hs_buffer_format(message, "    %s%.*s%.*s%s\n    %s", cut ? "..." : "", HS_SHOWN(lead),
                     HS_SHOWN(hs_head(tail, kept)), kept < tail.size ? "..." : "", cut ? "   " : "");
    for (size_t i = 0; i < lead.size; i++)
        if (starts_character(lead.data[i]))
            hs_buffer_add_text(message, lead.data[i] == '\t' ? "\t" : " ");
    hs_buffer_add_text(message, "^\n");
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as macros nest, which is limited. */
static void show_frames(struct hs_buffer *message, struct hs_place place)
{
    if (place.call)
        show_frames(message, place.call->place);
    size_t line = 1;
    size_t column = 1;
    for (const uint8_t *byte = place.source->text.data; byte < place.at; byte++) {
        line += *byte == '\n';
        column = *byte == '\n' ? 1 : column + starts_character(*byte);
    }
    hs_buffer_format(message, "  %s \"%s\" line %zu col %zu", place.source->kind, place.source->name, line,
                     column);
    if (place.call)
        hs_buffer_format(message, ", in macro \"%s\"", place.call->macro);
    hs_buffer_add_text(message, "\n");
    show_line(message, place.source->text, place.at);
}

void hs_traceback(struct hs_buffer *message, const struct hs_sql *sql, const uint8_t *at,
                  struct hs_bytes cause)
{
    hs_buffer_reset(message);
    if (hs_starts_with(cause, EXPANSION_HEADING) || hs_starts_with(cause, TRACEBACK_HEADING)) {
        hs_buffer_add(message, hs_before(cause, TRACEBACK_HEADING));
        cause = hs_after(cause, TRACEBACK_HEADING);
    } else if (sql->is_expanded) {
        hs_buffer_add_text(message, EXPANSION_HEADING);
        show_line(message, hs_sql_text(sql), at);
    }
    hs_buffer_add_text(message, TRACEBACK_HEADING);
    show_frames(message, hs_sql_place(sql, at));
    hs_buffer_add(message, cause);
}
