/* Turns a trace's call stacks into mapping, frame and callsite rows. Whatever is missing or impossible is
 * counted, and the stack that needs it gives HS_NONE. */
#ifndef HS_IMPORTERS_PERFETTO_CALLSTACKS_H
#define HS_IMPORTERS_PERFETTO_CALLSTACKS_H

#include "importers/perfetto/state.h"

struct hs_stack_step {
    uint64_t frame_id;
    uint32_t callsite;
};

/* Rows by the trace's ids. */
struct hs_stack_rows {
    struct hs_id_map mappings, frames, callsites;
    HS_ARRAY(struct hs_stack_step) previous; /* The stack resolved last, by depth. */
};

/* The interned stacks of one epoch, as one process uses them. Their rows are made at first use. */
struct hs_process_stacks {
    struct hs_epoch *epoch;
    struct hs_stack_rows rows;
};

hs_status hs_process_stacks(struct hs_perfetto *importer, struct hs_epoch *epoch, uint32_t upid,
                            struct hs_process_stacks **stacks);

hs_status hs_resolve_callstack(struct hs_perfetto *importer, struct hs_process_stacks *stacks, uint64_t iid,
                               uint32_t *callsite);

/* Android 10 lists its stacks in the packets of each dump. All their rows are made at once. */
struct hs_listed_stacks {
    struct hs_id_map strings;
    struct hs_stack_rows rows;
};

/* Takes the lists of a ProfilePacket. */
hs_status hs_read_listed_stacks(struct hs_perfetto *importer, struct hs_listed_stacks *listed,
                                struct hs_bytes packet);

void hs_forget_listed_stacks(struct hs_perfetto *importer, struct hs_listed_stacks *listed);

#endif
