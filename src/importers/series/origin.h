/* What a file tells of the process that it is from. Its times and its mappings tell more, and are read from
 * its rows, so most importers leave this as it is. */
#ifndef HS_IMPORTERS_SERIES_ORIGIN_H
#define HS_IMPORTERS_SERIES_ORIGIN_H

#include "base/array.h"
#include "base/bytes.h"

/* Where objects keep their ids: the lowest id among the instances of a class. */
struct hs_eldest {
    uint32_t class_name, id;
};

struct hs_origin {
    uint64_t mark;         /* The same in all files of one process. */
    int64_t progress;      /* A count that never falls while a process runs. 0 if there is none. */
    bool lists_events;     /* So a file that overlaps another in time repeats some of them. */
    bool has_rough_totals; /* They are estimated anew for each file, so a stack's may fall a little. */
    bool has_no_pid;       /* Not even from its name, since pid 0 is how reports tell the format. */
    HS_ARRAY(struct hs_eldest) eldest; /* By name, in the trackers' pool. `progress` is then the last id. */
};

/* Adds to the mark something that a process keeps all its life, and that others are likely to differ in. */
static inline void hs_mark_origin(struct hs_origin *origin, struct hs_bytes bytes)
{
    origin->mark = hs_fnv(hs_fnv(origin->mark + 1, hs_bytes_at(&bytes.size, sizeof bytes.size)), bytes);
}

#endif
