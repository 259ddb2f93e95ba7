/* Dumps in a file that can be read twice, as HPROF can: first all objects are listed, then their references.
 * So rows follow file order, a target that is missing gets no row, and null references are left out. */
#ifndef HS_TRACKERS_LISTED_DUMPS_H
#define HS_TRACKERS_LISTED_DUMPS_H

#include "trackers/heap_graphs.h"

struct hs_listed_object {
    uint64_t offset; /* Of its record in the file. */
    int64_t self_size;
    uint32_t class;
    uint8_t heap_type;
    bool has_data;
};

/* `file` has its file and sizes set. An id that comes again replaces the earlier object. */
hs_status hs_dump_list_objects(struct hs_dump *dump, struct hs_record_run file, const uint64_t *ids,
                               const struct hs_listed_object *objects, uint32_t count);

/* To be called once, after the last object. `first_object` is the dump's. */
static inline hs_status hs_dump_end_list(struct hs_dump *dump, uint32_t first_object)
{
    struct hs_store *store = dump->tracker->store;
    return hs_marks_recount(&store->pool, &store->graph.values.has_data, first_object);
}

struct hs_link {
    uint32_t owner;
    uint32_t place;  /* In the layout of its class. An array's elements follow that. */
    bool may_dangle; /* If the target is missing, it is kept as a null reference. */
};

/* Adds references to the objects with these ids. Those of one owner come together, by ascending place. */
hs_status hs_dump_link(struct hs_dump *dump, const uint64_t *ids, const struct hs_link *links,
                       uint32_t count);

#endif
