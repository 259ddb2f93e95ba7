/* Messages in a stream of bytes. Each is preceded by the byte 0x0A and its size as a varint. */
#ifndef SERVER_FRAMES_H
#define SERVER_FRAMES_H

#include "base/bytes.h"
#include "host/memory.h"

#include <protobuf-c/protobuf-c.h>
#include <sys/types.h>

/* All zeros is a stream of which nothing has come. */
struct frames {
    hs_u8_array bytes;
    size_t taken;
};

enum frame_state { FRAME_WHOLE, FRAME_UNFINISHED, FRAME_MALFORMED, FRAME_TOO_BIG };

/* Reads once, and returns what read() does. */
ssize_t frames_read(struct frames *frames, int fd);

void frames_add(struct frames *frames, struct hs_bytes bytes);
void frames_free(struct frames *frames);

/* What has come and is not yet taken. */
struct hs_bytes frames_rest(const struct frames *frames);

/* Takes the next message if all of it has come. It is borrowed until more bytes are added. */
enum frame_state frames_take(struct frames *frames, size_t size_limit, struct hs_bytes *message);

/* Waits for the next message. Returns false if the stream ends or is malformed. */
bool frames_await(struct frames *frames, int fd, struct hs_bytes *message);

/* Writes all of `bytes`. Returns false, with errno set, if it cannot. */
bool frames_send(int fd, struct hs_bytes bytes);

void frame_append_header(struct hs_buffer *out, size_t message_size);
void frame_append(struct hs_buffer *out, const ProtobufCMessage *message);

/* Appends a message without a frame. */
void message_append(struct hs_buffer *out, const ProtobufCMessage *message);

#endif
