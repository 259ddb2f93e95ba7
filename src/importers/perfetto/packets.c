/* The first pass over one packet: its sequence's state, its time, and what becomes of its payload. */
#include "importers/perfetto/interned.h"
#include "importers/perfetto/payloads.h"

enum { FLAG_STATE_CLEARED = 1, FLAG_NEEDS_STATE = 2 };

struct packet {
    struct hs_cell timestamp;
    uint32_t clock, sequence_id, machine_id, flags, loss;
    bool has_sequence, cleared, is_first, is_marker, hides_heap_data;
    struct hs_bytes defaults, interned, payload;
    enum hs_packet_field payload_field;
    const struct hs_payload_kind *kind;
    struct hs_compressed_packets compressed;
};

/* Without it, sizes, names or a verdict would be wrong. */
static bool is_heap_data(enum hs_packet_field field)
{
    return field == HS_PACKET_HEAP_PROFILE || field == HS_PACKET_HEAP_GRAPH ||
           field == HS_PACKET_HEAP_ERROR || field == HS_PACKET_RECORDING_GAP || field == HS_PACKET_SMAPS ||
           field == HS_PACKET_MODULE_SYMBOLS || field == HS_PACKET_DEOBFUSCATION;
}

static hs_status note_skipped(struct hs_perfetto *importer, const struct packet *packet, const char *why)
{
    hs_count(importer->store, HS_STAT_MEMORY_PACKET_SKIPPED);
    return hs_warn(importer->store, HS_STAT_MEMORY_PACKET_SKIPPED, hs_packet_offset(importer),
                   "heap data of sequence %u is skipped: %s", packet->sequence_id, why);
}

static void read_field(struct packet *packet, const struct hs_wire_field *field)
{
    switch (field->tag) {
    case HS_VARINT(HS_PACKET_TIMESTAMP):
        packet->timestamp = hs_integer((int64_t)field->value);
        break;
    case HS_VARINT(HS_PACKET_CLOCK_ID):
        packet->clock = (uint32_t)field->value;
        break;
    case HS_VARINT(HS_PACKET_SEQUENCE_ID):
        packet->sequence_id = (uint32_t)field->value;
        packet->has_sequence = true;
        break;
    case HS_VARINT(HS_PACKET_MACHINE_ID):
        packet->machine_id = (uint32_t)field->value;
        break;
    case HS_VARINT(HS_PACKET_SEQUENCE_FLAGS):
        packet->flags = (uint32_t)field->value;
        break;
    case HS_VARINT(HS_PACKET_STATE_CLEARED):
        packet->cleared = field->value;
        break;
    case HS_VARINT(HS_PACKET_FIRST_ON_SEQUENCE):
        packet->is_first = field->value;
        break;
    case HS_VARINT(HS_PACKET_PREVIOUS_DROPPED):
        packet->loss = (uint32_t)field->value;
        break;
    case HS_BYTES(HS_PACKET_SYNCHRONIZATION_MARKER):
        packet->is_marker = true;
        break;
    case HS_BYTES(HS_PACKET_DEFAULTS):
        packet->defaults = field->bytes;
        break;
    case HS_BYTES(HS_PACKET_INTERNED_DATA):
        packet->interned = field->bytes;
        break;
    case HS_BYTES(HS_PACKET_DEFLATE_PACKETS):
        packet->compressed = (struct hs_compressed_packets){field->bytes, HS_CODEC_DEFLATE};
        break;
    case HS_BYTES(HS_PACKET_ZSTD_PACKETS):
        packet->compressed = (struct hs_compressed_packets){field->bytes, HS_CODEC_ZSTD};
        break;
    default:
        if ((field->tag & 7) == HS_WIRE_BYTES && hs_payload_kind(field->tag >> 3)) {
            packet->hides_heap_data |= is_heap_data(packet->payload_field);
            packet->payload_field = field->tag >> 3;
            packet->kind = hs_payload_kind(packet->payload_field);
            packet->payload = field->bytes;
        }
    }
}

/* Every sequence starts with a loss that means nothing. */
static void count_loss(struct hs_sequence *sequence, uint32_t loss)
{
    if (sequence->packets++ == 0 || !loss)
        return;
    sequence->losses++;
    for (unsigned cause = 0; cause < HS_LOSS_CAUSES; cause++)
        sequence->losses_by_cause[cause] += loss >> (cause + 1) & 1;
}

static hs_status update_state(struct hs_perfetto *importer, const struct packet *packet,
                              struct hs_sequence *sequence)
{
    struct hs_store *store = importer->store;
    bool cleared = packet->cleared || packet->flags & FLAG_STATE_CLEARED;
    if (!packet->has_sequence) {
        *hs_stat(store, HS_STAT_INCREMENTAL_STATE_CLEARED_MISSING_SEQUENCE_ID) += cleared;
        *hs_stat(store, HS_STAT_PREVIOUS_PACKET_DROPPED_MISSING_SEQUENCE_ID) += !cleared && packet->loss;
        *hs_stat(store, HS_STAT_TRACE_PACKET_DEFAULTS_MISSING_SEQUENCE_ID) += packet->defaults.data != NULL;
        *hs_stat(store, HS_STAT_INTERNED_DATA_MISSING_SEQUENCE_ID) += packet->interned.data != NULL;
        return HS_OK;
    }
    sequence->has_heap_data |= is_heap_data(packet->payload_field);
    /* Where traces were joined, a sequence starts over with a loss that means nothing. */
    bool starts = !sequence->packets || packet->is_first || cleared;
    bool shows_gap = packet->payload_field == HS_PACKET_HEAP_PROFILE; /* By its number. */
    if (packet->loss && !starts && !shows_gap && sequence->has_heap_data)
        HS_TRY(note_skipped(importer, packet, "the recorder lost the packets before this one"));
    count_loss(sequence, packet->loss);
    if (cleared)
        hs_clear_sequence(sequence);
    else if (packet->loss)
        hs_break_sequence(sequence);
    if (packet->defaults.data)
        HS_TRY(hs_set_defaults(importer, sequence, packet->defaults));
    if (packet->interned.data && sequence->is_valid)
        return hs_store_interned(importer, sequence, packet->interned);
    if (packet->interned.data)
        hs_count(store, HS_STAT_INTERNED_DATA_SKIPPED_INCREMENTAL_STATE_INVALID);
    return HS_OK;
}

static bool lacks_needed_state(struct hs_perfetto *importer, const struct packet *packet,
                               struct hs_sequence *sequence)
{
    if (!(packet->flags & FLAG_NEEDS_STATE))
        return false;
    sequence->needy_packets++;
    if (sequence->id && sequence->is_valid)
        return false;
    sequence->needy_packets_dropped++;
    hs_count(importer->store, sequence->id ? HS_STAT_PACKET_SKIPPED_SEQ_NEEDS_INCREMENTAL_STATE_INVALID
                                           : HS_STAT_NEEDS_INCREMENTAL_STATE_MISSING_SEQUENCE_ID);
    return true;
}

/* Also for packets that are skipped: they advance incremental clocks, and the time of packets without one. */
static void resolve_time(struct hs_perfetto *importer, const struct packet *packet,
                         struct hs_payload *payload)
{
    if (!packet->timestamp.present) {
        payload->ts = importer->latest_ts;
        return;
    }
    struct hs_clocks *clocks = &importer->machine->clocks;
    const struct hs_defaults *defaults = payload->sequence->defaults;
    struct hs_clock_time time = {packet->clock, packet->sequence_id, packet->timestamp.value};
    if (!time.clock)
        time.clock = defaults && defaults->clock ? defaults->clock : clocks->default_clock;
    time.value = hs_clocks_advance(clocks, time);
    enum hs_stat why;
    if (time.clock && !hs_clocks_convert(clocks, time, &payload->ts, &why))
        payload->unconverted = time;
    else
        importer->latest_ts = HS_MAX(importer->latest_ts, payload->ts);
}

hs_status hs_read_packet(struct hs_perfetto *importer, struct hs_bytes bytes, uint64_t input_offset,
                         struct hs_compressed_packets *compressed)
{
    struct packet packet = {0};
    struct hs_wire wire = hs_wire_open(bytes);
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);)
        read_field(&packet, &field);
    *compressed = packet.compressed;
    if (packet.hides_heap_data || (compressed->bytes.data && is_heap_data(packet.payload_field)))
        HS_TRY(note_skipped(importer, &packet, "its packet has a second payload, and may have only one"));
    if (!bytes.size || compressed->bytes.data)
        return HS_OK;

    struct hs_payload payload = {
        .bytes = packet.payload, .ts = packet.timestamp.value, .input_offset = input_offset};
    hs_arena_reset(importer->pool, &importer->messages);
    HS_TRY(hs_enter_packet_machine(importer, packet.machine_id, packet.is_marker));
    HS_TRY(hs_sequence_of(importer, packet.sequence_id, &payload.sequence));
    HS_TRY(update_state(importer, &packet, payload.sequence));
    if (packet.kind && packet.kind->ignores_state) {
        HS_TRY(packet.kind->read(importer, &payload));
        if (packet.payload_field != HS_PACKET_TRACE_STATS)
            return HS_OK;
        packet.kind = NULL;
    }
    if (lacks_needed_state(importer, &packet, payload.sequence))
        return is_heap_data(packet.payload_field)
                   ? note_skipped(importer, &packet,
                                  "its packet needs incremental state, which was lost or never cleared "
                                  "(sequence_flags: 1)")
                   : HS_OK;
    resolve_time(importer, &packet, &payload);
    if (!packet.kind)
        return HS_OK;
    if (input_offset != HS_NOT_IN_FILE)
        payload.input_offset += (uint64_t)(payload.bytes.data - bytes.data);
    return packet.kind->read ? packet.kind->read(importer, &payload)
                             : hs_enqueue(importer, packet.payload_field, &payload);
}
