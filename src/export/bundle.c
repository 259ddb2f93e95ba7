/* Writes a trace, its symbols and its mappings as a plain tar archive. The same input always gives the same
 * bytes. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/paths.h"
#include "base/file.h"
#include "base/shared_library.h"
#include "export/export.h"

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

HS_SHARED_LIBRARY(libarchive, HS_LIBARCHIVE_FILE, LIBARCHIVE_FUNCTIONS)

enum { PIECE_SIZE = 256 << 10 };

struct writer {
    struct hs_export *export;
    struct heapsql_bundle bundle;
    struct libarchive call;
    struct archive *archive;
    void *piece; /* Of PIECE_SIZE bytes. */
    hs_status status;
};

/* After a failure the bytes are dropped, so that libarchive can close and free all it holds. */
static la_ssize_t write_output(struct archive *archive, void *context, const void *data, size_t size)
{
    (void)archive;
    struct writer *writer = context;
    if (writer->status == HS_OK)
        writer->status = hs_export_write(writer->export, hs_bytes_at(data, size));
    return (la_ssize_t)size;
}

static hs_status check(struct writer *writer, int64_t result)
{
    if (result >= 0 || writer->status != HS_OK)
        return writer->status;
    const char *why = writer->call.archive_error_string(writer->archive);
    return hs_export_cannot_write(writer->export, why ? why : "no cause given");
}

static hs_status begin_member(struct writer *writer, const char *name, int64_t size)
{
    const struct libarchive *call = &writer->call;
    struct archive_entry *entry = call->archive_entry_new();
    if (!entry)
        return HS_NOMEM;
    call->archive_entry_set_pathname(entry, name);
    call->archive_entry_set_mode(entry, S_IFREG | S_IRUSR | S_IWUSR |
                                            (writer->bundle.is_public ? S_IRGRP | S_IROTH : 0));
    call->archive_entry_set_size(entry, size);
    hs_status status = check(writer, call->archive_write_header(writer->archive, entry));
    call->archive_entry_free(entry);
    return status;
}

static hs_status add_packets(struct writer *writer, const char *name, const void *data, size_t size)
{
    if (!size)
        return HS_OK;
    HS_TRY(begin_member(writer, name, (int64_t)size));
    return check(writer, writer->call.archive_write_data(writer->archive, data, size));
}

static hs_status cannot_read(const struct writer *writer, const char *cause)
{
    return hs_export_fail(writer->export, HS_IO, "cannot read the trace: %s", cause);
}

static hs_status copy_trace(struct writer *writer, int fd, const char *name)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return cannot_read(writer, strerror(errno));
    if (!S_ISREG(file.st_mode))
        return cannot_read(writer, "it is not a regular file");
    void *piece = writer->piece;
    HS_TRY(begin_member(writer, name, file.st_size));
    for (off_t at = 0; at < file.st_size; at += PIECE_SIZE) {
        size_t size = (size_t)HS_MIN(file.st_size - at, PIECE_SIZE);
        int error = hs_read_at(fd, (uint64_t)at, piece, size);
        if (error)
            return cannot_read(writer, error == ENODATA ? "it is changing" : strerror(error));
        HS_TRY(check(writer, writer->call.archive_write_data(writer->archive, piece, size)));
    }
    bool has_grown = hs_read_at(fd, (uint64_t)file.st_size, piece, 1) == 0;
    return has_grown ? cannot_read(writer, "it is changing") : HS_OK;
}

static hs_status add_file(struct writer *writer, struct hs_listed_path file)
{
    int fd = open(file.path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); /* A named pipe would block. */
    if (fd < 0)
        return cannot_read(writer, strerror(errno));
    hs_status status = copy_trace(writer, fd, file.name);
    close(fd);
    return status;
}

/* Any other file could be private, and to leave it out could hide that a dump was lost. */
static hs_status check_in_series(struct hs_export *export, const char *name)
{
    heapsql_cursor *row =
        hs_export_query(export, "SELECT 1 FROM metadata WHERE name = 'series_file' AND str_value = ?1");
    hs_export_bind_text(export, row, 1, hs_text(name));
    bool is_found = hs_export_step(export, row);
    HS_TRY(hs_export_close(export, row));
    return is_found
               ? HS_OK
               : hs_export_fail(
                     export, HS_MISUSE,
                     "%s is not part of a series; bundle a folder that has only dumps, or one file", name);
}

/* The files keep their names, which may tell their order and their process. */
static hs_status add_series(struct writer *writer)
{
    hs_listed_paths files = {0};
    HS_TRY(hs_list_paths(&writer->export->pool, &writer->bundle.trace_path, 1, &files));
    for (uint32_t i = 0; i < files.count; i++) {
        HS_TRY(check_in_series(writer->export, files.at[i].name));
        HS_TRY(add_file(writer, files.at[i]));
    }
    return HS_OK;
}

static hs_status add_members(struct writer *writer)
{
    const struct libarchive *call = &writer->call;
    const struct heapsql_bundle *bundle = &writer->bundle;
    HS_TRY(check(writer, call->archive_write_set_format_pax_restricted(writer->archive)));
    HS_TRY(check(writer, call->archive_write_set_bytes_per_block(writer->archive, 0)));
    HS_TRY(check(writer, call->archive_write_open(writer->archive, writer, NULL, write_output, NULL)));
    HS_TRY(hs_is_folder(bundle->trace_path)
               ? add_series(writer)
               : add_file(writer, (struct hs_listed_path){bundle->trace_path, HEAPSQL_BUNDLE_TRACE_NAME}));
    HS_TRY(add_packets(writer, "symbols.pb", bundle->symbols, bundle->symbols_size));
    HS_TRY(add_packets(writer, "deobfuscation.pb", bundle->mappings, bundle->mappings_size));
    return check(writer, call->archive_write_close(writer->archive));
}

static hs_status write_bundle(struct hs_export *export, const void *given)
{
    struct writer writer = {.export = export};
    struct heapsql_bundle *bundle = &writer.bundle;
    HS_TRY(hs_export_read_struct(export, bundle, sizeof *bundle, given));
    if (!bundle->trace_path || (bundle->symbols_size && !bundle->symbols) ||
        (bundle->mappings_size && !bundle->mappings))
        return hs_export_fail(export, HS_MISUSE, "a part of the bundle is a null pointer");
    const char *cause = libarchive_load(&writer.call);
    if (cause)
        return hs_export_fail(export, HS_IO, "writing an archive needs libarchive: %s", cause);
    writer.piece = hs_alloc(&export->pool, PIECE_SIZE, 1);
    writer.archive = writer.piece ? writer.call.archive_write_new() : NULL;
    if (!writer.archive)
        return HS_NOMEM;
    writer.status = add_members(&writer);
    writer.call.archive_write_free(writer.archive);
    return writer.status;
}

heapsql_status heapsql_export_bundle(heapsql *h, const struct heapsql_bundle *bundle,
                                     const struct heapsql_output *output)
{
    return hs_export_run(h, write_bundle, bundle, output);
}
