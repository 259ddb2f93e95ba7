#include "tables/store.h"

#include "tables/cache/saved_index.h"
#include "tables/trace.h"

void hs_store_open(struct hs_store *store, struct hs_env *env)
{
    *store = (struct hs_store){.pool = hs_pool_new(env)};
}

void hs_store_close(struct hs_store *store)
{
    if (store->trace)
        hs_trace_leave(store);
    hs_settle_index(store->saved, store->pool.env);
    hs_close_dump_files(store->graph.values.files);
    hs_pool_clear(&store->pool);
    hs_close_index(store->saved, store->pool.env);
    hs_store_open(store, store->pool.env);
}
