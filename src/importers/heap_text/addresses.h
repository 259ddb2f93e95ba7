/* Turns the addresses of a text profile's stacks into frames, through its memory map and its symbols. */
#ifndef HS_IMPORTERS_HEAP_TEXT_ADDRESSES_H
#define HS_IMPORTERS_HEAP_TEXT_ADDRESSES_H

#include "importers/heap_text/memory_map.h"
#include "importers/heap_text/symbol_section.h"

struct hs_address_reader {
    struct hs_sample_writer *writer;
    struct hs_memory_map map;
    struct hs_symbol_section symbols;
    hs_location_lines functions;
    uint32_t unknown_mapping; /* HS_NONE at first. */
    hs_u32_array stack;       /* Its frames so far, innermost first. */
};

bool hs_is_address_list(struct hs_bytes text);

/* These add to the stack. `name` may be 0. */
hs_status hs_push_address(struct hs_address_reader *reader, uint64_t address, hs_string name,
                          struct hs_source_place place);
hs_status hs_push_return_addresses(struct hs_address_reader *reader, struct hs_bytes list);

/* Gives the stack's callsite, and empties it. */
hs_status hs_end_stack(struct hs_address_reader *reader, uint32_t *callsite);

#endif
