#include "importers/gzip_members.h"

#include <libdeflate.h>

#include "base/array.h"
#include "base/parallel.h"
#include "base/pipeline.h"

/* In parts. A member may reach into the tail of the input, which is kept for the next round. */
enum { ROUND = 48, TAIL = 6, LONGEST_CONTENT = 8, SLOT_ROOM = 2 * LONGEST_CONTENT };
enum { SLOTS_PER_THREAD = 2, MOST_FALSE_STARTS = 4 };
enum { FLAGS_OFFSET = 3, HAS_HEADER_CHECKSUM = 2 };

#define MAGIC "\x1f\x8b\x08"

/* Members that follow each other, and their content. */
struct slot {
    struct libdeflate_decompressor *inflater;
    uint8_t *content;
    size_t begin, end, content_size; /* The first two are places in `held`. */
};

struct hs_gzip_members {
    struct hs_pool *pool;
    struct hs_decompressor *stream;
    struct hs_decompressor_sink sink;
    size_t part_size;
    bool is_past_first; /* Most files have only one member, and are streamed. */
    hs_u8_array held;
    size_t round_end; /* Members that start before this are due. */
    uint32_t slot_count;
    struct slot slots[HS_MOST_PIPELINE_SLOTS];
};

hs_status hs_gzip_members_open(struct hs_pool *pool, struct hs_decompressor *stream,
                               struct hs_decompressor_sink sink, uint32_t part_size,
                               struct hs_gzip_members **out)
{
    *out = hs_alloc(pool, 1, sizeof **out);
    if (!*out)
        return HS_NOMEM;
    **out = (struct hs_gzip_members){pool, stream, sink, part_size};
    return HS_OK;
}

static struct hs_bytes held_from(const struct hs_gzip_members *members, size_t place)
{
    return hs_skip(hs_bytes_at(members->held.at, members->held.count), place);
}

/* Fills the slot with the sound members from `begin` on that start before `end`, while there is room. */
static void inflate_members(const struct hs_gzip_members *members, struct slot *slot, size_t begin,
                            size_t end)
{
    const size_t room = LONGEST_CONTENT * members->part_size;
    slot->begin = slot->end = begin;
    slot->content_size = 0;
    while (slot->end < end && slot->content_size <= room) {
        const struct hs_bytes input = held_from(members, slot->end);
        size_t consumed;
        size_t produced;
        /* libdeflate would skip the checksum of a header. */
        if (input.size <= FLAGS_OFFSET || input.data[FLAGS_OFFSET] & HAS_HEADER_CHECKSUM ||
            libdeflate_gzip_decompress_ex(slot->inflater, input.data, input.size,
                                          slot->content + slot->content_size, room, &consumed,
                                          &produced) != LIBDEFLATE_SUCCESS)
            return;
        slot->end += consumed;
        slot->content_size += produced;
    }
}

static size_t end_of_part(const struct hs_gzip_members *members, uint32_t part)
{
    return HS_MIN((part + 1) * members->part_size, members->round_end);
}

static void inflate_part(void *context, uint32_t part)
{
    struct hs_gzip_members *members = context;
    struct slot *slot = &members->slots[part % members->slot_count];
    const size_t end = end_of_part(members, part);
    size_t place = part * members->part_size;
    slot->begin = slot->end = 0;
    for (unsigned tries = 0; tries < MOST_FALSE_STARTS && slot->begin == slot->end && place < end; tries++) {
        const struct hs_bytes input = hs_head(held_from(members, place), end - place + strlen(MAGIC) - 1);
        const uint8_t *found = memmem(input.data, input.size, MAGIC, strlen(MAGIC));
        if (!found)
            return;
        place += (size_t)(found - input.data);
        inflate_members(members, slot, place++, end);
    }
}

/* Passes on the input from *place to the end of a part or further. The slot has what a thread made of the
 * part. */
static hs_status pass_on_part(struct hs_gzip_members *members, struct slot *slot, size_t end, size_t *place)
{
    while (*place < end) {
        HS_TRY(hs_check_cancelled(members->pool->env));
        const bool is_between = hs_is_between_members(members->stream);
        if (is_between && (slot->begin != *place || slot->end == *place))
            inflate_members(members, slot, *place, end);
        if (is_between && slot->end > *place) {
            *place = slot->end;
            if (slot->content_size)
                HS_TRY(members->sink.write(members->sink.context,
                                           hs_bytes_at(slot->content, slot->content_size)));
        } else {
            struct hs_bytes input = hs_head(held_from(members, *place), end - *place);
            HS_TRY(hs_decompress_member(members->stream, &input));
            *place = end - input.size;
        }
    }
    return HS_OK;
}

static hs_status make_slots(struct hs_gzip_members *members, uint32_t count)
{
    const uint64_t limit = members->pool->env->memory_limit;
    const size_t room = SLOT_ROOM * members->part_size;
    if (limit)
        count = (uint32_t)HS_MIN(count, limit / 16 / room);
    for (; members->slot_count < HS_MIN(count, HS_MOST_PIPELINE_SLOTS); members->slot_count++) {
        struct slot *slot = &members->slots[members->slot_count];
        slot->content = hs_realloc(members->pool, NULL, room, 1);
        slot->inflater = slot->content ? libdeflate_alloc_decompressor() : NULL;
        if (!slot->inflater)
            return HS_NOMEM;
    }
    return HS_OK;
}

/* Passes on the members that start before `end`, and keeps the rest. */
static hs_status run_round(struct hs_gzip_members *members, size_t end)
{
    const uint32_t parts = (uint32_t)((end + members->part_size - 1) / members->part_size);
    const unsigned threads = parts > 1 ? hs_thread_count(members->pool->env) : 1;
    HS_TRY(make_slots(members, threads > 1 ? HS_MIN(parts, SLOTS_PER_THREAD * threads) : 1));
    members->round_end = end;
    struct hs_pipeline pipeline;
    hs_pipeline_start(&pipeline, threads, parts, members->slot_count, inflate_part, members);
    hs_status status = HS_OK;
    size_t place = 0;
    for (uint32_t part = 0; part < parts && status == HS_OK; part++) {
        hs_pipeline_take(&pipeline, part);
        status = pass_on_part(members, &members->slots[part % members->slot_count],
                              end_of_part(members, part), &place);
    }
    hs_pipeline_stop(&pipeline);
    members->held.count -= (uint32_t)place;
    memmove(members->held.at, members->held.at + place, members->held.count);
    return status;
}

/* Speed is not worth running into the memory limit. */
static bool can_hold_input(const struct hs_gzip_members *members)
{
    const uint64_t limit = members->pool->env->memory_limit;
    return !limit || limit / 8 >= (ROUND + TAIL) * members->part_size;
}

hs_status hs_gzip_members_feed(struct hs_gzip_members *members, struct hs_bytes bytes)
{
    const size_t full = (ROUND + TAIL) * members->part_size;
    while (bytes.size && !members->is_past_first) {
        HS_TRY(hs_decompress_member(members->stream, &bytes));
        members->is_past_first = hs_is_between_members(members->stream) && can_hold_input(members);
    }
    while (bytes.size) {
        const struct hs_bytes taken = hs_head(bytes, full - members->held.count);
        HS_TRY(HS_APPEND(members->pool, &members->held, taken.data, taken.size));
        bytes = hs_skip(bytes, taken.size);
        if (members->held.count == full)
            HS_TRY(run_round(members, ROUND * members->part_size));
    }
    return HS_OK;
}

hs_status hs_gzip_members_end(struct hs_gzip_members *members)
{
    if (members->held.count)
        HS_TRY(run_round(members, members->held.count));
    hs_gzip_members_close(members);
    return HS_OK;
}

void hs_gzip_members_close(struct hs_gzip_members *members)
{
    if (!members)
        return;
    for (; members->slot_count; members->slot_count--) {
        libdeflate_free_decompressor(members->slots[members->slot_count - 1].inflater);
        hs_free(members->pool, members->slots[members->slot_count - 1].content);
    }
    hs_free(members->pool, members->held.at);
    members->held = (hs_u8_array){0};
}
