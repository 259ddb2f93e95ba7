#include "importers/profiles/text_file.h"

#include <errno.h>

#include "base/encoding.h"

enum { LONGEST_QUOTE = 60 };

struct hs_lines hs_sniff_lines(struct hs_bytes start, struct hs_sniffed_text *room)
{
    return (struct hs_lines){.text = hs_decode_start(start, room->bytes, sizeof room->bytes)};
}

static hs_status decode(struct hs_store *store, struct hs_pool *pool, struct hs_bytes *text)
{
    size_t size = text->size;
    char *room = hs_realloc(pool, NULL, size / 2, 3);
    if (!room)
        return HS_NOMEM;
    struct hs_encoding encoding = hs_encoding_of(*text);
    struct hs_bytes bytes = hs_skip(*text, encoding.mark_size);
    int error = hs_decode_part(encoding.name, &bytes, room, size / 2 * 3, text);
    if (error != EINVAL)
        return error ? hs_fail_decoding(pool->env, encoding.name, error) : HS_OK;
    *hs_stat(store, HS_STAT_TRUNCATED_INPUT) = 1;
    return hs_warn(store, HS_STAT_TRUNCATED_INPUT, hs_integer((int64_t)size),
                   "the UTF-16 text is cut off inside a character");
}

hs_status hs_open_lines(struct hs_store *store, struct hs_pool *pool, struct hs_bytes file,
                        struct hs_lines *lines)
{
    if (hs_encoding_of(file).name)
        HS_TRY(decode(store, pool, &file));
    if (*hs_stat(store, HS_STAT_TRUNCATED_INPUT))
        while (file.size && !hs_is_line_end(file.data[file.size - 1]))
            file.size--;
    *lines = (struct hs_lines){.text = file};
    return HS_OK;
}

hs_status hs_skip_line(struct hs_store *store, const struct hs_lines *lines, const char *why,
                       struct hs_bytes quoted)
{
    hs_count(store, HS_STAT_TEXT_LINE_SKIPPED);
    return hs_warn(store, HS_STAT_TEXT_LINE_SKIPPED, hs_integer((int64_t)lines->offset),
                   "line %zu is skipped: %s \"%.*s\"", lines->number, why,
                   (int)HS_MIN(quoted.size, LONGEST_QUOTE), (const char *)quoted.data);
}
