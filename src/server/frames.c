#include "server/frames.h"

#include "base/wire.h"
#include "host/varint.h"

#include <errno.h>
#include <unistd.h>

enum { FRAME_TAG = HS_BYTES(1), READ_SIZE = 256 << 10 };

ssize_t frames_read(struct frames *frames, int fd)
{
    struct buffer *bytes = &frames->bytes;
    if (frames->taken) {
        bytes->size -= frames->taken;
        memmove(bytes->data, bytes->data + frames->taken, bytes->size);
        frames->taken = 0;
    }
    ssize_t size = read(fd, buffer_reserve(bytes, READ_SIZE), READ_SIZE);
    if (size > 0)
        bytes->size += (size_t)size;
    return size;
}

enum frame_state frames_take(struct frames *frames, size_t size_limit, struct hs_bytes *message)
{
    struct hs_bytes rest = hs_skip(hs_bytes_at(frames->bytes.data, frames->bytes.size), frames->taken);
    if (rest.size == 0)
        return FRAME_UNFINISHED;
    if (rest.data[0] != FRAME_TAG)
        return FRAME_MALFORMED;
    struct hs_wire wire = hs_wire_open(hs_skip(rest, 1));
    uint64_t size;
    if (!hs_wire_short_varint(&wire, &size))
        return rest.size > HS_LONGEST_VARINT ? FRAME_MALFORMED : FRAME_UNFINISHED;
    if (size > size_limit)
        return FRAME_TOO_BIG;
    if (size > (uint64_t)(wire.end - wire.at))
        return FRAME_UNFINISHED;
    *message = hs_bytes_at(wire.at, (size_t)size);
    frames->taken += (size_t)(wire.at - rest.data) + message->size;
    return FRAME_WHOLE;
}

bool frames_await(struct frames *frames, int fd, struct hs_bytes *message)
{
    enum frame_state state;
    while ((state = frames_take(frames, SIZE_MAX, message)) == FRAME_UNFINISHED) {
        ssize_t size = frames_read(frames, fd);
        if (size == 0 || (size < 0 && errno != EINTR))
            return false;
    }
    return state == FRAME_WHOLE;
}

bool frames_send(int fd, struct hs_bytes bytes)
{
    for (size_t sent = 0; sent < bytes.size;) {
        ssize_t size = write(fd, bytes.data + sent, bytes.size - sent);
        if (size < 0 && errno != EINTR)
            return false;
        sent += size < 0 ? 0 : (size_t)size;
    }
    return true;
}

void frame_append_header(struct buffer *out, size_t message_size)
{
    buffer_append_char(out, FRAME_TAG);
    varint_append(out, message_size);
}

void frame_append(struct buffer *out, const ProtobufCMessage *message)
{
    frame_append_header(out, protobuf_c_message_get_packed_size(message));
    message_append(out, message);
}

void message_append(struct buffer *out, const ProtobufCMessage *message)
{
    char *room = buffer_reserve(out, protobuf_c_message_get_packed_size(message));
    out->size += protobuf_c_message_pack(message, (uint8_t *)room);
}
