/* libarchive is loaded only when an archive is met: with the libraries that it needs, linking it would add
 * two milliseconds to every run. */
#include "shell/members.h"

#include "base/shared_library.h"
#include "shell/util/console.h"
#include "shell/util/text.h"
#include "symbols/mapping.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

#define LIBARCHIVE_FUNCTIONS(X)                                                                              \
    X(archive_entry_filetype)                                                                                \
    X(archive_entry_hardlink)                                                                                \
    X(archive_entry_pathname)                                                                                \
    X(archive_entry_size)                                                                                    \
    X(archive_errno)                                                                                         \
    X(archive_error_string)                                                                                  \
    X(archive_read_data_block)                                                                               \
    X(archive_read_free)                                                                                     \
    X(archive_read_new)                                                                                      \
    X(archive_read_next_header)                                                                              \
    X(archive_read_open)                                                                                     \
    X(archive_read_support_filter_bzip2)                                                                     \
    X(archive_read_support_filter_gzip)                                                                      \
    X(archive_read_support_filter_lz4)                                                                       \
    X(archive_read_support_filter_xz)                                                                        \
    X(archive_read_support_filter_zstd)                                                                      \
    X(archive_read_support_format_tar)                                                                       \
    X(archive_read_support_format_zip_streamable)

HS_SHARED_LIBRARY(libarchive, LIBARCHIVE_FILE, LIBARCHIVE_FUNCTIONS)

struct reader {
    struct libarchive call;
    struct archive *archive;
    struct trace *trace;
    struct source *source;
    bool has_member, has_stopped;
};

static la_ssize_t read_source(struct archive *archive, void *source, const void **data)
{
    (void)archive;
    return source_read(source, data);
}

/* Such as .DS_Store, and the ._x that macOS adds for each file x. "./" and "../" hide nothing. */
static bool is_hidden(const char *path)
{
    while (*path) {
        size_t size = strcspn(path, "/");
        if (*path == '.' && (size > 2 || strspn(path, ".") < size))
            return true;
        path += size + (path[size] == '/');
    }
    return false;
}

static const char *trouble(const struct reader *reader)
{
    const char *why = reader->call.archive_error_string(reader->archive);
    return why ? why : "no cause given";
}

/* `member` is NULL between members. */
static void report_damage(struct reader *reader, const char *member, int result)
{
    reader->has_stopped |= result == ARCHIVE_FATAL;
    reader->trace->is_damaged = true;
    if (reader->source->error)
        return;
    progress_erase(&reader->trace->progress);
    const char *what = result == ARCHIVE_FATAL ? "the archive is cut off or damaged" : "cannot be unpacked";
    const char *why = trouble(reader);
    console_report("%s: warning: %s%s%s (%.*s)", reader->trace->name, member ? member : "",
                   member ? ": " : "", what, (int)strcspn(why, "\n"), why);
}

/* Its start is held back until that shows whether it is a mapping in text form, which is held whole. */
struct member {
    const char *name;
    int64_t stated_size;
    enum { MEMBER_UNKNOWN, MEMBER_STREAMED, MEMBER_MAPPING } kind;
    struct buffer held;
};

static void feed(struct reader *reader, const void *data, size_t size)
{
    reader->has_stopped |= heapsql_feed(reader->trace->handle, data, size) != HEAPSQL_OK;
}

static void begin_file(struct reader *reader, const char *name, uint64_t size, struct hs_bytes start)
{
    heapsql_begin_file(reader->trace->handle, name, size);
    reader->has_member = true;
    feed(reader, start.data, start.size);
}

static void tell_kind(struct reader *reader, struct member *member)
{
    struct hs_bytes start = hs_bytes_at(buffer_string(&member->held), member->held.size);
    member->kind = mapping_begins(start) ? MEMBER_MAPPING : MEMBER_STREAMED;
    if (member->kind == MEMBER_STREAMED)
        begin_file(reader, member->name, (uint64_t)member->stated_size, start);
}

static void take(struct reader *reader, struct member *member, const void *data, size_t size)
{
    if (member->kind == MEMBER_STREAMED)
        feed(reader, data, size);
    else if (member->held.size <= LARGEST_MAPPING)
        buffer_append(&member->held, data, size);
    if (member->kind == MEMBER_UNKNOWN && member->held.size >= MAPPING_START_SIZE)
        tell_kind(reader, member);
}

/* A sparse member leaves out its runs of zeros. */
static void take_zeros(struct reader *reader, struct member *member, int64_t count)
{
    static const char zeros[4096];
    for (; count > 0 && !reader->has_stopped && member->held.size <= LARGEST_MAPPING;
         count -= (int64_t)sizeof zeros)
        take(reader, member, zeros, count < (int64_t)sizeof zeros ? (size_t)count : sizeof zeros);
}

static void feed_mapping(struct reader *reader, const struct member *member)
{
    struct hs_env env;
    hs_env_init(&env, 0);
    struct hs_pool pool = hs_pool_new(&env);
    struct hs_buffer packet = hs_buffer_new(&pool);
    hs_status status =
        mapping_append_packets(&packet, hs_bytes_at(member->held.data, member->held.size), hs_text(""));
    if (status == HS_OK) {
        begin_file(reader, member->name, 0, hs_buffer_bytes(&packet));
    } else {
        reader->trace->is_damaged = true;
        progress_erase(&reader->trace->progress);
        console_report("%s: warning: %s: cannot use the mapping: %s", reader->trace->name, member->name,
                       hs_env_explain(&env, status));
    }
    hs_pool_clear(&pool);
}

/* A member of which nothing can be unpacked, such as an encrypted one, never reaches the library. Nor does a
 * damaged mapping, whose names could be wrong. */
static void feed_member(struct reader *reader, const char *name, int64_t stated_size)
{
    struct member member = {.name = name, .stated_size = stated_size};
    int result = ARCHIVE_OK;
    for (int64_t taken = 0;
         result == ARCHIVE_OK && !reader->has_stopped && member.held.size <= LARGEST_MAPPING;) {
        const void *data = NULL;
        size_t size = 0;
        la_int64_t offset = 0;
        result = reader->call.archive_read_data_block(reader->archive, &data, &size, &offset);
        if (result < ARCHIVE_WARN)
            break;
        take_zeros(reader, &member, offset - taken);
        take(reader, &member, data, size);
        taken = offset + (int64_t)size;
    }
    if (member.kind == MEMBER_UNKNOWN && (member.held.size || result >= ARCHIVE_WARN))
        tell_kind(reader, &member);
    if (result < ARCHIVE_OK)
        report_damage(reader, name, result);
    else if (member.kind == MEMBER_MAPPING)
        feed_mapping(reader, &member);
    buffer_free(&member.held);
}

static void feed_members(struct reader *reader)
{
    const struct libarchive *call = &reader->call;
    for (bool is_lost = false; !reader->has_stopped;) {
        struct archive_entry *entry;
        int result = call->archive_read_next_header(reader->archive, &entry);
        if (result == ARCHIVE_EOF)
            return;
        /* After a damaged tar header, each block is refused until the next header. */
        bool has_entry = result == ARCHIVE_OK || result == ARCHIVE_WARN;
        if (!has_entry && !is_lost)
            report_damage(reader, NULL, result);
        reader->has_stopped |= result == ARCHIVE_FATAL;
        is_lost = !has_entry;
        if (!has_entry || call->archive_entry_filetype(entry) != AE_IFREG ||
            call->archive_entry_hardlink(entry))
            continue;
        const char *name = call->archive_entry_pathname(entry);
        if (!name || !is_hidden(name))
            feed_member(reader, name ? name : "a member with an unreadable name",
                        call->archive_entry_size(entry));
    }
}

static enum members_result read_archive(struct reader *reader)
{
    const struct libarchive *call = &reader->call;
    call->archive_read_support_filter_bzip2(reader->archive);
    call->archive_read_support_filter_gzip(reader->archive);
    call->archive_read_support_filter_lz4(reader->archive);
    call->archive_read_support_filter_xz(reader->archive);
    call->archive_read_support_filter_zstd(reader->archive);
    call->archive_read_support_format_tar(reader->archive);
    /* It goes by the members' own headers, so a pipe or a cut file reads like any other. */
    call->archive_read_support_format_zip_streamable(reader->archive);
    if (call->archive_read_open(reader->archive, reader->source, NULL, read_source, NULL) == ARCHIVE_OK)
        feed_members(reader);
    else if (call->archive_errno(reader->archive) == EILSEQ) /* libarchive's code for an unknown format. */
        return MEMBERS_NOT_AN_ARCHIVE;
    else
        report_damage(reader, NULL, ARCHIVE_FATAL);
    if (!reader->has_member && !reader->source->error)
        console_report("%s: the archive holds no trace", reader->trace->name);
    return reader->has_member && !reader->source->error ? MEMBERS_FED : MEMBERS_FAILED;
}

enum members_result members_feed(struct trace *trace, struct source *source)
{
    struct reader reader = {.trace = trace, .source = source};
    const char *cause = libarchive_load(&reader.call);
    if (cause) {
        console_report("%s: reading an archive needs libarchive: %s", trace->name, cause);
        return MEMBERS_FAILED;
    }
    text_use_utf8(); /* Names are converted to the locale's encoding. */
    reader.archive = allocated(reader.call.archive_read_new());
    enum members_result result = read_archive(&reader);
    reader.call.archive_read_free(reader.archive);
    return result;
}
