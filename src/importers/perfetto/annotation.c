/* Symbols and mappings that arrive after a load has ended. */
#include "importers/perfetto/payloads.h"
#include "trackers/deobfuscation.h"

static hs_status apply_payloads(struct hs_perfetto *importer, struct hs_bytes trace,
                                enum hs_packet_field wanted)
{
    struct hs_wire packets = hs_wire_open(trace);
    for (struct hs_wire_field packet; hs_wire_seek(&packets, HS_BYTES(HS_TRACE_PACKET), &packet);) {
        struct hs_wire fields = hs_wire_open(packet.bytes);
        for (struct hs_wire_field field; hs_wire_seek(&fields, HS_BYTES(wanted), &field);) {
            HS_TRY(hs_check_cancelled(importer->pool->env));
            hs_arena_reset(importer->pool, &importer->messages);
            HS_TRY(hs_payload_kind(wanted)->replay(importer, &(struct hs_payload){.bytes = field.bytes}));
        }
    }
    return HS_OK;
}

static bool is_whole(struct hs_bytes trace)
{
    struct hs_wire packets = hs_wire_open(trace);
    for (struct hs_wire_field packet; hs_wire_next(&packets, &packet);) {
        struct hs_wire fields =
            hs_wire_open(packet.tag == HS_BYTES(HS_TRACE_PACKET) ? packet.bytes : HS_ABSENT);
        for (struct hs_wire_field field; hs_wire_next(&fields, &field);)
            continue;
        if (fields.damaged || packet.tag != HS_BYTES(HS_TRACE_PACKET))
            return false;
    }
    return !packets.damaged;
}

hs_status hs_perfetto_annotate(struct hs_trackers *trackers, struct hs_bytes trace)
{
    struct hs_store *store = trackers->store;
    if (!is_whole(trace))
        return hs_fail(store->pool.env, HS_FORMAT, "the symbols or mappings are not a whole Perfetto trace");
    struct hs_perfetto *importer;
    HS_TRY(hs_perfetto_open(trackers, NULL, &importer));
    importer->offset = HS_NOT_IN_FILE;
    HS_TRY(hs_reopen_deobfuscator(trackers));
    HS_TRY(apply_payloads(importer, trace, HS_PACKET_MODULE_SYMBOLS));
    return apply_payloads(importer, trace, HS_PACKET_DEOBFUSCATION);
}
