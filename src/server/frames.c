#include "server/frames.h"

#include "base/wire.h"
#include "base/wire_writer.h"

#include <errno.h>
#include <unistd.h>

enum { FRAME_TAG = HS_BYTES(1), READ_SIZE = 256 << 10 };

ssize_t frames_read(struct frames *frames, int fd)
{
    hs_u8_array *bytes = &frames->bytes;
    if (frames->taken) {
        bytes->count -= (uint32_t)frames->taken;
        memmove(bytes->at, bytes->at + frames->taken, bytes->count);
        frames->taken = 0;
    }
    must(HS_RESERVE(program_pool(), bytes, READ_SIZE));
    ssize_t size = read(fd, bytes->at + bytes->count, READ_SIZE);
    if (size > 0)
        bytes->count += (uint32_t)size;
    return size;
}

void frames_add(struct frames *frames, struct hs_bytes bytes)
{
    must(HS_APPEND(program_pool(), &frames->bytes, bytes.data, bytes.size));
}

void frames_free(struct frames *frames)
{
    hs_free(program_pool(), frames->bytes.at);
    *frames = (struct frames){0};
}

struct hs_bytes frames_rest(const struct frames *frames)
{
    return hs_skip(hs_bytes_at(frames->bytes.at, frames->bytes.count), frames->taken);
}

enum frame_state frames_take(struct frames *frames, size_t size_limit, struct hs_bytes *message)
{
    struct hs_bytes rest = frames_rest(frames);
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

void frame_append_header(struct hs_buffer *out, size_t message_size)
{
    hs_buffer_add_char(out, FRAME_TAG);
    hs_wire_add_varint(out, message_size);
}

void frame_append(struct hs_buffer *out, const ProtobufCMessage *message)
{
    frame_append_header(out, protobuf_c_message_get_packed_size(message));
    message_append(out, message);
}

void message_append(struct hs_buffer *out, const ProtobufCMessage *message)
{
    uint8_t *room = room_in(out, protobuf_c_message_get_packed_size(message));
    out->bytes.count += (uint32_t)protobuf_c_message_pack(message, room);
}
