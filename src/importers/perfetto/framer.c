#include "importers/perfetto/framer.h"

#include "base/wire.h"
#include "importers/perfetto/fields.h"

enum { PACKET_TAG = HS_BYTES(HS_TRACE_PACKET), MOST_FIELDS_IN_A_PACKET = 16 };

enum verdict { NO, YES, NEEDS_MORE };

/* How far a field reaches. Only its header need have arrived. */
struct extent {
    uint64_t tag, header, size; /* `size` includes the header. */
};

static enum verdict header_varint(struct hs_wire *wire, uint64_t *value)
{
    bool could_be_short = wire->end - wire->at < HS_LONGEST_VARINT;
    return hs_wire_varint(wire, value) ? YES : could_be_short ? NEEDS_MORE : NO;
}

static enum verdict measure_field(struct hs_bytes bytes, struct extent *field)
{
    struct hs_wire wire = hs_wire_open(bytes);
    enum verdict verdict = header_varint(&wire, &field->tag);
    if (verdict != YES)
        return verdict;
    uint64_t type = field->tag & 7;
    uint64_t body = type == HS_WIRE_FIXED64 ? 8 : 4;
    if (type == HS_WIRE_VARINT || type == HS_WIRE_BYTES)
        verdict = header_varint(&wire, &body);
    else if (type != HS_WIRE_FIXED64 && type != HS_WIRE_FIXED32)
        return NO;
    if (field->tag < HS_VARINT(1) || field->tag > UINT32_MAX)
        return NO;
    if (verdict != YES)
        return verdict;
    field->header = (uint64_t)(wire.at - bytes.data);
    field->size = field->header + (type == HS_WIRE_VARINT ? 0 : body);
    return type == HS_WIRE_BYTES && body > HS_MAX_PACKET_SIZE ? NO : YES;
}

static bool is_header_field(uint64_t tag)
{
    static const uint8_t numbers[] = {
        HS_PACKET_TRUSTED_UID,   HS_PACKET_TIMESTAMP,         HS_PACKET_SEQUENCE_ID, HS_PACKET_SEQUENCE_FLAGS,
        HS_PACKET_STATE_CLEARED, HS_PACKET_PREVIOUS_DROPPED,  HS_PACKET_CLOCK_ID,    HS_PACKET_TRUSTED_PID,
        HS_PACKET_MACHINE_ID,    HS_PACKET_FIRST_ON_SEQUENCE,
    };
    return (tag & 7) == HS_WIRE_VARINT && tag >> 3 <= UINT8_MAX &&
           memchr(numbers, (int)(tag >> 3), sizeof numbers);
}

/* Packets that tools write without a sequence. */
static bool stands_alone(uint64_t tag)
{
    return tag == HS_BYTES(HS_PACKET_MODULE_SYMBOLS) || tag == HS_BYTES(HS_PACKET_DEOBFUSCATION) ||
           tag == HS_BYTES(HS_PACKET_DEFLATE_PACKETS) || tag == HS_BYTES(HS_PACKET_ZSTD_PACKETS) ||
           tag == HS_BYTES(HS_PACKET_HEAP_GRAPH) || tag == HS_BYTES(HS_PACKET_HEAP_PROFILE);
}

/* Whether a record here is a packet beyond reasonable doubt: well formed, with only the usual header fields,
 * and with a sequence and some content. It takes constant time, so searching for one stays linear. */
static enum verdict is_real_packet(struct hs_bytes bytes, struct extent *record)
{
    enum verdict verdict = measure_field(bytes, record);
    if (verdict != YES || record->tag != PACKET_TAG)
        return verdict == NEEDS_MORE ? NEEDS_MORE : NO;
    bool has_sequence = false;
    bool has_content = false;
    uint64_t at = record->header;
    for (int count = 0; at < record->size; count++) {
        struct extent field;
        verdict = measure_field(hs_skip(hs_head(bytes, record->size), at), &field);
        if (verdict == NEEDS_MORE && bytes.size < record->size)
            return NEEDS_MORE;
        if (verdict != YES || count == MOST_FIELDS_IN_A_PACKET ||
            ((field.tag & 7) != HS_WIRE_BYTES && !is_header_field(field.tag)))
            return NO;
        has_sequence |= field.tag == HS_VARINT(HS_PACKET_SEQUENCE_ID) || stands_alone(field.tag);
        has_content |= field.size > field.header || field.tag == HS_VARINT(HS_PACKET_SEQUENCE_FLAGS);
        at += field.size;
    }
    if (at != record->size || !has_sequence || !has_content)
        return NO;
    return bytes.size < record->size ? NEEDS_MORE : YES;
}

bool hs_looks_like_trace(struct hs_bytes start)
{
    struct extent record;
    return is_real_packet(start, &record) == YES;
}

/* Looks among the first `limit` bytes for a real packet that another, or the end, follows. *at is where it
 * is or may be; with NO it is `limit`. */
static enum verdict find_packet(struct hs_bytes bytes, size_t limit, bool at_end, size_t *at)
{
    for (*at = 0; *at < limit; ++*at) {
        const uint8_t *tag = memchr(bytes.data + *at, PACKET_TAG, limit - *at);
        if (!tag)
            break;
        *at = (size_t)(tag - bytes.data);
        struct hs_bytes rest = hs_skip(bytes, *at);
        struct extent record;
        enum verdict verdict = is_real_packet(rest, &record);
        if (verdict == YES && rest.size == record.size)
            verdict = at_end ? YES : NEEDS_MORE;
        else if (verdict == YES && rest.data[record.size] != PACKET_TAG)
            verdict = NO;
        if (verdict == YES || (verdict == NEEDS_MORE && !at_end))
            return verdict;
    }
    *at = limit;
    return NO;
}

static bool is_well_formed(struct hs_bytes message)
{
    struct hs_wire wire = hs_wire_open(message);
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);)
        continue;
    return !wire.damaged;
}

/* Whether a whole, sound record starts here. */
static enum verdict check_record(struct hs_bytes bytes, bool at_end, struct extent *record)
{
    enum verdict verdict = measure_field(bytes, record);
    if (verdict != YES || record->size > bytes.size)
        return verdict == NO ? NO : NEEDS_MORE;
    if (record->tag == PACKET_TAG)
        return is_well_formed(hs_skip(hs_head(bytes, record->size), record->header)) ? YES : NO;
    /* Unknown fields are allowed, but stray bytes can read as one that swallows real packets. */
    size_t at;
    verdict = find_packet(bytes, record->size, at_end, &at);
    return verdict == NEEDS_MORE ? NEEDS_MORE : verdict == YES ? NO : YES;
}

static hs_status report_gap(struct hs_framer *framer, bool is_cut)
{
    framer->is_lost = false;
    framer->saw_gap = true;
    return framer->sink.gap(framer->sink.context, framer->lost_at, framer->offset - framer->lost_at, is_cut);
}

static void advance(struct hs_framer *framer, struct hs_bytes *bytes, size_t size)
{
    *bytes = hs_skip(*bytes, size);
    framer->offset += size;
}

/* Deals with as much of *bytes as can be decided. At the end of the stream that is all of it. */
static hs_status consume(struct hs_framer *framer, struct hs_bytes *bytes, bool at_end)
{
    while (bytes->size) {
        if (framer->is_lost) {
            size_t skipped;
            enum verdict found = find_packet(*bytes, bytes->size, at_end, &skipped);
            advance(framer, bytes, skipped);
            if (found != YES)
                break;
            HS_TRY(report_gap(framer, false));
        }
        struct extent record;
        enum verdict verdict = check_record(*bytes, at_end, &record);
        if (verdict == NEEDS_MORE && !at_end)
            break;
        if (verdict != YES) {
            framer->is_lost = true;
            framer->lost_at = framer->offset;
            framer->ran_past_end |= verdict == NEEDS_MORE;
            advance(framer, bytes, 1);
            continue;
        }
        if (record.tag == PACKET_TAG) {
            framer->saw_real_packet = framer->saw_real_packet || hs_looks_like_trace(*bytes);
            HS_TRY(framer->sink.packet(framer->sink.context,
                                       hs_skip(hs_head(*bytes, record.size), record.header), framer->offset,
                                       framer->offset + record.header));
        }
        advance(framer, bytes, record.size);
    }
    return HS_OK;
}

static hs_status consume_held(struct hs_framer *framer, bool at_end)
{
    hs_u8_array *held = &framer->held;
    struct hs_bytes rest = hs_skip(hs_bytes_at(held->at, held->count), framer->held_from);
    HS_TRY(consume(framer, &rest, at_end));
    framer->held_from = held->count - (uint32_t)rest.size;
    if (framer->held_from && framer->held_from >= rest.size) { /* Moving only then keeps the cost linear. */
        memmove(held->at, rest.data, rest.size);
        held->count = (uint32_t)rest.size;
        framer->held_from = 0;
    }
    return HS_OK;
}

hs_status hs_framer_feed(struct hs_framer *framer, struct hs_bytes bytes)
{
    bool holding = framer->held.count > 0;
    if (!holding)
        HS_TRY(consume(framer, &bytes, false));
    HS_TRY(HS_APPEND(framer->pool, &framer->held, bytes.data, bytes.size));
    return holding ? consume_held(framer, false) : HS_OK;
}

hs_status hs_framer_end(struct hs_framer *framer)
{
    HS_TRY(consume_held(framer, true));
    if (framer->is_lost)
        HS_TRY(report_gap(framer, framer->ran_past_end));
    framer->ran_past_end = false;
    return HS_OK;
}
