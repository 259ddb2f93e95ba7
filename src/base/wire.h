/* A bounds-checked reader of the protobuf wire format, for packet dispatch and for the messages that come
 * by the million. It copies nothing and allocates nothing. A message ends at its first malformed field. */
#ifndef HS_BASE_WIRE_H
#define HS_BASE_WIRE_H

#include <endian.h>

#include "base/bytes.h"

enum { HS_WIRE_VARINT = 0, HS_WIRE_FIXED64 = 1, HS_WIRE_BYTES = 2, HS_WIRE_FIXED32 = 5 };
enum { HS_LONGEST_VARINT = 10 };

/* Tags to switch on. A field of another wire type matches neither, and is skipped like an unknown one. */
#define HS_VARINT(number) ((number) << 3 | HS_WIRE_VARINT)
#define HS_BYTES(number) ((number) << 3 | HS_WIRE_BYTES)

struct hs_wire {
    const uint8_t *at, *end;
    const uint8_t *readable_end; /* Of the memory around the message, which a wide load may run into. */
    bool damaged;
};

struct hs_wire_field {
    uint32_t tag;
    uint64_t value;        /* Of a varint. */
    struct hs_bytes bytes; /* Of every other wire type. For a varint, its encoding: a packed list of one. */
};

static inline struct hs_wire hs_wire_open(struct hs_bytes message)
{
    const uint8_t *end = message.size ? message.data + message.size : message.data;
    return (struct hs_wire){message.data, end, end, false};
}

/* Opens a field of `outer`. That is quicker to read than the same bytes on their own. */
static inline struct hs_wire hs_wire_enter(const struct hs_wire *outer, struct hs_bytes field)
{
    return (struct hs_wire){field.data, field.data + field.size, outer->readable_end, false};
}

static inline bool hs_wire_give_up(struct hs_wire *wire)
{
    wire->at = wire->end;
    wire->damaged = true;
    return false;
}

/* For tags and lengths, which are nearly always one byte. */
static inline bool hs_wire_short_varint(struct hs_wire *wire, uint64_t *value)
{
    const uint8_t *at = wire->at;
    if (at == wire->end)
        return false;
    uint64_t result = *at++;
    if (result >= 0x80) {
        result &= 0x7f;
        for (unsigned shift = 7;; shift += 7) {
            if (at == wire->end || shift > 63)
                return hs_wire_give_up(wire);
            uint64_t byte = *at++;
            result |= (byte & 0x7f) << shift;
            if (byte < 0x80)
                break;
        }
    }
    wire->at = at;
    *value = result;
    return true;
}

/* Reads the next varint, as in a packed list. False at the end, or at damage. Values come in all lengths, so
 * up to eight bytes are decoded at once rather than with a mispredicted branch for each. */
static HS_ALWAYS_INLINE bool hs_wire_varint(struct hs_wire *wire, uint64_t *value)
{
    if (wire->at == wire->end)
        return false;
    uint64_t bytes = UINT64_MAX;
    if (HS_LIKELY(wire->readable_end - wire->at >= (ptrdiff_t)sizeof bytes))
        memcpy(&bytes, wire->at, sizeof bytes);
    bytes = le64toh(bytes);
    const uint64_t continuations = 0x8080808080808080U;
    uint64_t stops = ~bytes & continuations;
    if (!HS_LIKELY(stops))
        return hs_wire_short_varint(wire, value);
    wire->at += (size_t)(unsigned)__builtin_ctzll(stops) / 8 + 1;
    if (!HS_LIKELY(wire->at <= wire->end))
        return hs_wire_give_up(wire);
    /* Closes the gaps between the groups of 7 bits, then of 14, then of 28. */
    bytes &= (stops - 1) & ~continuations;
    bytes -= (bytes & 0x7f007f007f007f00U) >> 1;
    bytes -= ((bytes & 0x3fff00003fff0000U) >> 2) * 3;
    *value = (uint32_t)bytes | bytes >> 32 << 28;
    return true;
}

/* Reads the next field. False at the end, or at damage. */
static HS_ALWAYS_INLINE bool hs_wire_next(struct hs_wire *wire, struct hs_wire_field *field)
{
    uint64_t tag;
    if (!hs_wire_short_varint(wire, &tag))
        return false;
    if (tag < HS_VARINT(1) || tag > UINT32_MAX)
        return hs_wire_give_up(wire);
    field->tag = (uint32_t)tag;
    field->value = 0;
    const uint8_t *start = wire->at;
    uint64_t size;
    if ((tag & 7) == HS_WIRE_VARINT) {
        if (!hs_wire_varint(wire, &field->value))
            return hs_wire_give_up(wire);
        field->bytes = hs_bytes_at(start, (size_t)(wire->at - start));
        return true;
    }
    if ((tag & 7) == HS_WIRE_FIXED64 || (tag & 7) == HS_WIRE_FIXED32)
        size = (tag & 7) == HS_WIRE_FIXED64 ? 8 : 4;
    else if ((tag & 7) != HS_WIRE_BYTES || !hs_wire_short_varint(wire, &size))
        return hs_wire_give_up(wire);
    if (size > (uint64_t)(wire->end - wire->at))
        return hs_wire_give_up(wire);
    field->bytes = hs_bytes_at(wire->at, (size_t)size);
    wire->at += size;
    return true;
}

/* These two read the next field only if it has this tag, which must fit in a byte. Where the order of fields
 * can be guessed, that is far less work than hs_wire_next. */
static HS_ALWAYS_INLINE bool hs_wire_take_varint(struct hs_wire *wire, uint8_t tag, uint64_t *value)
{
    if (wire->at == wire->end || *wire->at != tag)
        return false;
    wire->at++;
    return hs_wire_varint(wire, value) || hs_wire_give_up(wire);
}

static HS_ALWAYS_INLINE bool hs_wire_take_bytes(struct hs_wire *wire, uint8_t tag, struct hs_bytes *bytes)
{
    if (wire->at == wire->end || *wire->at != tag)
        return false;
    wire->at++;
    uint64_t size;
    if (!hs_wire_short_varint(wire, &size) || size > (uint64_t)(wire->end - wire->at))
        return hs_wire_give_up(wire);
    *bytes = hs_bytes_at(wire->at, (size_t)size);
    wire->at += size;
    return true;
}

/* Reads on to the next field with this tag. */
static inline bool hs_wire_seek(struct hs_wire *wire, uint32_t tag, struct hs_wire_field *field)
{
    while (hs_wire_next(wire, field))
        if (field->tag == tag)
            return true;
    return false;
}

/* The elements of one repeated integer field, whether packed, unpacked or both. */
struct hs_varints {
    struct hs_wire message, chunk;
    uint32_t number;
};

static inline struct hs_varints hs_wire_varints(struct hs_bytes message, uint32_t number)
{
    return (struct hs_varints){.message = hs_wire_open(message), .number = number};
}

static inline bool hs_varints_next(struct hs_varints *list, uint64_t *value)
{
    while (!hs_wire_varint(&list->chunk, value)) {
        struct hs_wire_field field;
        if (list->chunk.damaged || !hs_wire_next(&list->message, &field))
            return false;
        if (field.tag == HS_VARINT(list->number)) {
            *value = field.value;
            return true;
        }
        if (field.tag == HS_BYTES(list->number))
            list->chunk = hs_wire_enter(&list->message, field.bytes);
    }
    return true;
}

static inline bool hs_varints_damaged(const struct hs_varints *list)
{
    return list->message.damaged || list->chunk.damaged;
}

#endif
