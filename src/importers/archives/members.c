#include "importers/archives/members.h"

#include "importers/archives/archive_end.h"
#include "importers/input.h"

#define DAMAGED "the archive is cut off or damaged"

/* A member's start is held back until that shows whether it is a mapping in text form, which is held whole.
 */
enum member_kind { NO_MEMBER, MEMBER_UNKNOWN, MEMBER_STREAMED, MEMBER_MAPPING, MEMBER_SKIPPED };

struct reader {
    struct hs_input *input;
    struct hs_unpacker *unpacker;
    struct hs_archive_end end;
    struct hs_buffer damage, first_damage;
    bool has_member, has_stopped;

    enum member_kind kind;
    struct hs_buffer name, held;
    int64_t stated_size, taken;
};

bool hs_looks_like_archive(struct hs_bytes start)
{
    enum { TAR_MAGIC_AT = 257 };
    struct hs_bytes magic = hs_skip(start, TAR_MAGIC_AT);
    return hs_starts_with(start, "PK\3\4") ||
           hs_equal(hs_head(magic, sizeof "ustar"), hs_bytes_at("ustar", sizeof "ustar")) ||
           hs_equal(hs_head(magic, sizeof "ustar  "), hs_bytes_at("ustar  ", sizeof "ustar  "));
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

static hs_status note_damage(struct reader *reader, const char *what, struct hs_bytes why, bool is_checksum)
{
    struct hs_buffer *message = hs_buffer_reset(&reader->damage);
    if (reader->kind != NO_MEMBER)
        hs_buffer_format(message, "%.100s: ", hs_buffer_string(&reader->name));
    hs_buffer_format(message, "%s (", is_checksum ? "the checksum is wrong, so any value may be" : what);
    hs_buffer_add(message, hs_before(why, "\n"));
    hs_buffer_add_char(message, ')');
    const char *text = hs_buffer_string(message);
    if (!reader->first_damage.bytes.count)
        hs_buffer_add_text(&reader->first_damage, text);
    HS_TRY(message->status);
    HS_TRY(reader->first_damage.status);
    return hs_input_note_damage(reader->input,
                                is_checksum ? HS_STAT_WRONG_CHECKSUM : HS_STAT_ARCHIVE_MEMBER_SKIPPED, text);
}

static hs_status begin_member(struct reader *reader, struct hs_bytes name, int64_t stated_size)
{
    reader->kind = MEMBER_UNKNOWN;
    reader->stated_size = HS_MAX(stated_size, 0);
    reader->taken = 0;
    hs_buffer_reset(&reader->held);
    hs_buffer_add(hs_buffer_reset(&reader->name), name);
    hs_buffer_string(&reader->name);
    return reader->name.status;
}

static hs_status tell_kind(struct reader *reader)
{
    const char *name = hs_buffer_string(&reader->name);
    struct hs_bytes start = hs_buffer_bytes(&reader->held);
    reader->kind = is_hidden(name)            ? MEMBER_SKIPPED
                   : hs_mapping_begins(start) ? MEMBER_MAPPING
                                              : MEMBER_STREAMED;
    if (reader->kind != MEMBER_STREAMED)
        return reader->kind == MEMBER_SKIPPED ? hs_input_leave_out(reader->input, name, start) : HS_OK;
    reader->has_member = true;
    HS_TRY(hs_input_begin_member(reader->input, name, (uint64_t)reader->stated_size));
    return hs_input_feed_member(reader->input, start);
}

static bool wants_more(const struct reader *reader)
{
    if (reader->kind == MEMBER_STREAMED)
        return !reader->input->is_skipping;
    return reader->kind != MEMBER_SKIPPED && reader->held.bytes.count <= HS_LARGEST_MAPPING;
}

static hs_status take(struct reader *reader, struct hs_bytes bytes)
{
    if (reader->kind == MEMBER_STREAMED)
        return hs_input_feed_member(reader->input, bytes);
    if (wants_more(reader))
        hs_buffer_add(&reader->held, bytes);
    HS_TRY(reader->held.status);
    bool can_tell = reader->kind == MEMBER_UNKNOWN && reader->held.bytes.count >= HS_MAPPING_START_SIZE;
    return can_tell ? tell_kind(reader) : HS_OK;
}

static hs_status take_at(struct reader *reader, int64_t offset, struct hs_bytes bytes)
{
    static const char zeros[4096];
    while (reader->taken < offset && wants_more(reader)) {
        size_t size = (size_t)HS_MIN((uint64_t)offset - (uint64_t)reader->taken, sizeof zeros);
        HS_TRY(take(reader, hs_bytes_at(zeros, size)));
        reader->taken += (int64_t)size;
    }
    reader->taken = hs_wrapping_add(offset, (int64_t)bytes.size);
    return take(reader, bytes);
}

static hs_status add_mapping(struct reader *reader)
{
    struct hs_trackers *trackers = reader->input->importers.trackers;
    struct hs_bytes text = hs_buffer_bytes(&reader->held);
    struct hs_java_mapping mapping;
    hs_status status = hs_mapping_read(&trackers->pool, text, hs_text(""), &mapping);
    if (status == HS_FORMAT || status == HS_LIMIT)
        return note_damage(reader, "cannot use the mapping", hs_text(trackers->pool.env->message), false);
    HS_TRY(status);
    reader->has_member = true;
    return hs_input_add_mapping(reader->input, hs_buffer_string(&reader->name), &mapping);
}

/* A member of which nothing can be unpacked, such as an encrypted one, does not become a file. Nor does a
 * damaged mapping, whose names could be wrong. */
static hs_status end_member(struct reader *reader, struct hs_relay_message end)
{
    bool is_whole = end.kind == HS_UNPACKED_WHOLE;
    if (reader->kind == MEMBER_UNKNOWN && (reader->held.bytes.count || is_whole))
        HS_TRY(tell_kind(reader));
    if (is_whole)
        return reader->kind == MEMBER_MAPPING ? add_mapping(reader) : HS_OK;
    if (end.kind == HS_UNPACKED_FAULT && reader->kind == MEMBER_SKIPPED)
        return HS_OK;
    reader->has_stopped |= end.kind != HS_UNPACKED_FAULT;
    return note_damage(reader, reader->has_stopped ? DAMAGED : "a member cannot be unpacked", end.bytes,
                       hs_is_wrong_checksum(end.bytes));
}

static hs_status receive(void *context, struct hs_relay_message message)
{
    struct reader *reader = context;
    if (message.kind == HS_UNPACKED_MEMBER)
        return begin_member(reader, message.bytes, message.number);
    if (message.kind == HS_UNPACKED_DATA)
        return take_at(reader, message.number, message.bytes);
    HS_TRY(end_member(reader, message));
    reader->kind = NO_MEMBER;
    return HS_OK;
}

hs_status hs_begin_archive(struct hs_file *file)
{
    struct hs_pool *pool = &file->pool;
    if (file->name)
        return hs_fail(pool->env, HS_FORMAT,
                       "this is an archive, which is not read inside another or as one of several files");
    struct reader *reader = file->importer_state = hs_alloc(pool, 1, sizeof *reader);
    if (!reader)
        return HS_NOMEM;
    reader->input = file->importers->input;
    reader->end.tail = reader->damage = reader->first_damage = reader->name = reader->held =
        hs_buffer_new(pool);
    return hs_unpacker_open(pool, true, (struct hs_unpacker_sink){receive, reader},
                            &file->importers->lacks_libarchive, &reader->unpacker);
}

/* What follows a gap in the compressed data would pass for the rest of the member before it. */
hs_status hs_feed_archive(struct hs_file *file, struct hs_bytes bytes)
{
    struct reader *reader = file->importer_state;
    if (file->corruptions > file->wrong_checksums)
        return HS_OK;
    HS_TRY(hs_archive_end_add(&reader->end, bytes));
    return hs_unpacker_feed(reader->unpacker, bytes);
}

static hs_status check_end(struct reader *reader, const struct hs_file *file,
                           struct hs_unpacker_totals totals)
{
    if (file->corruptions)
        return note_damage(reader, DAMAGED, hs_text(file->first_corruption),
                           file->corruptions == file->wrong_checksums);
    const char *why = NULL;
    if (file->is_stream_cut && !reader->has_stopped)
        why = "the compressed data has no end";
    else if (!reader->first_damage.bytes.count)
        why = totals.is_zip ? hs_zip_end_trouble(&reader->end, totals.entry_count)
                            : hs_tar_end_trouble(&reader->end, totals.members_end);
    return why ? note_damage(reader, DAMAGED, hs_text(why), false) : HS_OK;
}

hs_status hs_end_archive(struct hs_file *file)
{
    struct reader *reader = file->importer_state;
    struct hs_unpacker_totals totals;
    HS_TRY(hs_unpacker_end(reader->unpacker, &totals));
    HS_TRY(check_end(reader, file, totals));
    if (reader->has_member)
        return HS_OK;
    struct hs_bytes why = hs_buffer_bytes(&reader->first_damage);
    why = why.size ? why : hs_text("the archive holds no trace, or only hidden ones");
    return hs_fail(file->pool.env, HS_FORMAT, "%.*s", (int)why.size, (const char *)why.data);
}

void hs_close_archive(struct hs_file *file)
{
    const struct reader *reader = file->importer_state;
    if (reader)
        hs_unpacker_close(reader->unpacker);
}
