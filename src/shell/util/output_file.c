#include "shell/util/output_file.h"

#include "base/lines.h"
#include "shell/util/console.h"
#include "shell/util/interrupt.h"
#include "shell/util/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, COPY_SIZE = 256 << 10, PEEK_SIZE = 1024 };

struct input {
    struct input *next;
    struct stat status;
};

static struct input *_Atomic inputs;

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_input(const struct stat *status)
{
    for (const struct input *input = inputs; input; input = input->next) {
        if (is_same_file(&input->status, status))
            return true;
    }
    return false;
}

void output_protect(const char *input_path)
{
    struct stat status;
    int result = strcmp(input_path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(input_path, &status);
    if (result != 0 || !S_ISREG(status.st_mode))
        return;
    struct input *input = allocated(malloc(sizeof *input));
    *input = (struct input){inputs, status};
    while (!atomic_compare_exchange_weak(&inputs, &input->next, input))
        continue;
}

static bool fail(const struct output_file *file)
{
    console_report("%s: cannot write: %s", file->name, strerror(errno));
    return false;
}

static bool spares_inputs(const struct output_file *file, const struct stat *status)
{
    if (!is_input(status))
        return true;
    console_report("%s: is an input of this command; name another file for the output", file->name);
    return false;
}

/* In `diff --html BEFORE AFTER`, the page's name was forgotten and a trace has taken its place. */
static bool spares_binary(const struct output_file *file, const struct stat *status)
{
    int fd = S_ISREG(status->st_mode) ? open(file->name, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return true;
    char start[PEEK_SIZE];
    ssize_t size = read(fd, start, sizeof start);
    close(fd);
    if (size <= 0 || hs_is_text(hs_bytes_at(start, (size_t)size)))
        return true;
    console_report("%s: may be a trace, so text will not replace it; name another file for the output",
                   file->name);
    return false;
}

/* The length of the folder, with its last slash. */
static size_t folder_size(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

/* Unlike realpath, this follows a link to a file that does not exist yet. */
static void follow_links(struct buffer *path)
{
    char link[PATH_MAX];
    ssize_t size;
    for (int i = 0; i < MOST_LINKS && (size = readlink(buffer_string(path), link, sizeof link)) > 0; i++) {
        path->size = link[0] == '/' ? 0 : folder_size(path->data);
        buffer_append(path, link, (size_t)size);
    }
}

/* `replaced` is NULL if there is no file yet. */
static bool open_temporary(struct output_file *file, const char *path, const struct stat *replaced)
{
    if (replaced && access(path, W_OK) != 0)
        return false;
    buffer_append_string(&file->target, path);
    follow_links(&file->target);
    struct buffer folder = {0};
    buffer_append_string(&folder, *buffer_string(&file->target) == '/' ? "" : "./");
    buffer_append(&folder, file->target.data, folder_size(buffer_string(&file->target)));
    mode_t mode = replaced ? replaced->st_mode & ACCESSPERMS : DEFFILEMODE;
    file->temporary = temporary_create(buffer_string(&folder), mode, &file->fd);
    buffer_free(&folder);
    if (file->temporary && replaced)
        (void)fchmod(file->fd, mode); /* Some file systems have no permissions. */
    return file->temporary != NULL;
}

/* /dev/stdout may lead to a regular file, which the shell has opened and may be appending to. */
static int standard_stream(const struct stat *status)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        struct stat stream;
        if (fstat(fd, &stream) == 0 && is_same_file(&stream, status))
            return fd;
    }
    return -1;
}

static bool open_existing(struct output_file *file, const char *path, const struct stat *status)
{
    int stream = standard_stream(status);
    if (stream < 0 && S_ISREG(status->st_mode))
        return open_temporary(file, path, status);
    file->fd = stream < 0 ? open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC) : fcntl(stream, F_DUPFD_CLOEXEC, 0);
    return file->fd >= 0;
}

bool output_open(struct output_file *file, const char *path, enum output_kind kind)
{
    bool is_stdout = strcmp(path, "-") == 0;
    *file = (struct output_file){.name = is_stdout ? "standard output" : path};
    if (!*path) {
        console_report("the name of the output file is empty");
        return false;
    }
    struct stat status;
    if ((is_stdout ? fstat(STDOUT_FILENO, &status) : stat(path, &status)) != 0)
        file->is_open = errno == ENOENT && open_temporary(file, path, NULL);
    else if (spares_inputs(file, &status) &&
             (kind == OUTPUT_BINARY || standard_stream(&status) >= 0 || spares_binary(file, &status)))
        file->is_open = open_existing(file, path, &status);
    else
        return false;
    if (!file->is_open)
        return fail(file);
    if (kind == OUTPUT_BINARY && isatty(file->fd)) {
        console_report("%s: is a terminal, and the output is binary; name a file or redirect it", file->name);
        return false;
    }
    return true;
}

bool output_write(struct output_file *file, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file->fd, (const char *)data + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            (void)poll(&(struct pollfd){.fd = file->fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno != EPIPE && fail(file);
        if (interrupt_is_pending())
            return false;
    }
    return true;
}

bool output_copy(struct output_file *file, int fd)
{
    char *piece = allocated(malloc(COPY_SIZE));
    ssize_t size;
    while ((size = read(fd, piece, COPY_SIZE)) > 0 && output_write(file, piece, (size_t)size))
        continue;
    if (size < 0)
        console_report("%s: cannot read what is to be copied: %s", file->name, strerror(errno));
    free(piece);
    return size == 0;
}

/* A network file system may report a full disk only here. */
bool output_close(struct output_file *file)
{
    bool is_closed = file->fd < 0 || close(file->fd) == 0;
    file->fd = -1;
    return is_closed || fail(file);
}

bool output_finish(struct output_file *file, bool is_whole)
{
    is_whole = file->is_open && output_close(file) && is_whole;
    if (file->temporary) {
        const char *target = buffer_string(&file->target);
        struct stat status;
        /* The inputs may have been opened after this file. */
        is_whole = is_whole && (stat(target, &status) != 0 || spares_inputs(file, &status));
        if (!temporary_finish(file->temporary, is_whole ? target : NULL) && is_whole)
            is_whole = fail(file);
    }
    buffer_free(&file->target);
    *file = (struct output_file){0};
    return is_whole;
}

bool output_save(const char *path, enum output_kind kind, const void *data, size_t size)
{
    struct output_file file;
    bool is_whole = output_open(&file, path, kind) && output_write(&file, data, size);
    return output_finish(&file, is_whole);
}
