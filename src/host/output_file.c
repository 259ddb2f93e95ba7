#include "host/output_file.h"

#include "host/console.h"
#include "host/inputs.h"
#include "host/interrupt.h"
#include "host/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, COPY_SIZE = 256 << 10, PRIVATE = S_IRUSR | S_IWUSR };

static bool fail(const struct output_file *file)
{
    console_report("%s: cannot write: %s", file->name, strerror(errno));
    return false;
}

static bool spares_inputs(const struct output_file *file, const struct stat *status)
{
    if (!inputs_include(status))
        return true;
    console_report("%s: is an input of this command; name another file for the output", file->name);
    return false;
}

static bool have_same_bytes(const char *path, const char *other_path)
{
    FILE *file = fopen(path, "re");
    FILE *other = fopen(other_path, "re");
    bool is_same = file && other;
    for (size_t size = 1; is_same && size;) {
        char piece[BUFSIZ];
        char other_piece[BUFSIZ];
        size = fread(piece, 1, sizeof piece, file);
        is_same = fread(other_piece, 1, sizeof other_piece, other) == size &&
                  memcmp(piece, other_piece, size) == 0 && !ferror(file) && !ferror(other);
    }
    if (file)
        (void)fclose(file);
    if (other)
        (void)fclose(other);
    return is_same;
}

/* True until it is written. No two recordings are the same, and one must be refused before its program runs.
 */
static bool may_repeat_old_file(const struct output_file *file)
{
    return file->temporary ? have_same_bytes(file->temporary->path, file->place.path)
                           : file->kind != FILE_TRACE;
}

/* In `bundle *.pftrace`, or `diff --html BEFORE AFTER`, a trace has taken the output's place. */
static bool may_replace(const struct output_file *file, const struct stat *status)
{
    if (!spares_inputs(file, status))
        return false;
    if (file->place.is_forced || !S_ISREG(status->st_mode))
        return true;
    enum file_kind old = file_kind_of(file->place.path);
    if (old == FILE_TEXT ||
        (old == file->kind && (file->place.is_named || old == FILE_DATABASE || may_repeat_old_file(file))))
        return true;
    console_report("%s: %s, so it is not replaced; name another file for the output, or %s", file->name,
                   file_kind_words(old), old == file->kind ? "name this one with -o" : "give --force");
    return false;
}

/* The length of the folder, with its last slash. */
static size_t folder_size(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

/* Unlike realpath, this follows a link to a file that does not exist yet. */
static void follow_links(struct hs_buffer *path)
{
    char link[PATH_MAX];
    ssize_t size;
    for (int i = 0; i < MOST_LINKS && (size = readlink(hs_buffer_string(path), link, sizeof link)) > 0; i++) {
        path->bytes.count = link[0] == '/' ? 0 : (uint32_t)folder_size(hs_buffer_string(path));
        hs_buffer_add(path, hs_bytes_at(link, (size_t)size));
    }
}

static struct hs_buffer folder_of(const char *path)
{
    struct hs_buffer folder = new_buffer();
    hs_buffer_add_text(&folder, *path == '/' ? "" : "./");
    hs_buffer_add(&folder, hs_bytes_at(path, folder_size(path)));
    return folder;
}

/* What the umask and the folder's default permissions give a new file. The output cannot show it: whoever
 * opened that while it was empty could read on. */
static mode_t usual_mode(const char *folder)
{
    int fd;
    struct temporary *probe = temporary_create(folder, DEFFILEMODE, &fd);
    if (!probe)
        return PRIVATE;
    struct stat status;
    mode_t mode = fstat(fd, &status) == 0 ? status.st_mode & ACCESSPERMS : PRIVATE;
    close(fd);
    temporary_finish(probe, NULL);
    return mode;
}

/* The old file's permissions for its group must not pass to another group. */
static mode_t inherited_mode(int fd, const struct stat *replaced)
{
    bool has_its_group = fchown(fd, (uid_t)-1, replaced->st_gid) == 0;
    bool is_public = replaced->st_mode & S_IROTH;
    return replaced->st_mode & (has_its_group || is_public ? ACCESSPERMS : S_IRWXU);
}

/* It is private until it is closed, when all inputs are known. `replaced` is NULL if there is no file yet. */
static bool open_temporary(struct output_file *file, const char *path, const struct stat *replaced)
{
    if (replaced && access(path, W_OK) != 0)
        return false;
    file->target = formatted("%s", path);
    follow_links(&file->target);
    struct hs_buffer folder = folder_of(hs_buffer_string(&file->target));
    file->temporary = temporary_create(hs_buffer_string(&folder), PRIVATE, &file->fd);
    if (file->temporary)
        file->mode = replaced ? inherited_mode(file->fd, replaced) : usual_mode(hs_buffer_string(&folder));
    free_buffer(&folder);
    return file->temporary != NULL;
}

mode_t output_mode(const struct output_file *file)
{
    if (!file->temporary)
        return PRIVATE;
    struct hs_buffer folder = folder_of(file->temporary->path);
    mode_t mode = inputs_limit_mode(file->mode, file->fd, hs_buffer_string(&folder));
    free_buffer(&folder);
    return mode;
}

bool output_make_folder(const char *path)
{
    if (mkdir(path, ACCESSPERMS) != 0)
        return false;
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return true;
    struct stat status;
    if (fstat(fd, &status) == 0)
        (void)fchmod(fd, inputs_limit_mode(status.st_mode & ALLPERMS, fd, path));
    close(fd);
    return true;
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

bool output_open(struct output_file *file, struct output_place place, enum file_kind kind)
{
    const char *path = place.path;
    bool is_stdout = strcmp(path, "-") == 0;
    *file = (struct output_file){.name = is_stdout ? "standard output" : path, .place = place, .kind = kind};
    if (!*path) {
        console_report("the name of the output file is empty");
        return false;
    }
    struct stat status;
    if ((is_stdout ? fstat(STDOUT_FILENO, &status) : stat(path, &status)) != 0)
        file->is_open = errno == ENOENT && open_temporary(file, path, NULL);
    else if (standard_stream(&status) >= 0 ? spares_inputs(file, &status) : may_replace(file, &status))
        file->is_open = open_existing(file, path, &status);
    else
        return false;
    if (!file->is_open)
        return fail(file);
    if (kind != FILE_TEXT && kind != FILE_COLLAPSED && isatty(file->fd)) {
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
    if (file->temporary && file->fd >= 0)
        (void)fchmod(file->fd, output_mode(file)); /* Some file systems have no permissions. */
    bool is_closed = file->fd < 0 || close(file->fd) == 0;
    file->fd = -1;
    return is_closed || fail(file);
}

bool output_finish(struct output_file *file, bool is_whole)
{
    is_whole = file->is_open && output_close(file) && is_whole;
    if (file->temporary) {
        const char *target = hs_buffer_string(&file->target);
        struct stat status;
        /* The inputs may have been opened, or the old file made, after this one. */
        is_whole = is_whole && (stat(target, &status) != 0 || may_replace(file, &status));
        if (!temporary_finish(file->temporary, is_whole ? target : NULL) && is_whole)
            is_whole = fail(file);
    }
    free_buffer(&file->target);
    *file = (struct output_file){0};
    return is_whole;
}

bool output_save(struct output_place place, enum file_kind kind, const void *data, size_t size)
{
    struct output_file file;
    bool is_whole = output_open(&file, place, kind) && output_write(&file, data, size);
    return output_finish(&file, is_whole);
}
