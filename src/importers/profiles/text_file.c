#include "importers/profiles/text_file.h"

#include <errno.h>

#include "base/encoding.h"

enum { LONGEST_QUOTE = 60, PIECE_SIZE = 64 << 10, LONGEST_CHARACTER = 4 };

struct hs_lines hs_sniff_lines(struct hs_bytes start, struct hs_sniffed_text *room)
{
    return (struct hs_lines){.text = hs_decode_start(start, room->bytes, sizeof room->bytes)};
}

static hs_status decode_into(struct hs_file *file, struct hs_encoding encoding, struct hs_content *decoded)
{
    struct hs_store *store = file->importers->trackers->store;
    struct hs_content *content = &file->content;
    char *room = hs_realloc(&file->pool, NULL, PIECE_SIZE, 1);
    if (!room)
        return HS_NOMEM;
    for (uint64_t offset = encoding.mark_size; offset < content->size && !content->error;) {
        struct hs_bytes piece = hs_content_at(content, offset, LONGEST_CHARACTER);
        struct hs_bytes rest = piece;
        struct hs_bytes text;
        int error = hs_decode_part(encoding.name, &rest, room, PIECE_SIZE, &text);
        if (error && error != EINVAL)
            return hs_fail_decoding(file->pool.env, encoding.name, error);
        HS_TRY(hs_content_add(decoded, text));
        offset += piece.size - rest.size;
        if (piece.size && rest.size == piece.size) {
            *hs_stat(store, HS_STAT_TRUNCATED_INPUT) = 1;
            return hs_warn(store, HS_STAT_TRUNCATED_INPUT, hs_integer((int64_t)content->size),
                           "the %s text is cut off inside a character", encoding.name);
        }
    }
    return hs_content_status(content, HS_OK);
}

hs_status hs_decode_text_file(struct hs_file *file)
{
    struct hs_encoding encoding = hs_encoding_of(hs_content_at(&file->content, 0, HS_SNIFF_SIZE));
    if (!encoding.name)
        return HS_OK;
    struct hs_content decoded = hs_content_new(&file->pool);
    hs_status status = decode_into(file, encoding, &decoded);
    hs_content_close(&file->content);
    file->content = decoded;
    return status;
}

static uint64_t end_of_whole_lines(struct hs_content *content)
{
    for (uint64_t end = content->size; end > 0 && !content->error;) {
        uint64_t start = end - HS_MIN(end, PIECE_SIZE);
        struct hs_bytes piece = hs_head(hs_content_at(content, start, end - start), (size_t)(end - start));
        for (; piece.size; piece.size--)
            if (hs_is_line_end(piece.data[piece.size - 1]))
                return start + piece.size;
        end = start;
    }
    return 0;
}

hs_status hs_open_text_file(struct hs_file *file, struct hs_text_file *lines)
{
    HS_TRY(hs_decode_text_file(file));
    bool is_cut = *hs_stat(file->importers->trackers->store, HS_STAT_TRUNCATED_INPUT) != 0;
    *lines = (struct hs_text_file){.content = &file->content,
                                   .end = is_cut ? end_of_whole_lines(&file->content) : file->content.size};
    return HS_OK;
}

hs_status hs_open_ended_text_file(struct hs_file *file, struct hs_text_file *lines)
{
    HS_TRY(hs_decode_text_file(file));
    *lines = (struct hs_text_file){.content = &file->content, .end = end_of_whole_lines(&file->content)};
    return lines->end == file->content.size ? HS_OK
                                            : hs_note_cut(file->importers->trackers->store,
                                                          file->content.size, "the last line is cut off");
}

bool hs_read_text_line(struct hs_text_file *lines, struct hs_bytes *line)
{
    for (uint64_t wanted = 1; lines->next < lines->end;) {
        uint64_t left = lines->end - lines->next;
        struct hs_bytes bytes = hs_content_at(lines->content, lines->next, wanted);
        struct hs_lines seen = {.text = hs_head(bytes, (size_t)HS_MIN(left, bytes.size))};
        if (!seen.text.size)
            break;
        bool has_line = hs_next_line(&seen, line);
        /* A line at the window's edge may go on, if only with the line feed after its carriage return. */
        bool is_whole = seen.next < seen.text.size || seen.text.size == left;
        lines->offset = lines->next + seen.offset;
        lines->next += is_whole ? seen.next : seen.offset;
        lines->number += seen.number - !is_whole;
        if (is_whole)
            return has_line;
        wanted = 2 * (uint64_t)(seen.text.size - seen.offset);
    }
    return false;
}

bool hs_read_text_content(struct hs_text_file *lines, struct hs_bytes *line)
{
    while (hs_read_text_line(lines, line))
        if (line->data[0] != '#')
            return true;
    return false;
}

hs_status hs_skip_line(struct hs_store *store, const struct hs_text_file *lines, const char *why,
                       struct hs_bytes quoted)
{
    hs_count(store, HS_STAT_TEXT_LINE_SKIPPED);
    return hs_warn(store, HS_STAT_TEXT_LINE_SKIPPED, hs_integer((int64_t)lines->offset),
                   "line %zu is skipped: %s \"%.*s\"", lines->number, why,
                   (int)HS_MIN(quoted.size, LONGEST_QUOTE), (const char *)quoted.data);
}

hs_status hs_note_cut(struct hs_store *store, uint64_t offset, const char *message)
{
    int64_t *is_cut = hs_stat(store, HS_STAT_TRUNCATED_INPUT);
    if (*is_cut)
        return HS_OK;
    *is_cut = 1;
    return hs_warn(store, HS_STAT_TRUNCATED_INPUT, hs_integer((int64_t)offset), "%s", message);
}
