#include "shell/members.h"

#include "host/console.h"
#include "host/text.h"
#include "shell/archive_end.h"
#include "shell/unpacker.h"
#include "symbols/mapping.h"
#include "symbols/mapping_packets.h"

#include <errno.h>

#define DAMAGED "the archive is cut off or damaged"

struct reader {
    struct libarchive call;
    struct archive *archive;
    struct trace *trace;
    struct source *source;
    struct unpacker *unpacker;
    struct archive_end end;
    uint64_t entry_count;
    struct buffer first_damage;
    bool has_member, has_stopped;
};

static la_ssize_t read_unpacked(struct archive *archive, void *context, const void **data)
{
    (void)archive;
    struct reader *reader = context;
    size_t size = unpacker_read(reader->unpacker, data);
    archive_end_add(&reader->end, hs_bytes_at(*data, size));
    return (la_ssize_t)size;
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

/* `member` is NULL between members. Neither zlib nor libarchive has a code for a wrong checksum. */
static void note_damage(struct reader *reader, const char *member, const char *what, const char *why)
{
    bool is_checksum = strstr(why, "CRC") || strcasestr(why, "checksum") || strstr(why, "data check");
    struct buffer message = {0};
    buffer_printf(&message, "%.100s%s%s (%.*s)", member ? member : "", member ? ": " : "",
                  is_checksum ? "the checksum is wrong, so any value may be" : what, (int)strcspn(why, "\n"),
                  why);
    heapsql_note_damage(reader->trace->handle, is_checksum ? HEAPSQL_WRONG_CHECKSUM : HEAPSQL_FILE_LOST,
                        buffer_string(&message));
    if (!reader->first_damage.size)
        buffer_append(&reader->first_damage, message.data, message.size);
    buffer_free(&message);
}

static void note_failure(struct reader *reader, const char *member, int result)
{
    reader->has_stopped |= result == ARCHIVE_FATAL;
    note_damage(reader, member, result == ARCHIVE_FATAL ? DAMAGED : "a member cannot be unpacked",
                libarchive_trouble(&reader->call, reader->archive));
}

/* Its start is held back until that shows whether it is a mapping in text form, which is held whole. */
struct member {
    const char *name;
    int64_t stated_size;
    enum { MEMBER_UNKNOWN, MEMBER_STREAMED, MEMBER_MAPPING, MEMBER_SKIPPED } kind;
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
    member->kind = is_hidden(member->name)    ? MEMBER_SKIPPED
                   : hs_mapping_begins(start) ? MEMBER_MAPPING
                                              : MEMBER_STREAMED;
    if (member->kind == MEMBER_SKIPPED)
        heapsql_skip_file(reader->trace->handle, member->name, start.data, start.size);
    if (member->kind == MEMBER_STREAMED)
        begin_file(reader, member->name, (uint64_t)member->stated_size, start);
}

static void take(struct reader *reader, struct member *member, const void *data, size_t size)
{
    if (member->kind == MEMBER_STREAMED)
        feed(reader, data, size);
    else if (member->kind != MEMBER_SKIPPED && member->held.size <= HS_LARGEST_MAPPING)
        buffer_append(&member->held, data, size);
    if (member->kind == MEMBER_UNKNOWN && member->held.size >= HS_MAPPING_START_SIZE)
        tell_kind(reader, member);
}

/* A sparse member leaves out its runs of zeros. */
static void take_zeros(struct reader *reader, struct member *member, int64_t count)
{
    static const char zeros[4096];
    for (; count > 0 && !reader->has_stopped && member->kind != MEMBER_SKIPPED &&
           member->held.size <= HS_LARGEST_MAPPING;
         count -= (int64_t)sizeof zeros)
        take(reader, member, zeros, count < (int64_t)sizeof zeros ? (size_t)count : sizeof zeros);
}

static void feed_mapping(struct reader *reader, const struct member *member)
{
    struct hs_env env;
    hs_env_init(&env, 0);
    struct hs_pool pool = hs_pool_new(&env);
    struct hs_buffer packet = hs_buffer_new(&pool);
    struct hs_java_mapping mapping;
    hs_status status =
        hs_mapping_read(&pool, hs_bytes_at(member->held.data, member->held.size), hs_text(""), &mapping);
    if (status == HS_OK)
        status = hs_mapping_write_packets(&packet, &mapping);
    if (status == HS_OK)
        begin_file(reader, member->name, 0, hs_buffer_bytes(&packet));
    else
        note_damage(reader, member->name, "cannot use the mapping", hs_env_explain(&env, status));
    hs_pool_clear(&pool);
}

/* A member of which nothing can be unpacked, such as an encrypted one, never reaches the library. Nor does a
 * damaged mapping, whose names could be wrong. */
static void feed_member(struct reader *reader, const char *name, int64_t stated_size)
{
    struct member member = {.name = name, .stated_size = stated_size};
    int result = ARCHIVE_OK;
    for (int64_t taken = 0; result == ARCHIVE_OK && !reader->has_stopped && member.kind != MEMBER_SKIPPED &&
                            member.held.size <= HS_LARGEST_MAPPING;) {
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
        note_failure(reader, name, result);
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
            note_failure(reader, NULL, result);
        reader->has_stopped |= result == ARCHIVE_FATAL;
        is_lost = !has_entry;
        reader->entry_count += has_entry;
        if (!has_entry || call->archive_entry_filetype(entry) != AE_IFREG ||
            call->archive_entry_hardlink(entry))
            continue;
        const char *name = call->archive_entry_pathname(entry);
        feed_member(reader, name ? name : "a member with an unreadable name",
                    call->archive_entry_size(entry));
    }
}

/* The checksum of compressed data comes after the last member, so all that follows is read too. */
static void check_end(struct reader *reader)
{
    const struct libarchive *call = &reader->call;
    int64_t members_end = call->archive_read_header_position(reader->archive);
    const void *rest;
    while (read_unpacked(NULL, reader, &rest))
        continue;
    const char *why = unpacker_trouble(reader->unpacker);
    bool is_zip = (call->archive_format(reader->archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
    if (!why && !reader->first_damage.size)
        why = is_zip ? zip_end_trouble(&reader->end, reader->entry_count)
                     : tar_end_trouble(&reader->end, members_end);
    if (why)
        note_damage(reader, NULL, DAMAGED, why);
}

static enum members_result read_archive(struct reader *reader)
{
    const struct libarchive *call = &reader->call;
    call->archive_read_support_format_tar(reader->archive);
    /* It goes by the members' own headers, so a pipe or a cut file reads like any other. */
    call->archive_read_support_format_zip_streamable(reader->archive);
    if (call->archive_read_open(reader->archive, reader, NULL, read_unpacked, NULL) == ARCHIVE_OK)
        feed_members(reader);
    else if (!reader->end.size && unpacker_trouble(reader->unpacker))
        note_damage(reader, NULL, DAMAGED, unpacker_trouble(reader->unpacker));
    else if (call->archive_errno(reader->archive) == EILSEQ) /* libarchive's code for an unknown format. */
        return MEMBERS_NOT_AN_ARCHIVE;
    else
        note_failure(reader, NULL, ARCHIVE_FATAL);
    if (!reader->has_stopped && reader->end.size)
        check_end(reader);
    progress_erase(&reader->trace->progress);
    if (!reader->has_member && !reader->source->error)
        console_report("%s: %s", reader->trace->name,
                       reader->first_damage.size ? buffer_string(&reader->first_damage)
                                                 : "the archive holds no trace, or only hidden ones");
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
    reader.unpacker = unpacker_open(source, &reader.call);
    enum members_result result = read_archive(&reader);
    reader.call.archive_read_free(reader.archive);
    unpacker_close(reader.unpacker);
    buffer_free(&reader.end.tail);
    buffer_free(&reader.first_damage);
    return result;
}
