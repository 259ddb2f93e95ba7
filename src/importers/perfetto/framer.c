#include "importers/perfetto/framer.h"

#include "base/wire.h"
#include "importers/perfetto/fields.h"

enum { PACKET_TAG = HS_BYTES(HS_TRACE_PACKET), MOST_FIELDS_IN_A_PACKET = 16, LOOK_AHEAD = 64 };

enum verdict { NO, YES, NEEDS_MORE };

static enum verdict unless(enum verdict verdict)
{
    return verdict == NEEDS_MORE ? NEEDS_MORE : verdict == YES ? NO : YES;
}

/* How far a field reaches. Only its header need have arrived. */
struct extent {
    uint64_t tag, header, size; /* `size` includes the header. */
};

static HS_ALWAYS_INLINE enum verdict header_varint(struct hs_wire *wire, uint64_t *value)
{
    bool could_be_short = wire->end - wire->at < HS_LONGEST_VARINT;
    return hs_wire_short_varint(wire, value) ? YES : could_be_short ? NEEDS_MORE : NO;
}

static HS_ALWAYS_INLINE enum verdict measure_field(struct hs_bytes bytes, struct extent *field)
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
    switch (tag) {
    case HS_VARINT(HS_PACKET_TRUSTED_UID):
    case HS_VARINT(HS_PACKET_TIMESTAMP):
    case HS_VARINT(HS_PACKET_SEQUENCE_ID):
    case HS_VARINT(HS_PACKET_SEQUENCE_FLAGS):
    case HS_VARINT(HS_PACKET_STATE_CLEARED):
    case HS_VARINT(HS_PACKET_PREVIOUS_DROPPED):
    case HS_VARINT(HS_PACKET_CLOCK_ID):
    case HS_VARINT(HS_PACKET_TRUSTED_PID):
    case HS_VARINT(HS_PACKET_MACHINE_ID):
    case HS_VARINT(HS_PACKET_FIRST_ON_SEQUENCE):
        return true;
    default:
        return false;
    }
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

/* If a length is too long, the packets after it read as fields of its packet. */
static bool is_well_formed(struct hs_bytes packet)
{
    struct hs_wire wire = hs_wire_open(packet);
    const uint8_t *start = wire.at;
    for (struct hs_wire_field field; hs_wire_next(&wire, &field); start = wire.at)
        if (field.tag == PACKET_TAG && hs_looks_like_trace(hs_bytes_at(start, (size_t)(wire.at - start))))
            return false;
    return !wire.damaged;
}

/* Whether a real packet starts inside the record of `size` bytes and ends after it. */
static enum verdict overlaps_packet(struct hs_bytes bytes, size_t size, bool at_end)
{
    size_t from = 1;
    while (from <= size) {
        size_t at;
        enum verdict verdict = find_packet(hs_skip(bytes, from), size - from, at_end, &at);
        struct extent inner;
        if (verdict != YES || measure_field(hs_skip(bytes, from + at), &inner) != YES)
            return verdict;
        from += at + inner.size;
    }
    return YES;
}

/* A packet that was cut short fills up with whatever follows, and may still be well formed. Then no packet
 * starts where it seems to end, and the one that it ran into gives it away. */
static enum verdict check_packet_end(struct hs_bytes bytes, size_t size, bool at_end)
{
    struct hs_bytes following = hs_head(hs_skip(bytes, size), LOOK_AHEAD);
    struct extent next;
    enum verdict verdict = is_real_packet(following, &next);
    if (verdict == NEEDS_MORE)
        return at_end || following.size == LOOK_AHEAD ? YES : NEEDS_MORE;
    return verdict == YES ? YES : unless(overlaps_packet(bytes, size, at_end));
}

/* Whether a whole, sound record starts here. */
static enum verdict check_record(struct hs_bytes bytes, bool at_end, struct extent *record)
{
    enum verdict verdict = measure_field(bytes, record);
    if (verdict != YES || record->size > bytes.size)
        return verdict == NO ? NO : NEEDS_MORE;
    if (record->tag == PACKET_TAG)
        return is_well_formed(hs_skip(hs_head(bytes, record->size), record->header))
                   ? check_packet_end(bytes, record->size, at_end)
                   : NO;
    /* Unknown fields are allowed, but stray bytes can read as one that swallows real packets. */
    size_t at;
    return unless(find_packet(bytes, record->size, at_end, &at));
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
            framer->ran_past_end = verdict == NEEDS_MORE;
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
    framer->retry_size = rest.size + rest.size / 8; /* An undecided search starts over, so not too often. */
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
    bool is_due = holding && framer->held.count - framer->held_from >= framer->retry_size;
    return is_due ? consume_held(framer, false) : HS_OK;
}

hs_status hs_framer_end(struct hs_framer *framer)
{
    HS_TRY(consume_held(framer, true));
    return framer->is_lost ? report_gap(framer, framer->ran_past_end) : HS_OK;
}
