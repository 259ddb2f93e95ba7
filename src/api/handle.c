/* The life of a handle: open, load, seal, close. */
#include "api/handle.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sql/dialect/packages.h"

#define SAME_CODE(name) ((int)HS_##name == (int)HEAPSQL_##name)
_Static_assert(SAME_CODE(OK) && SAME_CODE(NOMEM) && SAME_CODE(IO) && SAME_CODE(FORMAT) && SAME_CODE(SQL) &&
                   SAME_CODE(MISUSE) && SAME_CODE(CANCELLED) && SAME_CODE(LIMIT) && SAME_CODE(STAGE_READ) &&
                   SAME_CODE(STAGE_BUILD) && SAME_CODE(JVM_REFERENCES_INFERRED) &&
                   SAME_CODE(JVM_REFERENCES_COMPRESSED) && SAME_CODE(JVM_REFERENCES_WIDE),
               "internal codes are passed on as they are");

enum { STEPS_BETWEEN_CANCEL_CHECKS = 10000 };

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
    h->store.pool = hs_pool_new(&h->env);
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
    hs_pool_clear(&h->store.pool);
}

void heapsql_close(heapsql *h)
{
    if (!h)
        return;
    while (h->cursors)
        heapsql_cursor_close(h->cursors);
    free_trace(h);
    hs_pool_clear(&h->pool);
    free(h);
}

const char *heapsql_message(const heapsql *h)
{
    return h ? h->message : "there is no handle";
}

void heapsql_cancel(heapsql *h)
{
    if (h)
        atomic_store(&h->env.cancelled, true);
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

/* A failure ends the load for good, and gives its memory back at once. */
static heapsql_status end_load_step(heapsql *h, hs_status status)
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
    return status == HEAPSQL_OK ? end_load_step(h, hs_input_begin_file(&h->input, name, size)) : status;
}

heapsql_status heapsql_feed(heapsql *h, const void *data, size_t size)
{
    if (h && !data && size)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "the data is a null pointer");
    heapsql_status status = begin_load_step(h, HS_FED, HS_FED);
    return status == HEAPSQL_OK ? end_load_step(h, hs_input_feed(&h->input, hs_bytes_at(data, size)))
                                : status;
}

heapsql_status heapsql_load_fd(heapsql *h, int fd)
{
    heapsql_status status = begin_load_step(h, HS_EMPTY, HS_LOADED);
    return status == HEAPSQL_OK ? end_load_step(h, hs_input_read(&h->input, fd)) : status;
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
    return status == HEAPSQL_OK ? end_load_step(h, read_path(h, path)) : status;
}

static int is_cancelled(void *env)
{
    return hs_check_cancelled(env) != HS_OK;
}

static hs_status seal(heapsql *h)
{
    HS_TRY(hs_check_cancelled(&h->env));
    HS_TRY(hs_input_finish(&h->input));
    free_load(h);
    HS_TRY(hs_seal(&h->store));

    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(":memory:", &h->database.db, flags, NULL) != SQLITE_OK)
        return HS_NOMEM;
    sqlite3 *db = h->database.db;
    sqlite3_progress_handler(db, STEPS_BETWEEN_CANCEL_CHECKS, is_cancelled, &h->env);
    /* Scripts written for Perfetto put strings in double quotes. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DDL, 1, NULL);
    return hs_database_attach(&h->database, db, &h->store);
}

heapsql_status heapsql_finish(heapsql *h)
{
    heapsql_status status = begin_load_step(h, HS_LOADED, HS_SEALED);
    return status == HEAPSQL_OK ? end_load_step(h, seal(h)) : status;
}

heapsql_status heapsql_add_sql_package(heapsql *h, const char *package, const char *const *names,
                                       const char *const *texts, size_t count, int replace)
{
    if (!h)
        return HEAPSQL_MISUSE;
    bool has_null = !package || (count && (!names || !texts));
    for (size_t i = 0; i < count && !has_null; i++)
        has_null = !names[i] || !texts[i];
    if (has_null)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "an argument is a null pointer");
    heapsql_status sealed = hs_handle_check_sealed(h);
    if (sealed != HEAPSQL_OK)
        return sealed;
    hs_status status = hs_add_sql_package(h->database.dialect, package, names, texts, count, replace);
    return status == HS_OK ? HEAPSQL_OK
                           : hs_handle_fail(h, (heapsql_status)status, hs_env_explain(&h->env, status));
}
