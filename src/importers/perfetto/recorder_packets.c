/* The packets that only `heapsql record` writes: what guard mode found, and what could not be followed. */
#include "importers/perfetto/callstacks.h"
#include "importers/perfetto/payloads.h"
#include "protos/heap_profile.pb-c.h"

static hs_status resolve(struct hs_perfetto *importer, struct hs_process_stacks *stacks, uint64_t iid,
                         uint32_t *callsite)
{
    *callsite = HS_NONE;
    return iid ? hs_resolve_callstack(importer, stacks, iid, callsite) : HS_OK;
}

hs_status hs_replay_heap_error(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    static const char *const kinds[] = {"unknown",          "overrun",     "underrun",
                                        "write_after_free", "double_free", "invalid_free"};
    struct hs_store *store = importer->store;
    HS_DECODE_OR_RETURN(importer, Hs__HeapError, hs__heap_error__descriptor, message, payload->bytes);
    struct hs_heap_error error = {
        .ts = payload->ts,
        .address = (int64_t)message->address,
        .size = HS_CELL_FIELD(message, size),
        .offset = HS_CELL_FIELD(message, offset),
    };
    struct hs_process_stacks *stacks;
    HS_TRY(hs_intern_text(store, kinds[(unsigned)message->kind < HS_COUNT(kinds) ? message->kind : 0],
                          &error.kind));
    HS_TRY(hs_mention_pid(importer, (uint32_t)message->pid, &error.upid));
    HS_TRY(hs_process_stacks(importer, payload->epoch, error.upid, &stacks));
    HS_TRY(resolve(importer, stacks, message->allocation_callstack_iid, &error.allocated_at));
    HS_TRY(resolve(importer, stacks, message->free_callstack_iid, &error.freed_at));
    HS_TRY(resolve(importer, stacks, message->found_callstack_iid, &error.found_at));
    return HS_PUSH(&store->pool, &store->heap_profiles.errors, error);
}

hs_status hs_replay_recording_gap(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    HS_DECODE_OR_RETURN(importer, Hs__RecordingGap, hs__recording_gap__descriptor, gap, payload->bytes);
    hs_count(importer->store, HS_STAT_RECORDING_INCOMPLETE);
    return hs_warn(importer->store, HS_STAT_RECORDING_INCOMPLETE, HS_NULL, "%.*s", (int)gap->description.len,
                   gap->description.len ? (const char *)gap->description.data : "");
}
