#include "tables/trace.h"

#include <time.h>

#include "base/parallel.h"
#include "tables/cache/saved_index.h"
#include "tables/trace_state.h"

/* A signal handler cannot wake a waiting thread, so that looks at its cancel flag this often. */
enum { WAIT_NANOSECONDS = 10 * 1000 * 1000, SECOND = 1000 * 1000 * 1000 };

static void begin_session(struct hs_store *store, struct hs_trace *trace)
{
    struct hs_env *env = store->pool.env;
    *store = trace->sealed;
    store->pool = hs_pool_new(env);
    store->trace = trace;
    store->session = store;
    if (!store->graph.values.files)
        return;
    store->own_files = hs_dump_files_again(store->graph.values.files, &store->pool);
    store->graph.values.files = &store->own_files;
}

static void end_session(struct hs_store *store)
{
    hs_drop_read_cache(store->graph.values.files);
    hs_pool_clear(&store->pool);
}

static bool init_condition(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    if (pthread_condattr_init(&attributes) != 0)
        return false;
    bool is_ready = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0 &&
                    pthread_cond_init(condition, &attributes) == 0;
    pthread_condattr_destroy(&attributes);
    return is_ready;
}

hs_status hs_trace_seal(struct hs_store *store)
{
    struct hs_trace *trace = hs_alloc(&store->pool, 1, sizeof *trace);
    if (!trace || !init_condition(&trace->claim_ended))
        return HS_NOMEM;
    trace->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    hs_env_init(&trace->env, 0);
    trace->env.hash_seed = store->pool.env->hash_seed;
    hs_drop_read_cache(store->graph.values.files);
    if (store->graph.values.files)
        *store->graph.values.files = hs_dump_files_again(store->graph.values.files, NULL);
    trace->sealed = *store;
    hs_trace_join(store, trace);
    return hs_restore_part_strings(store->saved, hs_add_part_string, store);
}

void hs_trace_join(struct hs_store *store, struct hs_trace *trace)
{
    struct hs_env *env = store->pool.env;
    env->hash_seed = trace->env.hash_seed;
    env->account = &trace->env;
    hs_count_memory(env, atomic_exchange(&env->memory_used, 0));
    begin_session(store, trace);
    hs_trace_lock(store)->sessions++;
    hs_trace_unlock(trace);
}

void hs_trace_restart(struct hs_store *store)
{
    end_session(store);
    begin_session(store, store->trace);
}

static void unseal(struct hs_store *store, struct hs_trace *trace)
{
    struct hs_env *env = store->pool.env;
    hs_settle_index(trace->sealed.saved, env);
    atomic_store(&env->memory_used, hs_memory_used(&trace->env));
    trace->pool.env = env;
    hs_pool_clear(&trace->pool);
    pthread_cond_destroy(&trace->claim_ended);
    pthread_mutex_destroy(&trace->lock);
    *store = trace->sealed;
    store->pool.env = env;
    if (store->graph.values.files)
        *store->graph.values.files = hs_dump_files_again(store->graph.values.files, &store->pool);
    hs_free(&store->pool, trace);
}

void hs_trace_leave(struct hs_store *store)
{
    end_session(store);
    struct hs_trace *trace = hs_trace_lock(store);
    bool is_last = --trace->sessions == 0;
    hs_trace_unlock(trace);
    store->pool.env->account = NULL;
    if (is_last)
        unseal(store, trace);
    else
        hs_store_open(store, store->pool.env);
}

bool hs_trace_has_other_sessions(const struct hs_store *store)
{
    bool has_others = hs_trace_lock(store)->sessions > 1;
    hs_trace_unlock(store->trace);
    return has_others;
}

struct hs_store hs_lend_store(const struct hs_store *store)
{
    struct hs_store lent = store->trace->sealed;
    lent.pool = hs_pool_new(store->pool.env);
    lent.trace = store->trace;
    lent.session = store->session;
    lent.graph.values.files = store->graph.values.files;
    return lent;
}

void hs_end_lending(struct hs_store *lent)
{
    lent->pool.env = &lent->trace->env;
    lent->session = NULL;
    lent->graph.values.files = lent->trace->sealed.graph.values.files;
}

static const void *find_part(const struct hs_trace *trace, const char *name)
{
    uint32_t place = hs_dict_get(&trace->part_places, hs_text(name));
    return place == HS_NONE ? NULL : trace->parts.at[place];
}

const void *hs_trace_finished_part(const struct hs_store *store, const char *name)
{
    const void *part = find_part(hs_trace_lock(store), name);
    hs_trace_unlock(store->trace);
    return part;
}

bool hs_is_part_at_hand(const struct hs_store *store, const char *name)
{
    return hs_has_saved_part(store->saved, name) || hs_trace_finished_part(store, name);
}

/* The link to the claim on this name, or the null one at the end of the list. */
static struct hs_claim **find_claim(struct hs_trace *trace, const char *name)
{
    struct hs_claim **link = &trace->claims;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

static void wait_a_moment(struct hs_trace *trace)
{
    struct timespec until = {0};
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += WAIT_NANOSECONDS;
    until.tv_sec += until.tv_nsec / SECOND;
    until.tv_nsec %= SECOND;
    pthread_cond_timedwait(&trace->claim_ended, &trace->lock, &until);
}

/* On success, either *part is finished or it is the caller's to build. */
static hs_status find_or_claim(const struct hs_store *store, struct hs_claim *claim, const void **part)
{
    struct hs_trace *trace = hs_trace_lock(store);
    hs_status status = HS_OK;
    while (*find_claim(trace, claim->name) && (status = hs_check_cancelled(store->pool.env)) == HS_OK) {
        hs_begin_waiting(store->pool.env);
        wait_a_moment(trace);
        hs_end_waiting(store->pool.env);
    }
    *part = find_part(trace, claim->name);
    if (status == HS_OK && !*part)
        *find_claim(trace, claim->name) = claim;
    hs_trace_unlock(trace);
    return status;
}

static hs_status publish(struct hs_trace *trace, const char *name, const void *part, struct hs_pool *kept)
{
    uint32_t *place;
    HS_TRY(hs_dict_slot(&trace->pool, &trace->part_places, hs_text(name), &place));
    HS_TRY(HS_PUSH(&trace->pool, &trace->parts, part));
    *place = trace->parts.count - 1;
    hs_pool_adopt(&trace->pool, kept);
    return HS_OK;
}

hs_status hs_saved_trace_part(const struct hs_store *store, const char *name,
                              struct hs_layout_of_image layout, hs_part_builder *build, void *context,
                              const void **part)
{
    struct hs_claim claim = {name};
    HS_TRY(find_or_claim(store, &claim, part));
    if (*part)
        return HS_OK;
    struct hs_pool kept = hs_pool_new(store->pool.env);
    hs_status status = layout.list_arrays ? hs_restore_part(store->saved, &kept, name, layout, part) : HS_OK;
    const bool is_new = !*part;
    if (status == HS_OK && is_new)
        status = build(&kept, context, part);
    if (status != HS_OK) /* Before the next session tries, which may need the room. */
        hs_pool_clear(&kept);

    struct hs_trace *trace = hs_trace_lock(store);
    if (status == HS_OK)
        status = publish(trace, name, *part, &kept);
    if (status == HS_OK && is_new && layout.list_arrays)
        hs_save_part(store->saved, name, layout, *part, &trace->strings);
    *find_claim(trace, name) = claim.next;
    pthread_cond_broadcast(&trace->claim_ended);
    hs_trace_unlock(trace);
    hs_pool_clear(&kept);
    return status;
}

hs_status hs_trace_part(const struct hs_store *store, const char *name, hs_part_builder *build, void *context,
                        const void **part)
{
    return hs_saved_trace_part(store, name, (struct hs_layout_of_image){0}, build, context, part);
}
