#include "importers/input.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "importers/blame.h"
#include "symbols/mapped_binaries.h"

enum { READ_SIZE = 256 << 10, CANCEL_POLL_MS = 100, SKIPS_LISTED = 20 };

static struct hs_store *store_of(const struct hs_input *input)
{
    return input->importers.trackers->store;
}

static struct hs_env *env_of(const struct hs_input *input)
{
    return store_of(input)->pool.env;
}

void hs_input_open(struct hs_input *input, struct hs_trackers *trackers, enum hs_jvm_references references)
{
    *input = (struct hs_input){.importers = {trackers, references, hs_spool_new(&trackers->pool)}};
    input->importers.input = input;
    input->importers.split_size = HS_SPLIT_SIZE;
    hs_file_open(&input->whole, &input->importers);
    hs_file_open(&input->member, &input->importers);
    hs_begin_moment(&input->series, trackers);
}

hs_status hs_input_note_damage(struct hs_input *input, enum hs_stat stat, const char *message)
{
    ++*(stat == HS_STAT_WRONG_CHECKSUM ? &input->wrong_checksums : &input->files_lost);
    return hs_warn(store_of(input), stat, HS_NULL, "%s", message);
}

static bool is_read(struct hs_format format)
{
    return format.kind != HS_FORMAT_FOREIGN && format.kind != HS_FORMAT_ARCHIVE;
}

hs_status hs_input_leave_out(struct hs_input *input, const char *name, struct hs_bytes start)
{
    if (!start.size || !is_read(hs_sniff(hs_head(start, HS_SNIFF_SIZE))))
        return HS_OK;
    input->files_lost++;
    return hs_warn(store_of(input), HS_STAT_ARCHIVE_MEMBER_SKIPPED, HS_NULL,
                   "skipped %.100s: it may be a trace, but is hidden or was left out", name);
}

static bool is_named_like_a_trace(struct hs_bytes name)
{
    static const char *const endings[] = {".heapprofile", ".hprof", ".pftrace",   ".perfetto-trace",
                                          ".perfetto",    ".pb",    ".pprof",     ".heap",
                                          ".folded",      ".jfr",   ".collapsed", ".heapsnapshot"};
    for (size_t i = 0; i < HS_COUNT(endings); i++)
        if (hs_ends_with(name, endings[i]))
            return true;
    return false;
}

/* Of a file that is not read. Where its bytes say nothing, as when there are none, its name may. */
static bool may_hold_heap_data(const struct hs_store *store, const struct hs_file *file)
{
    return file->format.kind == HS_FORMAT_ARCHIVE || file->format.may_hold_heap_data ||
           is_named_like_a_trace(hs_string_bytes(store, file->name));
}

/* A file that was meant to be read is a loss. A README is none. */
static hs_status skip_file(struct hs_input *input)
{
    struct hs_store *store = store_of(input);
    const struct hs_file *file = &input->member;
    const char *why = env_of(input)->message;
    input->is_skipping = true;
    if (!input->files_skipped++)
        HS_TRY(hs_intern_text(store, why, &input->first_skip));
    if (is_read(file->format)) {
        if (file->stat_scope == HS_NONE)
            HS_TRY(hs_stats_open_scope(store, 0, input->importers.next_trace_id++));
        else
            store->stats.scope = file->stat_scope;
        hs_count(store, HS_STAT_DAMAGED_INPUT);
    }
    if (is_read(file->format) || may_hold_heap_data(store, file)) {
        input->files_lost++;
        return hs_warn(store, HS_STAT_ARCHIVE_MEMBER_SKIPPED, HS_NULL, "skipped %s", why);
    }
    if (input->files_skipped > SKIPS_LISTED)
        return HS_OK;
    struct hs_buffer message = hs_buffer_new(&input->member.pool);
    hs_buffer_format(&message, "skipped %s", why);
    struct hs_warning warning = {.byte_offset = HS_NULL};
    HS_TRY(hs_intern_buffer(store, &message, &warning.message));
    return HS_PUSH(&store->pool, &store->stats.warnings, warning);
}

/* Deals with what came of a call on the current member. */
static hs_status settle(struct hs_input *input, uint32_t first_warning, hs_status status)
{
    status = hs_blame(store_of(input), input->member.name, first_warning, status);
    return status == HS_FORMAT ? skip_file(input) : status;
}

hs_status hs_input_feed_member(struct hs_input *input, struct hs_bytes bytes)
{
    uint32_t first_warning = store_of(input)->stats.warnings.count;
    if (!input->is_skipping)
        HS_TRY(settle(input, first_warning, hs_file_feed(&input->member, bytes)));
    return hs_check_cancelled(env_of(input));
}

/* Notes how the whole file is packed, as far as that is known after a call on it. */
static hs_status settle_whole(struct hs_input *input, hs_status status)
{
    const struct hs_file *file = &input->whole;
    if (file->format.kind == HS_FORMAT_ARCHIVE)
        input->packing = HS_ARCHIVED;
    else if (file->layers[1].size || (file->format.kind != HS_FORMAT_FOREIGN && !file->format.importer))
        input->packing = HS_COMPRESSED;
    return status;
}

/* The file that the caller's bytes belong to. */
static struct hs_file *fed_file(struct hs_input *input)
{
    return input->are_members_fed ? &input->member : &input->whole;
}

hs_status hs_input_feed(struct hs_input *input, struct hs_bytes bytes)
{
    struct hs_file *file = fed_file(input);
    input->is_fed |= !file->name;
    for (; bytes.size; bytes = hs_skip(bytes, READ_SIZE)) {
        struct hs_bytes part = hs_head(bytes, READ_SIZE);
        HS_TRY(file->name ? hs_input_feed_member(input, part)
                          : settle_whole(input, hs_file_feed(file, part)));
        HS_TRY(hs_progress(env_of(input), HS_STAGE_READ, file->layers[0].size, file->expected_size));
    }
    return hs_check_cancelled(env_of(input));
}

/* Waits in short steps, so that a load from a silent pipe can be cancelled. */
static hs_status read_some(struct hs_env *env, int fd, uint8_t *buffer, size_t *size)
{
    for (;;) {
        HS_TRY(hs_check_cancelled(env));
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, CANCEL_POLL_MS) <= 0)
            continue;
        ssize_t got = read(fd, buffer, READ_SIZE);
        if (got >= 0) {
            *size = (size_t)got;
            return HS_OK;
        }
        if (errno != EINTR && errno != EAGAIN)
            return hs_fail_io(env, "cannot read", errno);
    }
}

hs_status hs_input_read(struct hs_input *input, int fd)
{
    struct hs_file *file = fed_file(input);
    struct stat status;
    if (fstat(fd, &status) != 0)
        return hs_fail_io(env_of(input), "cannot read", errno);
    off_t start = S_ISREG(status.st_mode) ? lseek(fd, 0, SEEK_CUR) : -1;
    if (start >= 0 && start < status.st_size)
        HS_TRY(hs_file_use_descriptor(file, fd, (uint64_t)start, (uint64_t)(status.st_size - start)));

    uint8_t *buffer = hs_realloc(&file->pool, NULL, READ_SIZE, 1);
    if (!buffer)
        return HS_NOMEM;
    for (size_t size = 1; size && !hs_file_is_read_in_place(file) && !input->is_skipping;) {
        HS_TRY(read_some(env_of(input), fd, buffer, &size));
        HS_TRY(hs_input_feed(input, hs_bytes_at(buffer, size)));
    }
    hs_free(&file->pool, buffer);
    if (hs_file_is_read_in_place(file))
        lseek(fd, 0, SEEK_END);
    return file->layers[0].size || file->name ? HS_OK : hs_file_end(file);
}

static hs_status add_to_series(struct hs_input *input, struct hs_file *file)
{
    if (!file->format.importer->joins_series) {
        hs_end_whole_run(&input->series, store_of(input), file->name);
        return HS_OK;
    }
    hs_mark_origin(&file->origin, hs_text(file->format.name));
    return hs_end_moment(&input->series, input->importers.trackers, file->name, file->trace_id, file->origin);
}

static hs_status count_file(struct hs_input *input, uint64_t fingerprint)
{
    if (!input->files_read++)
        input->fingerprint = fingerprint;
    return input->files_read > HS_MAX_FILES
               ? hs_fail(env_of(input), HS_LIMIT, "there are more than %d traces and profiles", HS_MAX_FILES)
               : HS_OK;
}

static hs_status end_member(struct hs_input *input)
{
    struct hs_file *file = &input->member;
    if (!file->name)
        return HS_OK;
    uint32_t first_warning = store_of(input)->stats.warnings.count;
    if (!input->is_skipping)
        HS_TRY(settle(input, first_warning, hs_file_end(file)));
    if (!input->is_skipping) {
        HS_TRY(count_file(input, file->fingerprint));
        HS_TRY(add_to_series(input, file));
    }
    input->is_skipping = false;
    hs_file_close(file);
    return HS_OK;
}

static hs_status end_whole(struct hs_input *input)
{
    struct hs_file *file = &input->whole;
    if (!input->is_fed)
        return HS_OK;
    input->is_fed = false;
    HS_TRY(settle_whole(input, hs_file_end(file)));
    if (input->packing != HS_ARCHIVED) {
        HS_TRY(count_file(input, file->fingerprint));
        HS_TRY(add_to_series(input, file));
    }
    hs_file_close(file);
    return HS_OK;
}

static hs_status make_way_for_member(struct hs_input *input)
{
    HS_TRY(end_member(input));
    /* As in Perfetto, trace_id 0 is the archive's. */
    input->importers.next_trace_id = HS_MAX(input->importers.next_trace_id, 1);
    return HS_OK;
}

hs_status hs_input_begin_member(struct hs_input *input, const char *name, uint64_t expected_size)
{
    HS_TRY(make_way_for_member(input));
    input->member.expected_size = expected_size;
    hs_begin_moment(&input->series, input->importers.trackers);
    return hs_intern_text(store_of(input), name, &input->member.name);
}

hs_status hs_input_begin_file(struct hs_input *input, const char *name, uint64_t expected_size)
{
    HS_TRY(end_whole(input));
    input->are_members_fed = true;
    return hs_input_begin_member(input, name, expected_size);
}

hs_status hs_input_add_mapping(struct hs_input *input, const char *name,
                               const struct hs_java_mapping *mapping)
{
    struct hs_store *store = store_of(input);
    HS_TRY(make_way_for_member(input));
    struct hs_fact type = {hs_text("trace_type"), HS_NONE, input->importers.next_trace_id++};
    HS_TRY(hs_stats_open_scope(store, 0, type.file));
    HS_TRY(hs_set_text(&input->importers.trackers->metadata, type, hs_text("mapping")));
    struct hs_archived_mapping member = {*mapping, .stat_scope = store->stats.scope};
    HS_TRY(hs_intern_text(store, name, &member.name));
    HS_TRY(HS_PUSH(&input->importers.trackers->pool, &input->mappings, member));
    return count_file(input, hs_fnv(HS_FNV_START, hs_bytes_at(mapping->text.at, mapping->text.count)));
}

static hs_status apply_mappings(struct hs_input *input)
{
    struct hs_store *store = store_of(input);
    for (uint32_t i = 0; i < input->mappings.count; i++) {
        const struct hs_archived_mapping *member = &input->mappings.at[i];
        uint32_t first_warning = store->stats.warnings.count;
        store->stats.scope = member->stat_scope;
        hs_status status = hs_java_mapping_apply(input->importers.trackers, &member->mapping);
        HS_TRY(hs_blame(store, member->name, first_warning, status));
    }
    return HS_OK;
}

hs_status hs_input_finish(struct hs_input *input)
{
    HS_TRY(end_whole(input));
    HS_TRY(end_member(input));
    if (!input->files_read && input->files_skipped)
        return hs_fail(env_of(input), HS_FORMAT, "no file in it can be read; %s",
                       (const char *)hs_string_bytes(store_of(input), input->first_skip).data);
    if (!input->files_read && (input->files_lost || input->wrong_checksums))
        return hs_fail(env_of(input), HS_FORMAT, "no file in it can be read");
    if (input->files_read) {
        *hs_stat(store_of(input), HS_STAT_ARCHIVE_MEMBER_SKIPPED) += input->files_lost;
        *hs_stat(store_of(input), HS_STAT_WRONG_CHECKSUM) += input->wrong_checksums;
    }
    struct hs_perfetto *perfetto = input->importers.perfetto;
    HS_TRY(hs_join_series(&input->series, input->importers.trackers, perfetto != NULL));
    if (perfetto)
        HS_TRY(hs_perfetto_finish(perfetto));
    HS_TRY(hs_name_from_mapped_binaries(input->importers.trackers));
    HS_TRY(apply_mappings(input));
    if (!input->files_read || (perfetto && hs_perfetto_has_uuid(perfetto)))
        return HS_OK;
    return hs_set_trace_uuid(input->importers.trackers, HS_NONE, 0, input->fingerprint);
}

void hs_input_close(struct hs_input *input)
{
    hs_file_close(&input->whole);
    hs_file_close(&input->member);
    hs_perfetto_close(input->importers.perfetto);
    input->importers.perfetto = NULL;
    hs_spool_close(&input->importers.spool);
}
