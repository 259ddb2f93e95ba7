#include "importers/jfr/chunk.h"

#include <math.h>

#include "importers/jfr/schema.h"
#include "tables/hprof_format.h"

/* Where the header has its big-endian fields. The state is 0 once the JVM has finished the chunk. */
enum {
    SIZE_AT = 8,
    TIME_AT = 32,
    DURATION_AT = 40,
    TICKS_AT = 48,
    FREQUENCY_AT = 56,
    STATE_AT = 64,
    HEADER_SIZE = 68
};
enum { METADATA, CONSTANTS };
enum { LONGEST_OPENING = 18, LONGEST_RECORD = 1 << 30, STEPS_PER_BYTE = 256 };

struct record {
    uint64_t type, body, end;
};

bool hs_is_jfr_header(struct hs_bytes bytes)
{
    enum { VERSION_AT = 5 };
    return bytes.size > VERSION_AT + 1 && memcmp(bytes.data, "FLR\0", VERSION_AT) == 0 &&
           (bytes.data[VERSION_AT] == 1 || bytes.data[VERSION_AT] == 2) && !bytes.data[VERSION_AT + 1];
}

uint64_t hs_find_jfr_chunk(struct hs_content *file, uint64_t offset)
{
    for (; offset < file->size; offset++)
        if (hs_is_jfr_header(hs_content_at(file, offset, SIZE_AT)))
            break;
    return offset;
}

hs_status hs_note_jfr_damage(struct hs_store *store, enum hs_stat stat, uint64_t offset, const char *message)
{
    *hs_stat(store, stat) = stat == HS_STAT_TRUNCATED_INPUT ? 1 : *hs_stat(store, stat) + 1;
    return hs_warn(store, stat, hs_integer((int64_t)offset), "%s", message);
}

/* False unless it is whole by the chunk's end. */
static bool find_record(const struct hs_jfr_chunk *chunk, uint64_t offset, struct record *record)
{
    if (offset >= chunk->end)
        return false;
    const struct hs_bytes start = hs_content_at(chunk->file, offset, LONGEST_OPENING);
    struct hs_bytes rest = start;
    uint64_t size;
    if (hs_is_jfr_header(start) || !hs_jfr_take_varint(&rest, &size) ||
        !hs_jfr_take_varint(&rest, &record->type))
        return false;
    record->body = offset + start.size - rest.size;
    record->end = offset + size;
    return size <= HS_MIN(chunk->end - offset, LONGEST_RECORD) && record->body <= record->end;
}

static struct hs_bytes body_of(const struct hs_jfr_chunk *chunk, struct record record)
{
    const uint64_t size = record.end - record.body;
    return hs_head(hs_content_at(chunk->file, record.body, size), (size_t)size);
}

/* Ends the chunk at its last whole record. Each metadata record has all the types so far. */
static hs_status read_schema(struct hs_jfr_chunk *chunk, bool *is_sound)
{
    struct record metadata = {0};
    uint64_t offset = chunk->start + HEADER_SIZE;
    for (struct record record; find_record(chunk, offset, &record); offset = record.end)
        if (record.type == METADATA)
            metadata = record;
    chunk->end = offset;
    chunk->schema.steps_left = STEPS_PER_BYTE * (chunk->end - chunk->start);
    if (metadata.end)
        HS_TRY(hs_jfr_read_metadata(&chunk->schema, body_of(chunk, metadata), is_sound));
    offset = chunk->start + HEADER_SIZE;
    for (struct record record; chunk->schema.types.count && find_record(chunk, offset, &record);
         offset = record.end) {
        HS_TRY(hs_check_cancelled(chunk->schema.pool->env));
        if (record.type == CONSTANTS)
            HS_TRY(hs_jfr_read_constants(&chunk->schema, body_of(chunk, record), is_sound));
    }
    return HS_OK;
}

static int64_t field_at(struct hs_bytes header, size_t place)
{
    return HS_MAX((int64_t)hs_load_big_endian(header.data + place, sizeof(int64_t)), 0);
}

hs_status hs_open_jfr_chunk(struct hs_jfr_chunk *chunk, struct hs_pool *pool)
{
    const uint64_t room = chunk->file->size - chunk->start;
    const struct hs_bytes header = hs_content_at(chunk->file, chunk->start, HEADER_SIZE);
    chunk->schema = (struct hs_jfr_schema){pool};
    chunk->end = chunk->next = chunk->file->size;
    if (header.size < HEADER_SIZE)
        return hs_note_jfr_damage(chunk->store, HS_STAT_TRUNCATED_INPUT, chunk->start,
                                  "the recording is cut off in a chunk's header");
    const uint64_t size = (uint64_t)field_at(header, SIZE_AT);
    const bool is_unfinished = header.data[STATE_AT] || size <= HEADER_SIZE;
    chunk->start_ts = field_at(header, TIME_AT);
    chunk->end_ts = chunk->start_ts + HS_MIN(field_at(header, DURATION_AT), INT64_MAX - chunk->start_ts);
    chunk->start_ticks = field_at(header, TICKS_AT);
    chunk->ticks_per_second = field_at(header, FREQUENCY_AT);
    if (size > HEADER_SIZE && size <= room)
        chunk->end = chunk->start + size;

    const uint64_t stated_end = chunk->end;
    bool is_sound = true;
    HS_TRY(read_schema(chunk, &is_sound));
    const bool is_whole = !is_unfinished && size <= room && chunk->end == stated_end;
    chunk->next = is_whole ? chunk->end : hs_find_jfr_chunk(chunk->file, chunk->end);
    if (is_unfinished)
        HS_TRY(hs_note_jfr_damage(
            chunk->store, HS_STAT_TRUNCATED_INPUT, chunk->end,
            "the JVM did not finish the recording, as when it is killed, so the last events are missing"));
    else if (size > room)
        HS_TRY(hs_note_jfr_damage(chunk->store, HS_STAT_TRUNCATED_INPUT, chunk->end,
                                  "the recording is cut off, so events or their stacks are missing"));
    else if (!is_whole)
        HS_TRY(hs_note_jfr_damage(chunk->store, HS_STAT_DAMAGED_INPUT, chunk->end,
                                  "a record is damaged, and the rest of its chunk is skipped"));
    if (is_sound && (chunk->schema.types.count || !is_whole))
        return HS_OK;
    return hs_note_jfr_damage(
        chunk->store, HS_STAT_MALFORMED_MESSAGE, chunk->start,
        "a chunk's types or constants are damaged, so events or their stacks are missing");
}

bool hs_next_jfr_event(struct hs_jfr_chunk *chunk, uint64_t *offset, struct hs_jfr_value *event)
{
    *offset = HS_MAX(*offset, chunk->start + HEADER_SIZE);
    for (struct record record; find_record(chunk, *offset, &record);) {
        *offset = record.end;
        if (record.type > CONSTANTS) {
            *event =
                (struct hs_jfr_value){hs_jfr_type_of(&chunk->schema, record.type), body_of(chunk, record)};
            return true;
        }
    }
    return false;
}

int64_t hs_jfr_time(const struct hs_jfr_chunk *chunk, int64_t ticks)
{
    double since_start = (double)hs_wrapping_subtract(ticks, chunk->start_ticks) * 1e9 /
                         (double)HS_MAX(chunk->ticks_per_second, 1);
    return hs_wrapping_add(chunk->start_ts, llround(fmax(fmin(since_start, 0x1p62), -0x1p62)));
}
