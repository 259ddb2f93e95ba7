/* Results that are worked out from a sealed store on first use, once for all its sessions. */
#ifndef HS_ANALYSIS_DERIVED_H
#define HS_ANALYSIS_DERIVED_H

#include "tables/image.h"
#include "tables/store.h"

/* The memory of one computation. `kept` is published with the result, and only if that is complete. */
struct hs_derivation {
    struct hs_store *store;
    struct hs_pool *kept, *scratch;
    uint32_t dump; /* For hs_derive_for_dump. */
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
    /* If it is not NULL, the result is saved in the index, so it may point to nothing but these arrays and
     * that graph. It may hold the ids of strings. */
    void (*list_arrays)(struct hs_image *image, void *result);
};

/* `out` is the address of a pointer to the result's type. */
hs_status hs_derive(struct hs_store *store, const struct hs_derived_kind *kind, void *out);

/* The same for a shared kind that has a result for each row of graph.dumps. */
hs_status hs_derive_for_dump(struct hs_store *store, const struct hs_derived_kind *kind, uint32_t dump,
                             void *out);

struct hs_wanted_part {
    struct hs_trace *trace;
    const struct hs_derived_kind *kind;
    uint32_t dump; /* HS_NONE for a kind that is not by dump. */
};

/* Builds shared parts side by side, before queries ask for them one by one. The first are started first. */
hs_status hs_derive_together(struct hs_env *env, const struct hs_wanted_part *parts, uint32_t count);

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
