#include "analysis/derived.h"

#include "tables/trace.h"

hs_status hs_compute(struct hs_store *store, struct hs_pool *owner,
                     hs_status (*compute)(struct hs_derivation derivation, void *result), void *result)
{
    struct hs_pool kept = hs_pool_new(store->pool.env);
    struct hs_pool scratch = kept;
    hs_status status = compute((struct hs_derivation){store, &kept, &scratch}, result);
    if (status == HS_OK)
        hs_pool_adopt(owner, &kept);
    hs_pool_clear(&kept);
    hs_pool_clear(&scratch);
    return status;
}

struct request {
    struct hs_store *session;
    struct hs_derived derived;
};

static hs_status build_part(struct hs_pool *kept, void *context, const void **part)
{
    const struct request *request = context;
    struct hs_store *lent = hs_alloc(kept, 1, sizeof *lent);
    void *result = hs_alloc(kept, 1, request->derived.kind->size);
    if (!lent || !result)
        return HS_NOMEM;
    *lent = hs_lend_store(request->session);
    HS_TRY(hs_compute(lent, kept, request->derived.kind->compute, result));
    hs_end_lending(lent);
    *part = result;
    return HS_OK;
}

static hs_status get_result(struct hs_derivation derivation, struct request *request)
{
    const struct hs_derived_kind *kind = request->derived.kind;
    if (kind->sharing != HS_PER_SESSION)
        HS_TRY(hs_trace_part(request->session, kind->name, build_part, request, &request->derived.result));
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
    struct request request = {session, {kind, NULL}};
    for (uint32_t i = 0; i < session->derived.count && !request.derived.result; i++)
        if (session->derived.at[i].kind == kind)
            request.derived = session->derived.at[i];
    if (!request.derived.result)
        HS_TRY(hs_compute(session, &session->pool, get_and_list, &request));
    memcpy(out, &request.derived.result, sizeof request.derived.result);
    return HS_OK;
}
