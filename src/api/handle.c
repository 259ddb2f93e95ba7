/* The life of a handle: open, fail, cancel, close. */
#include "api/handle.h"

#include <stdio.h>
#include <stdlib.h>

#define SAME_CODE(name) ((int)HS_##name == (int)HEAPSQL_##name)
_Static_assert(SAME_CODE(OK) && SAME_CODE(NOMEM) && SAME_CODE(IO) && SAME_CODE(FORMAT) && SAME_CODE(SQL) &&
                   SAME_CODE(MISUSE) && SAME_CODE(CANCELLED) && SAME_CODE(LIMIT) && SAME_CODE(STAGE_READ) &&
                   SAME_CODE(STAGE_BUILD) && SAME_CODE(STAGE_DOMINATORS) && SAME_CODE(STAGE_PATHS) &&
                   SAME_CODE(STAGE_VALUES) && SAME_CODE(JVM_REFERENCES_INFERRED) &&
                   SAME_CODE(JVM_REFERENCES_COMPRESSED) && SAME_CODE(JVM_REFERENCES_WIDE),
               "internal codes are passed on as they are");

/* Below these a load and its dominators take about a tenth of a second. */
enum { LEAST_INDEXED_FILE = 256 << 10, LEAST_INDEXED_CONTENT = 12 << 20 };

const char *heapsql_version(void)
{
    return HEAPSQL_VERSION;
}

static void report_progress(void *context, enum hs_stage stage, uint64_t done, uint64_t total)
{
    const heapsql *h = context;
    if (stage <= HS_STAGE_BUILD || h->has_progress_after_load)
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
    h->env.thread_count = known.threads;
    h->env.progress = known.progress ? report_progress : NULL;
    h->env.progress_context = h;
    h->progress = known.progress;
    h->has_progress_after_load = known.progress_after_load;
    h->progress_context = known.progress_context;
    h->pool = hs_pool_new(&h->unlimited);
    h->long_message = hs_buffer_new(&h->pool);
    h->message = "";
    h->forbids_files = known.forbid_files;
    hs_store_open(&h->store, &h->env);
    hs_trackers_open(&h->trackers, &h->store);
    hs_input_open(&h->input, &h->trackers, (enum hs_jvm_references)known.jvm_references);
    h->cache = (struct hs_cache_options){known.cache ? hs_handle_keep_text(h, known.cache) : NULL,
                                         known.jvm_references, LEAST_INDEXED_FILE, LEAST_INDEXED_CONTENT};
    if (known.cache && !h->cache.choice) {
        heapsql_close(h);
        return HEAPSQL_NOMEM;
    }
    *out = h;
    return HEAPSQL_OK;
}

void hs_handle_end_load(heapsql *h)
{
    hs_input_close(&h->input);
    hs_trackers_close(&h->trackers);
}

static void free_trace(heapsql *h)
{
    hs_handle_end_load(h);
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
    h->load_failure = hs_input_lacks_libarchive(&h->input) ? HEAPSQL_ARCHIVE : (heapsql_status)status;
    free_trace(h);
    return hs_handle_check_sealed(h);
}
