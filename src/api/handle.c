/* The life of a handle: open, load, seal, close. */
#include "api/handle.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SAME_CODE(name) ((int)HS_##name == (int)HEAPSQL_##name)
_Static_assert(SAME_CODE(OK) && SAME_CODE(NOMEM) && SAME_CODE(IO) && SAME_CODE(FORMAT) && SAME_CODE(SQL) &&
                   SAME_CODE(MISUSE) && SAME_CODE(CANCELLED) && SAME_CODE(LIMIT) && SAME_CODE(STAGE_READ) &&
                   SAME_CODE(STAGE_BUILD) && SAME_CODE(JVM_REFERENCES_INFERRED) &&
                   SAME_CODE(JVM_REFERENCES_COMPRESSED) && SAME_CODE(JVM_REFERENCES_WIDE),
               "internal codes are passed on as they are");

const char *heapsql_version(void)
{
    return HEAPSQL_VERSION;
}

static void report_progress(void *context, enum hs_stage stage, uint64_t done, uint64_t total)
{
    const heapsql *h = context;
    h->progress(h->progress_context, (heapsql_stage)stage, done, total);
}

heapsql_status heapsql_open(const struct heapsql_options *options, heapsql **out)
{
    if (!out)
        return HEAPSQL_MISUSE;
    *out = NULL;
    struct heapsql_options known = {0};
    if (options && options->size < sizeof options->size)
        return HEAPSQL_MISUSE;
    if (options)
        memcpy(&known, options, HS_MIN(options->size, sizeof known));
    if ((unsigned)known.jvm_references > HEAPSQL_JVM_REFERENCES_WIDE)
        return HEAPSQL_MISUSE;

    heapsql *h = calloc(1, sizeof *h);
    if (!h)
        return HEAPSQL_NOMEM;
    hs_env_init(&h->env, known.memory_limit);
    hs_env_init(&h->unlimited, 0);
    h->env.progress = known.progress ? report_progress : NULL;
    h->env.progress_context = h;
    h->progress = known.progress;
    h->progress_context = known.progress_context;
    h->pool = hs_pool_new(&h->unlimited);
    h->long_message = hs_buffer_new(&h->pool);
    h->message = "";
    h->forbids_files = known.forbid_files;
    hs_store_open(&h->store, &h->env);
    hs_trackers_open(&h->trackers, &h->store);
    hs_input_open(&h->input, &h->trackers, (enum hs_jvm_references)known.jvm_references);
    *out = h;
    return HEAPSQL_OK;
}

static void free_load(heapsql *h)
{
    hs_input_close(&h->input);
    hs_trackers_close(&h->trackers);
}

static void free_trace(heapsql *h)
{
    free_load(h);
    hs_database_close(&h->database);
    hs_store_close(&h->store);
}

void heapsql_close(heapsql *h)
{
    /* The owner goes first, because its connection reads the others. */
    while (h) {
        heapsql *next = h->next_attached;
        while (h->cursors)
            heapsql_cursor_close(h->cursors);
        free_trace(h);
        hs_pool_clear(&h->pool);
        free(h);
        h = next;
    }
}

const char *heapsql_message(const heapsql *h)
{
    return h ? h->message : "there is no handle";
}

bool hs_handle_set_cancelled(heapsql *h, bool is_cancelled)
{
    bool was_cancelled = atomic_exchange(&h->env.cancelled, is_cancelled);
    for (heapsql *other = h->next_attached; other; other = other->next_attached)
        atomic_store(&other->env.cancelled, is_cancelled);
    return was_cancelled;
}

void heapsql_cancel(heapsql *h)
{
    if (h)
        hs_handle_set_cancelled(h, true);
}

heapsql_status hs_handle_fail(heapsql *h, heapsql_status status, const char *message)
{
    h->message = message;
    return status;
}

heapsql_status hs_handle_check_sealed(heapsql *h)
{
    if (h->state == HS_FAILED)
        return hs_handle_fail(h, h->load_failure, h->load_message);
    return h->state == HS_SEALED ? HEAPSQL_OK
                                 : hs_handle_fail(h, HEAPSQL_MISUSE, "call heapsql_finish before querying");
}

heapsql_status hs_handle_settle(heapsql *h, hs_status status)
{
    if (status == HS_OK)
        return HEAPSQL_OK;
    snprintf(h->load_message, sizeof h->load_message, "%s", hs_env_explain(&h->env, status));
    h->state = HS_FAILED;
    h->load_failure = hs_input_is_archive(&h->input) ? HEAPSQL_ARCHIVE : (heapsql_status)status;
    free_trace(h);
    return hs_handle_check_sealed(h);
}

/* Moves on to `state`, unless the handle is already past `latest`. */
static heapsql_status begin_load_step(heapsql *h, unsigned latest, unsigned state)
{
    if (!h)
        return HEAPSQL_MISUSE;
    if (h->state == HS_FAILED)
        return hs_handle_check_sealed(h);
    if (h->state > latest)
        return hs_handle_fail(h, HEAPSQL_MISUSE,
                              h->state == HS_SEALED ? "the handle is sealed"
                                                    : "call heapsql_begin_file before another file");
    h->state = state;
    return HEAPSQL_OK;
}

heapsql_status heapsql_begin_file(heapsql *h, const char *name, uint64_t size)
{
    if (h && !name)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "the name is a null pointer");
    heapsql_status status = begin_load_step(h, HS_LOADED, HS_EMPTY);
    return status == HEAPSQL_OK ? hs_handle_settle(h, hs_input_begin_file(&h->input, name, size)) : status;
}

heapsql_status heapsql_feed(heapsql *h, const void *data, size_t size)
{
    if (h && !data && size)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "the data is a null pointer");
    heapsql_status status = begin_load_step(h, HS_FED, HS_FED);
    return status == HEAPSQL_OK ? hs_handle_settle(h, hs_input_feed(&h->input, hs_bytes_at(data, size)))
                                : status;
}

heapsql_status heapsql_load_fd(heapsql *h, int fd)
{
    heapsql_status status = begin_load_step(h, HS_EMPTY, HS_LOADED);
    return status == HEAPSQL_OK ? hs_handle_settle(h, hs_input_read(&h->input, fd)) : status;
}

static hs_status read_path(heapsql *h, const char *path)
{
    int fd;
    do { /* Opening a named pipe waits for its writer. */
        HS_TRY(hs_check_cancelled(&h->env));
        fd = open(path, O_RDONLY | O_CLOEXEC);
    } while (fd < 0 && errno == EINTR);
    if (fd < 0)
        return hs_fail_io(&h->env, "cannot open", errno);
    hs_status status = hs_input_read(&h->input, fd);
    close(fd);
    return status;
}

heapsql_status heapsql_load_path(heapsql *h, const char *path)
{
    if (h && !path)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "the path is a null pointer");
    heapsql_status status = begin_load_step(h, HS_EMPTY, HS_LOADED);
    return status == HEAPSQL_OK ? hs_handle_settle(h, read_path(h, path)) : status;
}

/* For a call that may come at any time of the load, and does not move it on. */
static heapsql_status check_loading(heapsql *h, bool has_arguments)
{
    if (!h)
        return HEAPSQL_MISUSE;
    return has_arguments ? begin_load_step(h, HS_LOADED, h->state)
                         : hs_handle_fail(h, HEAPSQL_MISUSE, "an argument is a null pointer");
}

heapsql_status heapsql_skip_file(heapsql *h, const char *name, const void *start, size_t size)
{
    heapsql_status status = check_loading(h, name && (start || !size));
    return status == HEAPSQL_OK
               ? hs_handle_settle(h, hs_input_skip_file(&h->input, name, hs_bytes_at(start, size)))
               : status;
}

heapsql_status heapsql_note_damage(heapsql *h, heapsql_damage damage, const char *message)
{
    heapsql_status status = check_loading(h, message != NULL);
    enum hs_stat stat =
        damage == HEAPSQL_WRONG_CHECKSUM ? HS_STAT_WRONG_CHECKSUM : HS_STAT_ARCHIVE_MEMBER_SKIPPED;
    return status == HEAPSQL_OK ? hs_handle_settle(h, hs_input_note_damage(&h->input, stat, message))
                                : status;
}

static hs_status seal(heapsql *h)
{
    HS_TRY(hs_check_cancelled(&h->env));
    HS_TRY(hs_input_finish(&h->input));
    free_load(h);
    HS_TRY(hs_seal(&h->store));
    return hs_handle_connect(h);
}

heapsql_status heapsql_finish(heapsql *h)
{
    heapsql_status status = begin_load_step(h, HS_LOADED, HS_SEALED);
    return status == HEAPSQL_OK ? hs_handle_settle(h, seal(h)) : status;
}
