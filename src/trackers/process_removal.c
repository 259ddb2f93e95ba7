#include "trackers/process_removal.h"

#define RENUMBER(rows, member)                                                                               \
    for (uint32_t row = 0; row < (rows).count; row++)                                                        \
        if ((rows).at[row].member < count)                                                                   \
    (rows).at[row].member = upids[(rows).at[row].member]

static void renumber(struct hs_store *store, const uint32_t *upids, uint32_t count)
{
    RENUMBER(store->system.processes, parent);
    RENUMBER(store->system.threads, upid);
    RENUMBER(store->system.tracks, upid);
    RENUMBER(store->system.process_tracks, upid);
    RENUMBER(store->heap_profiles.dumps, upid);
    RENUMBER(store->graph.dumps, upid);
    RENUMBER(store->graph.runs, upid);
    RENUMBER(store->graph.threads, upid);
    for (uint32_t row = 0; row < store->stats.rows.count; row++) {
        struct hs_cell *index = &store->stats.rows.at[row].index;
        if (index->present && (uint64_t)index->value < count)
            index->value = upids[index->value];
    }
}

hs_status hs_remove_processes(struct hs_store *store, struct hs_pool *pool, uint32_t *heirs)
{
    struct hs_system *system = &store->system;
    const uint32_t count = system->processes.count;
    uint32_t *places = hs_alloc(pool, count, sizeof *places);
    if (!places)
        return HS_NOMEM;
    uint32_t kept = 0;
    for (uint32_t utid = 0; utid < system->threads.count; utid++) {
        const struct hs_thread thread = system->threads.at[utid];
        if (heirs[thread.upid] == thread.upid)
            system->threads.at[kept++] = thread;
    }
    system->threads.count = kept;
    system->processes.count = 0;
    for (uint32_t upid = 0; upid < count; upid++) {
        places[upid] = system->processes.count;
        if (heirs[upid] == upid)
            system->processes.at[system->processes.count++] = system->processes.at[upid];
    }
    for (uint32_t upid = 0; upid < count; upid++)
        heirs[upid] = places[heirs[upid]];
    renumber(store, heirs, count);
    return HS_OK;
}
