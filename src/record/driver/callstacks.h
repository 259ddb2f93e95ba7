/* Turns a ledger's stacks into the interned callstacks of one sequence. Stacks with the same frames share an
 * id, because Perfetto miscounts two ids on one callsite. */
#ifndef RECORD_DRIVER_CALLSTACKS_H
#define RECORD_DRIVER_CALLSTACKS_H

#include "base/map.h"
#include "base/string_set.h"
#include "record/driver/ledger_view.h"
#include "record/driver/trace_file.h"

struct callstacks {
    struct hs_pool *pool;
    /* Each is numbered by its encoding. */
    struct hs_strings function_names, paths, build_ids, mappings, frames, stacks;
    struct hs_map frame_of_address;
    uint64_t layout;              /* That frame_of_address holds for. */
    struct hs_buffer definitions; /* An InternedData, to be written before its ids are used. */
    struct hs_buffer entry, message, stack;
};

struct callstacks callstacks_new(struct hs_pool *pool);

/* `modules` are the ledger's module records, oldest first. `tag` may be 0. Returns 0 if `stack` is no stack.
 */
uint32_t callstacks_intern(struct callstacks *callstacks, const struct ledger_view *ledger,
                           const hs_u32_array *modules, uint32_t stack, uint32_t tag);

#endif
