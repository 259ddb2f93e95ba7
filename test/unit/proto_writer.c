#include "proto_writer.h"

#include "base/wire.h"
#include "random.h"
#include "testing.h"

void put_text(struct hs_buffer *out, uint32_t field, const char *text)
{
    put_bytes(out, field, hs_text(text));
}

void put_list(struct hs_buffer *out, uint32_t field, const uint64_t *values, size_t count)
{
    for (size_t done = 0; done < count;) {
        size_t end = one_in(4) ? done + random_below(count - done) : count;
        bool packed = !one_in(4);
        uint32_t chunk = packed ? begin_message(out, field) : 0;
        for (; done < end; done++) {
            if (!packed)
                put_varint(out, HS_VARINT(field));
            put_varint(out, values[done]);
        }
        if (packed)
            end_message(out, chunk);
    }
}

uint32_t begin_message(struct hs_buffer *out, uint32_t field)
{
    put_varint(out, HS_BYTES(field));
    return out->bytes.count;
}

/* The length is appended, then moved in front of the content. */
void end_message(struct hs_buffer *out, uint32_t start)
{
    uint32_t size = out->bytes.count - start;
    put_varint(out, size);
    assert_ok(out->status);
    uint8_t *content = out->bytes.at + start;
    uint8_t length[HS_LONGEST_VARINT];
    size_t length_size = out->bytes.count - start - size;
    memcpy(length, content + size, length_size);
    memmove(content + length_size, content, size);
    memcpy(content, length, length_size);
}
