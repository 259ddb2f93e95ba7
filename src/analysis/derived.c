#include "analysis/derived.h"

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

static hs_status compute_and_publish(struct hs_derivation derivation, void *context)
{
    struct hs_derived *derived = context;
    derived->result = hs_alloc(derivation.kept, 1, derived->kind->size);
    HS_TRY(derived->result ? derived->kind->compute(derivation, derived->result) : HS_NOMEM);
    return HS_PUSH(&derivation.store->pool, &derivation.store->derived, *derived);
}

hs_status hs_derive(struct hs_store *store, const struct hs_derived_kind *kind, void *out)
{
    struct hs_derived derived = {kind, NULL};
    for (uint32_t i = 0; i < store->derived.count; i++)
        if (store->derived.at[i].kind == kind)
            derived = store->derived.at[i];
    if (!derived.result)
        HS_TRY(hs_compute(store, &store->derived_pool, compute_and_publish, &derived));
    memcpy(out, &derived.result, sizeof derived.result);
    return HS_OK;
}
