#include "tables/snapshots.h"

#include "base/lines.h"
#include "tables/graph.h"

enum {
    ESCAPE_SIZE = 6,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATES = 0x400,
    REPLACEMENT = 0xfffd
};

/* The code unit of the \u escape that `text` starts with, or HS_NONE. */
static uint32_t escaped_unit(struct hs_bytes text)
{
    struct hs_bytes digits = hs_skip(hs_head(text, ESCAPE_SIZE), 2);
    uint64_t unit;
    const bool is_escape = text.size >= ESCAPE_SIZE && hs_starts_with(text, "\\u");
    return is_escape && hs_take_hex(&digits, &unit) ? (uint32_t)unit : HS_NONE;
}

static uint32_t take_code_point(struct hs_bytes *text)
{
    const uint32_t unit = escaped_unit(*text);
    *text = hs_skip(*text, ESCAPE_SIZE);
    if (unit - HIGH_SURROGATE >= 2 * SURROGATES)
        return unit;
    const uint32_t low = escaped_unit(*text) - LOW_SURROGATE;
    if (unit >= LOW_SURROGATE || low >= SURROGATES)
        return REPLACEMENT;
    *text = hs_skip(*text, ESCAPE_SIZE);
    return 0x10000 + (unit - HIGH_SURROGATE) * SURROGATES + low;
}

static uint8_t *put_utf_8(uint8_t *out, uint32_t point)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (uint8_t)(leads[more] | point >> 6 * more);
    while (more--)
        *out++ = (uint8_t)(0x80 | (point >> 6 * more & 0x3f));
    return out;
}

static uint8_t unescaped(uint8_t letter)
{
    static const char letters[] = "bfnrt";
    const char *found = memchr(letters, letter, sizeof letters - 1);
    return found ? (uint8_t) "\b\f\n\r\t"[found - letters] : letter;
}

/* In place, as nothing grows. A search reads millions of texts, and yajl would need a parser for each. */
static struct hs_bytes unescape(uint8_t *start, struct hs_bytes text)
{
    if (!memchr(text.data, '\\', text.size))
        return text;
    uint8_t *out = start;
    while (text.size) {
        const bool is_escape = text.data[0] == '\\' && text.size > 1;
        if (is_escape && escaped_unit(text) != HS_NONE) {
            out = put_utf_8(out, take_code_point(&text));
        } else {
            *out++ = is_escape ? unescaped(text.data[1]) : text.data[0];
            text = hs_skip(text, 1 + is_escape);
        }
    }
    return hs_bytes_at(start, (size_t)(out - start));
}

struct hs_bytes hs_read_snapshot_text(const struct hs_graph *graph, uint32_t file, uint32_t text)
{
    struct hs_dump_files *files = graph->values.files;
    const uint64_t begin = (uint64_t)hs_ints_get(&graph->snapshots.text_ends, text - 1);
    const uint64_t size = (uint64_t)hs_ints_get(&graph->snapshots.text_ends, text) - 1 - begin;
    hs_u8_array *room = &hs_buffer_reset(&files->text)->bytes;
    if (files->failure == HS_OK)
        files->failure = HS_RESERVE(files->pool, room, size);
    if (files->failure != HS_OK)
        return hs_text("");
    hs_read_dump(files, (struct hs_file_place){file, begin}, room->at, size);
    return unescape(room->at, hs_after(hs_bytes_at(room->at, size), "\""));
}

struct hs_bytes hs_text_of_node(const struct hs_graph *graph, uint32_t object)
{
    const struct hs_snapshots *all = &graph->snapshots;
    if (!hs_bits_has(&all->with_text.bits, object))
        return HS_ABSENT;
    return hs_read_snapshot_text(graph, HS_RUN_OF(&all->rows, object)->file,
                                 all->texts.at[hs_marks_below(&all->with_text, object)]);
}

uint32_t hs_node_id(const struct hs_graph *graph, uint32_t object)
{
    const struct hs_snapshot *snapshot = HS_RUN_OF(&graph->snapshots.rows, object);
    return graph->snapshots.node_ids.at[snapshot->first_node + (object - snapshot->first_object)];
}

uint32_t hs_key_of(const struct hs_graph *graph, uint32_t reference)
{
    const uint32_t own = graph->own_fields.at[hs_marks_below(&graph->named, reference)];
    return own == HS_NONE ? HS_NONE : hs_element_index(own);
}
