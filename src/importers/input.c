#include "importers/input.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "importers/blame.h"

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
    hs_file_open(&input->file, &input->importers);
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

hs_status hs_input_skip_file(struct hs_input *input, const char *name, struct hs_bytes start)
{
    if (!start.size || !is_read(hs_sniff(hs_head(start, HS_SNIFF_SIZE))))
        return HS_OK;
    input->files_lost++;
    return hs_warn(store_of(input), HS_STAT_ARCHIVE_MEMBER_SKIPPED, HS_NULL,
                   "skipped %.100s: it may be a trace, but is hidden or was left out", name);
}

static bool is_named_like_a_trace(struct hs_bytes name)
{
    static const char *const endings[] = {".hprof", ".pftrace", ".perfetto-trace", ".perfetto", ".pb",
                                          ".pprof", ".heap",    ".folded",         ".collapsed"};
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
    const struct hs_file *file = &input->file;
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
    struct hs_buffer message = hs_buffer_new(&input->file.pool);
    hs_buffer_format(&message, "skipped %s", why);
    struct hs_warning warning = {.byte_offset = HS_NULL};
    HS_TRY(hs_intern_buffer(store, &message, &warning.message));
    return HS_PUSH(&store->pool, &store->stats.warnings, warning);
}

/* Deals with what came of a call on the current file. */
static hs_status settle(struct hs_input *input, uint32_t first_warning, hs_status status)
{
    status = hs_blame(store_of(input), input->file.name, first_warning, status);
    return status == HS_FORMAT && input->file.name ? skip_file(input) : status;
}

hs_status hs_input_feed(struct hs_input *input, struct hs_bytes bytes)
{
    struct hs_file *file = &input->file;
    input->is_fed = true;
    for (; bytes.size && !input->is_skipping; bytes = hs_skip(bytes, READ_SIZE)) {
        uint32_t first_warning = store_of(input)->stats.warnings.count;
        HS_TRY(settle(input, first_warning, hs_file_feed(file, hs_head(bytes, READ_SIZE))));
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
    struct hs_file *file = &input->file;
    struct stat status;
    if (fstat(fd, &status) != 0)
        return hs_fail_io(env_of(input), "cannot read", errno);
    off_t start = S_ISREG(status.st_mode) ? lseek(fd, 0, SEEK_CUR) : -1;
    if (start >= 0 && start < status.st_size)
        HS_TRY(hs_file_use_descriptor(file, fd, (uint64_t)start, (uint64_t)(status.st_size - start)));

    uint8_t *buffer = hs_realloc(&file->pool, NULL, READ_SIZE, 1);
    if (!buffer)
        return HS_NOMEM;
    for (size_t size = 1; size && !hs_file_is_read_in_place(file);) {
        HS_TRY(read_some(env_of(input), fd, buffer, &size));
        HS_TRY(hs_input_feed(input, hs_bytes_at(buffer, size)));
    }
    hs_free(&file->pool, buffer);
    if (hs_file_is_read_in_place(file))
        lseek(fd, 0, SEEK_END);
    return file->layers[0].size || file->name ? HS_OK : hs_file_end(file);
}

static hs_status end_file(struct hs_input *input)
{
    struct hs_file *file = &input->file;
    if (!file->name && !input->is_fed)
        return HS_OK;
    uint32_t first_warning = store_of(input)->stats.warnings.count;
    if (!input->is_skipping)
        HS_TRY(settle(input, first_warning, hs_file_end(file)));
    if (!input->is_skipping && !input->files_read++)
        input->fingerprint = file->fingerprint;
    input->is_skipping = false;
    hs_file_close(file);
    return input->files_read > HS_MAX_FILES
               ? hs_fail(env_of(input), HS_LIMIT, "there are more than %d traces and profiles", HS_MAX_FILES)
               : HS_OK;
}

hs_status hs_input_begin_file(struct hs_input *input, const char *name, uint64_t expected_size)
{
    HS_TRY(end_file(input));
    /* As in Perfetto, trace_id 0 is the archive's. */
    input->importers.next_trace_id = HS_MAX(input->importers.next_trace_id, 1);
    input->file.expected_size = expected_size;
    return hs_intern_text(store_of(input), name, &input->file.name);
}

hs_status hs_input_finish(struct hs_input *input)
{
    HS_TRY(end_file(input));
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
    if (perfetto)
        HS_TRY(hs_perfetto_finish(perfetto));
    if (!input->files_read || (perfetto && hs_perfetto_has_uuid(perfetto)))
        return HS_OK;
    return hs_set_trace_uuid(input->importers.trackers, HS_NONE, 0, input->fingerprint);
}

void hs_input_close(struct hs_input *input)
{
    hs_file_close(&input->file);
    hs_perfetto_close(input->importers.perfetto);
    input->importers.perfetto = NULL;
    hs_spool_close(&input->importers.spool);
}
