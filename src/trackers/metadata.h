/* Facts about the recording, for the metadata table. */
#ifndef HS_TRACKERS_METADATA_H
#define HS_TRACKERS_METADATA_H

#include "tables/store.h"

struct hs_metadata_tracker {
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_dict singles;
};

struct hs_fact {
    struct hs_bytes name;
    uint32_t machine, file; /* HS_NONE if it is not about one. */
    bool repeats;           /* Each value gets a row. Otherwise the last value wins. */
};

hs_status hs_set_number(struct hs_metadata_tracker *tracker, struct hs_fact fact, int64_t number);

/* Absent text sets nothing. */
hs_status hs_set_text(struct hs_metadata_tracker *tracker, struct hs_fact fact, struct hs_bytes text);

#endif
