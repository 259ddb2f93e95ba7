#include "importers/archives/archive_end.h"

enum { TAR_BLOCK = 512 };

/* A zip file's last record has the number of its entries, and a comment of up to 64 KiB may follow. */
enum { END_RECORD_SIZE = 22, ENTRY_COUNT_AT = 10, TAIL_SIZE = END_RECORD_SIZE + UINT16_MAX };

hs_status hs_archive_end_add(struct hs_archive_end *end, struct hs_bytes bytes)
{
    size_t content = bytes.size;
    while (content && !bytes.data[content - 1])
        content--;
    if (content)
        end->content_size = end->size + (int64_t)content;
    end->size += (int64_t)bytes.size;

    hs_u8_array *tail = &end->tail.bytes;
    if (bytes.size >= TAIL_SIZE) {
        tail->count = 0;
        bytes = hs_skip(bytes, bytes.size - TAIL_SIZE);
    } else if (tail->count / 2 > TAIL_SIZE) {
        memmove(tail->at, tail->at + tail->count - TAIL_SIZE, TAIL_SIZE);
        tail->count = TAIL_SIZE;
    }
    hs_buffer_add(&end->tail, bytes);
    return end->tail.status;
}

const char *hs_tar_end_trouble(const struct hs_archive_end *end, int64_t marker_at)
{
    if (end->content_size > marker_at)
        return "data follows its end marker";
    return end->size < marker_at + TAR_BLOCK ? "it has no end marker" : NULL;
}

const char *hs_zip_end_trouble(const struct hs_archive_end *end, uint64_t entries_read)
{
    for (size_t after = end->tail.bytes.count; after >= END_RECORD_SIZE; after--) {
        const uint8_t *record = end->tail.bytes.at + after - END_RECORD_SIZE;
        if (memcmp(record, "PK\5\6", strlen("PK\5\6")) != 0)
            continue;
        unsigned listed = record[ENTRY_COUNT_AT] | (unsigned)record[ENTRY_COUNT_AT + 1] << 8;
        bool is_elsewhere = listed == UINT16_MAX; /* In a record of zip64. */
        return !is_elsewhere && listed > entries_read ? "it lists members that are not found" : NULL;
    }
    return "it has no list of members";
}
