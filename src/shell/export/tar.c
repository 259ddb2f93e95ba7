#include "shell/export/tar.h"

#include "base/shared_library.h"
#include "host/console.h"
#include "shell/members.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <sys/stat.h>

#define LIBARCHIVE_FUNCTIONS(X)                                                                              \
    X(archive_entry_free)                                                                                    \
    X(archive_entry_new)                                                                                     \
    X(archive_entry_set_mode)                                                                                \
    X(archive_entry_set_pathname)                                                                            \
    X(archive_entry_set_size)                                                                                \
    X(archive_error_string)                                                                                  \
    X(archive_write_close)                                                                                   \
    X(archive_write_data)                                                                                    \
    X(archive_write_free)                                                                                    \
    X(archive_write_header)                                                                                  \
    X(archive_write_new)                                                                                     \
    X(archive_write_open)                                                                                    \
    X(archive_write_set_bytes_per_block)                                                                     \
    X(archive_write_set_format_pax_restricted)

HS_SHARED_LIBRARY(libarchive, LIBARCHIVE_FILE, LIBARCHIVE_FUNCTIONS)

struct writer {
    struct libarchive call;
    struct archive *archive;
    struct output_file *file;
    bool has_failed; /* And has said why. */
};

/* After a failure the bytes are dropped, so that libarchive can close and free all it holds. */
static la_ssize_t write_output(struct archive *archive, void *context, const void *data, size_t size)
{
    (void)archive;
    struct writer *writer = context;
    writer->has_failed = writer->has_failed || !output_write(writer->file, data, size);
    return (la_ssize_t)size;
}

static void check(struct writer *writer, int64_t result)
{
    if (result >= 0 || writer->has_failed)
        return;
    const char *why = writer->call.archive_error_string(writer->archive);
    console_report("%s: cannot write: %s", writer->file->name, why ? why : "no cause given");
    writer->has_failed = true;
}

static void begin_member(struct writer *writer, const char *name, int64_t size)
{
    const struct libarchive *call = &writer->call;
    struct archive_entry *entry = allocated(call->archive_entry_new());
    bool is_public = output_mode(writer->file) & S_IROTH; /* Unpacking must not make it so. */
    call->archive_entry_set_pathname(entry, name);
    call->archive_entry_set_mode(entry, S_IFREG | S_IRUSR | S_IWUSR | (is_public ? S_IRGRP | S_IROTH : 0));
    call->archive_entry_set_size(entry, size);
    check(writer, call->archive_write_header(writer->archive, entry));
    call->archive_entry_free(entry);
}

static void copy_member(struct writer *writer, const struct tar_member *member)
{
    struct source source;
    struct stat status = {0};
    if (!source_open(&source, member->path) || fstat(source.fd, &status) != 0)
        source.error = errno;
    begin_member(writer, member->name, status.st_size);
    off_t copied = 0;
    const void *data;
    for (ssize_t size; !writer->has_failed && !source.error && (size = source_read(&source, &data)) > 0;
         copied += size)
        check(writer, writer->call.archive_write_data(writer->archive, data, (size_t)size));
    if (!writer->has_failed && (source.error || copied != status.st_size)) {
        console_report("%s: cannot read: %s", member->path,
                       source.error ? strerror(source.error) : "it is changing");
        writer->has_failed = true;
    }
    source_close(&source);
}

bool tar_write(struct output_file *file, const struct tar_member *members, size_t count)
{
    struct writer writer = {.file = file};
    const struct libarchive *call = &writer.call;
    const char *cause = libarchive_load(&writer.call);
    if (cause) {
        console_report("%s: writing an archive needs libarchive: %s", file->name, cause);
        return false;
    }
    writer.archive = allocated(call->archive_write_new());
    check(&writer, call->archive_write_set_format_pax_restricted(writer.archive));
    check(&writer, call->archive_write_set_bytes_per_block(writer.archive, 0));
    check(&writer, call->archive_write_open(writer.archive, &writer, NULL, write_output, NULL));
    for (const struct tar_member *member = members; member < members + count && !writer.has_failed;
         member++) {
        if (member->path) {
            copy_member(&writer, member);
        } else if (member->bytes.size) {
            begin_member(&writer, member->name, (int64_t)member->bytes.size);
            check(&writer, call->archive_write_data(writer.archive, member->bytes.data, member->bytes.size));
        }
    }
    check(&writer, call->archive_write_close(writer.archive));
    call->archive_write_free(writer.archive);
    return !writer.has_failed;
}
