#include "importers/heap_text/addresses.h"

bool hs_is_address_list(struct hs_bytes text)
{
    for (uint64_t address; hs_take_hex(&text, &address);)
        if (text.size && !hs_is_blank(text.data[0]))
            return false;
    return !text.size;
}

static hs_status find_mapping(struct hs_address_reader *reader, uint64_t address, uint32_t *mapping)
{
    struct hs_store *store = reader->writer->trackers->store;
    *mapping = hs_find_mapping(&reader->map, &store->stacks, address);
    if (*mapping != HS_NONE)
        return HS_OK;
    if (reader->unknown_mapping == HS_NONE)
        HS_TRY(hs_add_synthetic_mapping(store, HS_UNKNOWN_NAME, &reader->unknown_mapping));
    *mapping = reader->unknown_mapping;
    return HS_OK;
}

hs_status hs_push_address(struct hs_address_reader *reader, uint64_t address, hs_string name,
                          struct hs_source_place place)
{
    struct hs_trackers *trackers = reader->writer->trackers;
    uint32_t mapping;
    uint32_t frame;
    if (!name)
        HS_TRY(hs_intern_text(trackers->store, HS_UNKNOWN_NAME, &name));
    HS_TRY(find_mapping(reader, address, &mapping));
    int64_t rel_pc =
        hs_wrapping_subtract((int64_t)address, trackers->store->stacks.mappings.at[mapping].start);
    HS_TRY(hs_track_frame(&trackers->stacks, mapping, rel_pc, name, place, &frame));
    return HS_PUSH(reader->writer->pool, &reader->stack, frame);
}

/* The byte before a return address is in the call. */
static hs_status push_return_address(struct hs_address_reader *reader, uint64_t address)
{
    struct hs_sample_writer *writer = reader->writer;
    HS_TRY(hs_look_up_symbol(writer->trackers->store, writer->pool, &reader->symbols, address,
                             !reader->stack.count, &reader->functions));
    if (!reader->functions.count)
        return hs_push_address(reader, address - 1, 0, (struct hs_source_place){0});
    uint32_t mapping;
    uint32_t frame;
    HS_TRY(find_mapping(reader, address - 1, &mapping));
    HS_TRY(hs_track_location(writer, mapping, address - 1, &reader->functions, &frame));
    return HS_PUSH(writer->pool, &reader->stack, frame);
}

hs_status hs_push_return_addresses(struct hs_address_reader *reader, struct hs_bytes list)
{
    for (uint64_t address; hs_take_hex(&list, &address);)
        HS_TRY(push_return_address(reader, address));
    return HS_OK;
}

hs_status hs_end_stack(struct hs_address_reader *reader, uint32_t *callsite)
{
    HS_TRY(hs_track_stack(&reader->writer->trackers->stacks, &reader->stack, callsite));
    reader->stack.count = 0;
    return *callsite == HS_NONE ? hs_unknown_stack(reader->writer, callsite) : HS_OK;
}
