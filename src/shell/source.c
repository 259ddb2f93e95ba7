#include "shell/source.h"

#include "host/inputs.h"
#include "host/script.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* What is kept must cover the first block of any compressed format. */
enum { READ_SIZE = 256 << 10, KEPT_SIZE = 1 << 20 };

bool source_open(struct source *source, const char *path)
{
    *source = (struct source){.fd = path_is_stdin(path) ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC)};
    if (source->fd < 0)
        return false;
    inputs_note(path);
    source->start = lseek(source->fd, 0, SEEK_CUR);
    source->has_all = source->start < 0;
    return true;
}

void source_close(struct source *source)
{
    if (source->fd > STDIN_FILENO)
        close(source->fd);
    buffer_free(&source->bytes);
}

ssize_t source_read(struct source *source, const void **data)
{
    struct buffer *bytes = &source->bytes;
    if (source->is_replaying) {
        source->is_replaying = false;
        *data = bytes->data;
        return (ssize_t)bytes->size;
    }
    source->has_all &= bytes->size < KEPT_SIZE;
    if (!source->has_all)
        bytes->size = 0;
    char *room = buffer_reserve(bytes, READ_SIZE);
    ssize_t size;
    while ((size = read(source->fd, room, READ_SIZE)) < 0) {
        if (errno != EINTR && errno != EAGAIN) {
            source->error = errno;
            return -1;
        }
        poll(&(struct pollfd){.fd = source->fd, .events = POLLIN}, 1, -1);
    }
    bytes->size += (size_t)size;
    *data = room;
    return size;
}

bool source_rewind(struct source *source)
{
    source->is_replaying = source->has_all;
    return source->has_all || (source->start >= 0 && lseek(source->fd, source->start, SEEK_SET) >= 0);
}
