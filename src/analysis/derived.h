/* Results that are worked out from a sealed store on first use, once for all its sessions. */
#ifndef HS_ANALYSIS_DERIVED_H
#define HS_ANALYSIS_DERIVED_H

#include "tables/store.h"

/* The memory of one computation. `kept` is published with the result, and only if that is complete. */
struct hs_derivation {
    struct hs_store *store;
    struct hs_pool *kept, *scratch;
};

enum hs_sharing {
    /* A part of the trace (tables/trace.h). Nothing may write to it afterwards, and it may hold nothing of a
     * result that is per session, such as the number of a shape. */
    HS_SHARED,
    /* The same, for a table whose columns read HPROF files. The result starts with a pointer to the graph,
     * and each session gets a copy of the struct that points to its own. */
    HS_SHARED_READING_FILES,
    /* A cache, which its session may go on changing, in the pool of `derivation.store`. */
    HS_PER_SESSION,
};

struct hs_derived_kind {
    size_t size; /* Of the result, which starts zeroed. */
    hs_status (*compute)(struct hs_derivation derivation, void *result);
    const char *name; /* Of the part. No two kinds may have the same. */
    enum hs_sharing sharing;
};

/* `out` is the address of a pointer to the result's type. */
hs_status hs_derive(struct hs_store *store, const struct hs_derived_kind *kind, void *out);

/* Runs `compute` once without keeping the result in the store: its memory moves to `owner` on success. */
hs_status hs_compute(struct hs_store *store, struct hs_pool *owner,
                     hs_status (*compute)(struct hs_derivation derivation, void *result), void *result);

/* Allocates `count` zeroed items for `pointer`, or returns from the calling function. */
#define HS_ALLOC_OR_RETURN(pool, pointer, count)                                                             \
    do {                                                                                                     \
        (pointer) = hs_alloc(pool, count, sizeof *(pointer));                                                \
        if (!(pointer))                                                                                      \
            return HS_NOMEM;                                                                                 \
    } while (0)

#endif
