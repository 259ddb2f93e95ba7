#include "analysis/derived.h"

#include <stdio.h>

#include "base/parallel.h"
#include "tables/trace.h"

static hs_status compute_for_dump(struct hs_store *store, uint32_t dump, struct hs_pool *owner,
                                  hs_status (*compute)(struct hs_derivation derivation, void *result),
                                  void *result)
{
    struct hs_pool kept = hs_pool_new(store->pool.env);
    struct hs_pool scratch = kept;
    hs_status status = compute((struct hs_derivation){store, &kept, &scratch, dump}, result);
    if (status == HS_OK)
        hs_pool_adopt(owner, &kept);
    hs_pool_clear(&kept);
    hs_pool_clear(&scratch);
    return status;
}

hs_status hs_compute(struct hs_store *store, struct hs_pool *owner,
                     hs_status (*compute)(struct hs_derivation derivation, void *result), void *result)
{
    return compute_for_dump(store, HS_NONE, owner, compute, result);
}

struct request {
    struct hs_store *session;
    struct hs_derived derived;
    uint32_t dump;
};

static hs_status build_part(struct hs_pool *kept, void *context, const void **part)
{
    const struct request *request = context;
    struct hs_store *lent = hs_alloc(kept, 1, sizeof *lent);
    void *result = hs_alloc(kept, 1, request->derived.kind->size);
    if (!lent || !result)
        return HS_NOMEM;
    *lent = hs_lend_store(request->session);
    HS_TRY(compute_for_dump(lent, request->dump, kept, request->derived.kind->compute, result));
    hs_end_lending(lent);
    *part = result;
    return HS_OK;
}

static hs_status get_part(struct request *request, const char *name)
{
    const struct hs_derived_kind *kind = request->derived.kind;
    return hs_saved_trace_part(request->session, name,
                               (struct hs_layout_of_image){kind->size, kind->list_arrays}, build_part,
                               request, &request->derived.result);
}

static hs_status get_result(struct hs_derivation derivation, struct request *request)
{
    const struct hs_derived_kind *kind = request->derived.kind;
    if (kind->sharing != HS_PER_SESSION)
        HS_TRY(get_part(request, kind->name));
    if (kind->sharing == HS_SHARED)
        return HS_OK;
    const void *shared = request->derived.result;
    void *own = hs_alloc(derivation.kept, 1, kind->size);
    if (!own)
        return HS_NOMEM;
    request->derived.result = own;
    if (!shared)
        return kind->compute(derivation, own);
    memcpy(own, shared, kind->size);
    *(const struct hs_graph **)own = &request->session->graph;
    return HS_OK;
}

/* A session lists what it has met, so that asking again takes no lock. */
static hs_status get_and_list(struct hs_derivation derivation, void *context)
{
    struct request *request = context;
    HS_TRY(get_result(derivation, request));
    return HS_PUSH(&request->session->pool, &request->session->derived, request->derived);
}

hs_status hs_derive(struct hs_store *store, const struct hs_derived_kind *kind, void *out)
{
    struct hs_store *session = store->session;
    struct request request = {session, {kind, NULL}, HS_NONE};
    for (uint32_t i = 0; i < session->derived.count && !request.derived.result; i++)
        if (session->derived.at[i].kind == kind)
            request.derived = session->derived.at[i];
    if (!request.derived.result)
        HS_TRY(hs_compute(session, &session->pool, get_and_list, &request));
    memcpy(out, &request.derived.result, sizeof request.derived.result);
    return HS_OK;
}

hs_status hs_derive_for_dump(struct hs_store *store, const struct hs_derived_kind *kind, uint32_t dump,
                             void *out)
{
    enum { LONGEST_NAME = 64 };
    char name[LONGEST_NAME];
    snprintf(name, sizeof name, "%s/%u", kind->name, dump);
    struct request request = {store->session, {kind, NULL}, dump};
    HS_TRY(get_part(&request, name));
    memcpy(out, &request.derived.result, sizeof request.derived.result);
    return HS_OK;
}

/* A session serves one thread, so each part is asked for through one of its own. */
static hs_status derive_wanted(void *parts, uint32_t item, struct hs_worker *worker)
{
    const struct hs_wanted_part *wanted = (const struct hs_wanted_part *)parts + item;
    struct hs_env env;
    struct hs_store session;
    const void *result;
    hs_env_init_beside(&env, &worker->env);
    env.progress = worker->env.progress;
    env.progress_context = worker->env.progress_context;
    hs_store_open(&session, &env);
    hs_trace_join(&session, wanted->trace);
    hs_status status = wanted->dump == HS_NONE
                           ? hs_derive(&session, wanted->kind, &result)
                           : hs_derive_for_dump(&session, wanted->kind, wanted->dump, &result);
    hs_store_close(&session);
    return status == HS_OK ? HS_OK : hs_fail_like(&worker->env, &env, status);
}

hs_status hs_derive_together(struct hs_env *env, const struct hs_wanted_part *parts, uint32_t count)
{
    struct hs_pool unused = hs_pool_new(env);
    return hs_parallel_for(&unused, count, derive_wanted, (void *)parts);
}
