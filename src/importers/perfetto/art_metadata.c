/* ArtProcessMetadata: who a Java heap dump belongs to, and the OutOfMemoryError that may have caused it. */
#include "importers/perfetto/payloads.h"
#include "protos/heap_graph.pb-c.h"

static hs_status add_frame(struct hs_perfetto *importer, const Hs__ArtProcessMetadata__JavaFrame *entry,
                           uint32_t *callsite)
{
    struct hs_store *store = importer->store;
    /* `void a.B.run(int)` becomes `a.B.run`. */
    struct hs_bytes method = hs_after_last(hs_before(HS_TEXT_FIELD(entry, method_name), "("), ' ');
    struct hs_source_place place = {.line =
                                        hs_integer_if(entry->has_line_number, (uint32_t)entry->line_number)};
    hs_string name;
    uint32_t frame;
    HS_TRY(hs_intern(store, method, &name));
    HS_TRY(hs_intern(store, HS_TEXT_FIELD(entry, source_file), &place.file));
    HS_TRY(hs_track_synthetic_frame(&importer->trackers->stacks, importer->machine->art_mapping, name, place,
                                    &frame));
    return hs_track_call(&importer->trackers->stacks, frame, callsite);
}

static hs_status add_stack(struct hs_perfetto *importer, const Hs__ArtProcessMetadata *metadata,
                           uint32_t dump)
{
    struct hs_store *store = importer->store;
    const Hs__ArtProcessMetadata__JavaStack *stack = metadata->oom_thread_java_stack;
    if (importer->machine->art_mapping == HS_NONE)
        HS_TRY(hs_add_synthetic_mapping(store, "art_process_metadata", &importer->machine->art_mapping));
    struct hs_thread_callsite row = {.dump = dump, .callsite = HS_NONE};
    for (size_t i = stack->n_frames; i-- > 0;)
        if (stack->frames[i]->has_method_name)
            HS_TRY(add_frame(importer, stack->frames[i], &row.callsite));
    HS_TRY(hs_mention_tid(importer, (uint32_t)metadata->pid, (uint32_t)metadata->pid, &row.utid));
    return HS_PUSH(&store->pool, &store->graph.thread_callsites, row);
}

static hs_status add_out_of_memory(struct hs_perfetto *importer, const Hs__ArtProcessMetadata *metadata,
                                   uint32_t dump)
{
    struct hs_store *store = importer->store;
    struct hs_oome_details details = {
        .dump = dump,
        .allocation_size = (int64_t)metadata->oom_allocation_size,
        .total_bytes_free = (int64_t)metadata->oom_total_bytes_free,
        .free_bytes_until_oom = (int64_t)metadata->oom_free_bytes_until_oom,
    };
    HS_TRY(hs_intern_text(store, "OOME", &store->graph.dumps.at[dump].reason));
    HS_TRY(hs_intern(store, HS_TEXT_FIELD(metadata, oom_error_msg), &details.message));
    HS_TRY(HS_PUSH(&store->pool, &store->graph.oome_details, details));
    return metadata->oom_thread_java_stack ? add_stack(importer, metadata, dump) : HS_OK;
}

hs_status hs_replay_art_metadata(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    struct hs_store *store = importer->store;
    HS_DECODE_OR_RETURN(importer, Hs__ArtProcessMetadata, hs__art_process_metadata__descriptor, metadata,
                        payload->bytes);
    struct hs_graph_dump dump = {.ts = payload->ts};
    HS_TRY(hs_mention_pid(importer, (uint32_t)metadata->pid, &dump.upid));
    HS_TRY(hs_name_process(store, dump.upid, HS_TEXT_FIELD(metadata, process_name), HS_NAME_GUESSED));
    if (metadata->has_uid)
        store->system.processes.at[dump.upid].uid = hs_integer((uint32_t)metadata->uid);
    if (metadata->has_uid && metadata->has_package_name) {
        struct hs_package package = {.uid = metadata->uid};
        HS_TRY(hs_intern(store, HS_TEXT_FIELD(metadata, package_name), &package.name));
        HS_TRY(hs_add_package(&importer->trackers->processes, package));
    }
    uint32_t row;
    HS_TRY(hs_add_graph_dump(&importer->trackers->graphs, dump, &row));
    return metadata->has_oom_allocation_size ? add_out_of_memory(importer, metadata, row) : HS_OK;
}
