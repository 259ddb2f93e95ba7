#include "importers/profiles/json_file.h"

#include "importers/profiles/text_file.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { LONGEST_QUOTE = 40 };

bool hs_json_start_has(struct hs_bytes start, const char *text)
{
    struct hs_sniffed_text room;
    struct hs_lines lines = hs_sniff_lines(start, &room);
    struct hs_bytes line;
    return hs_next_line(&lines, &line) && hs_starts_with(line, "{") && hs_contains(lines.text, text);
}

hs_status hs_read_json_file(struct hs_file *file, struct hs_json *json)
{
    struct hs_store *store = file->importers->trackers->store;
    struct hs_content *content = &file->content;
    HS_TRY(hs_decode_text_file(file));
    size_t mark_size = strlen(BYTE_ORDER_MARK);
    uint64_t start = hs_starts_with(hs_content_at(content, 0, mark_size), BYTE_ORDER_MARK) ? mark_size : 0;
    for (uint64_t offset = start; offset < content->size && !content->error && !json->is_malformed;) {
        struct hs_bytes piece = hs_content_at(content, offset, 1);
        HS_TRY(hs_check_cancelled(file->pool.env));
        HS_TRY(hs_json_feed(json, piece));
        offset += piece.size;
    }
    HS_TRY(hs_json_end(json));
    if (!json->is_malformed)
        return json->is_whole ? HS_OK : hs_note_cut(store, content->size, "the JSON is cut off");
    hs_count(store, HS_STAT_DAMAGED_INPUT);
    return hs_warn(store, HS_STAT_DAMAGED_INPUT, hs_integer((int64_t)(start + json->offset)),
                   "the JSON is malformed, and the rest of it is skipped");
}

hs_status hs_read_json_amount(struct hs_store *store, enum hs_json_token token, struct hs_bytes text,
                              double *amount)
{
    enum { MOST_DIGITS = 30 };
    struct hs_bytes digits = hs_before(text, ".");
    *amount = 0;
    if (token == HS_JSON_END)
        return HS_OK;
    if (token != HS_JSON_NUMBER || digits.size > MOST_DIGITS || hs_starts_with(text, "-") ||
        hs_contains(text, "e") || hs_contains(text, "E")) {
        hs_count(store, HS_STAT_DAMAGED_INPUT);
        return hs_warn(store, HS_STAT_DAMAGED_INPUT, HS_NULL, "an amount was expected, not \"%.*s\"",
                       (int)HS_MIN(text.size, LONGEST_QUOTE), text.size ? (const char *)text.data : "");
    }
    for (size_t i = 0; i < digits.size; i++)
        *amount = *amount * 10 + (digits.data[i] - '0');
    return HS_OK;
}
