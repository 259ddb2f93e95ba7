#include "importers/hprof/scouts.h"

enum { FEWEST_PARTS = 8, PARTS_PER_THREAD = 128 };

/* A walk from a false start soon fails or falls in with the true records, so it starts before its part. */
enum { LEAD = 512, CONVINCING_RECORDS = 4, LONGEST_SEARCH = 32 << 10 };

/* Whether objects follow each other from here on. It stays within the window. */
static bool starts_objects(struct hs_window *window, uint64_t offset, unsigned id_size)
{
    for (unsigned found = 0; found < CONVINCING_RECORDS; found++) {
        if (!hs_window_has(window, offset))
            return false;
        const uint8_t tag = *hs_window_at(window, offset);
        if (found && tag == HS_HPROF_SEGMENT) {
            offset += HS_HPROF_RECORD_HEADER;
            continue;
        }
        if (tag == HS_HPROF_CLASS || !(hs_is_object_tag(tag) || (found && tag == HS_HPROF_HEAP)))
            return false;
        const struct hs_heap_record record = hs_read_heap_record(window, offset, id_size, false);
        if (!record.size || !record.header.id)
            return false;
        offset += record.size;
    }
    return true;
}

/* The first record or segment from `begin` on, or 0 if there is no telling. */
static uint64_t guess_start(struct hs_window *window, uint64_t from, uint64_t begin, unsigned id_size)
{
    hs_window_slide(window, from);
    uint64_t offset = from;
    for (; !starts_objects(window, offset, id_size); offset++)
        if (offset - from == LONGEST_SEARCH)
            return 0;
    while (offset < begin) {
        const uint64_t size = *hs_window_at(window, offset) == HS_HPROF_SEGMENT
                                  ? HS_HPROF_RECORD_HEADER
                                  : hs_read_heap_record(window, offset, id_size, false).size;
        if (!size)
            return 0;
        offset += size;
    }
    return offset;
}

static HS_ALWAYS_INLINE hs_status walk(struct hs_pool *pool, struct hs_window *window, uint64_t offset,
                                       uint64_t end, unsigned id_size, struct hs_stretch *out)
{
    struct hs_stretch stretch = {.span = {offset, offset}};
    struct hs_tally tally = {0};
    uint64_t limit = window->end; /* Of the segment, once that is known. */
    while (offset < end) {
        const uint8_t *at = hs_window_at(window, offset);
        if (*at == HS_HPROF_SEGMENT) {
            const uint64_t body = offset + HS_HPROF_RECORD_HEADER;
            const uint64_t segment_end = body + hs_load_u4(at + 5);
            if ((stretch.segment_count && offset != limit) || segment_end == body ||
                segment_end > window->end)
                break;
            if (!stretch.segment_count++)
                stretch.first_segment = offset;
            stretch.last_segment = offset;
            stretch.last_segment_end = limit = segment_end;
            offset = body;
            continue;
        }
        const struct hs_heap_record record = hs_read_heap_record(window, offset, id_size, false);
        if (!record.size || record.size > limit - offset)
            break;
        hs_tally_record(&tally, &stretch.span, &record);
        if (!hs_is_object_tag(record.header.tag))
            stretch.has_plain_records = true;
        else if (record.header.tag == HS_HPROF_CLASS)
            HS_TRY(HS_PUSH(pool, &stretch.class_offsets, offset));
        offset += record.size;
    }
    stretch.span.end = offset;
    stretch.tally = tally;
    *out = stretch;
    return window->failure;
}

static hs_status scout(void *context, uint32_t part, struct hs_worker *worker)
{
    const struct hs_scouts *scouts = context;
    const struct hs_section *section = scouts->section;
    if (!worker->state) {
        worker->state = hs_alloc(&worker->pool, 1, sizeof(struct hs_window));
        if (!worker->state)
            return HS_NOMEM;
        HS_TRY(hs_window_open_beside(worker->state, section->window, &worker->pool));
    }
    struct hs_window *window = worker->state;
    const uint64_t begin = scouts->start + (uint64_t)part * section->span_size;
    const uint64_t end = window->horizon = HS_MIN(begin + section->span_size, window->end);
    const uint64_t offset =
        part ? guess_start(window, begin - HS_MIN(LEAD, begin - scouts->start), begin, section->id_size)
             : begin;
    if (!offset || offset >= end)
        return window->failure;
    struct hs_stretch *stretch = &scouts->stretches[part];
    return section->id_size == 8 ? walk(&worker->pool, window, offset, end, 8, stretch)
                                 : walk(&worker->pool, window, offset, end, 4, stretch);
}

hs_status hs_send_scouts(struct hs_scouts *scouts, uint64_t offset)
{
    const struct hs_section *section = scouts->section;
    const uint64_t parts = (section->window->end - offset + section->span_size - 1) / section->span_size;
    /* The section may end anywhere, so they go further each time. */
    const uint64_t most = HS_MIN(HS_MAX(FEWEST_PARTS, 2 * (uint64_t)scouts->count),
                                 (uint64_t)PARTS_PER_THREAD * hs_thread_count(scouts->pool.env));
    hs_pool_clear(&scouts->pool);
    scouts->start = offset;
    scouts->count = (uint32_t)HS_MIN(parts, most);
    scouts->stretches = hs_alloc(&scouts->pool, scouts->count, sizeof *scouts->stretches);
    return scouts->stretches ? hs_parallel_for(&scouts->pool, scouts->count, scout, scouts) : HS_NOMEM;
}
