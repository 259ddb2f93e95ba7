/* The trackers of one load. They know no file format: importers call them, and they write the store. */
#ifndef HS_TRACKERS_TRACKERS_H
#define HS_TRACKERS_TRACKERS_H

#include "trackers/counters.h"
#include "trackers/heap_graphs.h"
#include "trackers/heap_profiles.h"
#include "trackers/metadata.h"
#include "trackers/stacks.h"

struct hs_trackers {
    struct hs_store *store;
    struct hs_pool pool; /* Everything that only the load needs, the importers' state included. */
    struct hs_process_tracker processes;
    struct hs_counter_tracker counters;
    struct hs_metadata_tracker metadata;
    struct hs_stack_tracker stacks;
    struct hs_heap_profile_tracker heap_profiles;
    struct hs_graph_tracker graphs;
    struct hs_symbol_tracker *symbols; /* These two are NULL until all rows exist and names arrive. */
    struct hs_deobfuscator *deobfuscator;
};

/* `trackers` must not move afterwards. */
void hs_trackers_open(struct hs_trackers *trackers, struct hs_store *store);

/* Frees what only the load needed. It may be called again. */
void hs_trackers_close(struct hs_trackers *trackers);

/* Derives what depends on all rows. */
hs_status hs_seal(struct hs_store *store);

#endif
