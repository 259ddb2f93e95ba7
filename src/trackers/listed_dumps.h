/* Dumps in a file that can be read twice, as HPROF can: first all objects are listed (listed_objects.c), then
 * their references (listed_links.c). So rows follow file order, a target that is missing gets no row, and
 * null references are left out.
 *
 * Both come in batches, which threads fill side by side. Batches are placed one at a time, in file order,
 * which gives them their rows. Then they are written, again side by side. */
#ifndef HS_TRACKERS_LISTED_DUMPS_H
#define HS_TRACKERS_LISTED_DUMPS_H

#include "trackers/heap_graphs.h"

struct hs_listed_dump {
    struct hs_dump *dump;
    struct hs_record_run file; /* It has its file and sizes set. */
    struct hs_id_census census;
    uint32_t first_object, first_run;
    uint32_t last_owner, last_set; /* Of the last reference, and where its set starts. */
    uint32_t next_place;           /* Of the reference that would follow it with no gap. */
    pthread_rwlock_t moves;        /* Writers of batches share it. Moving a column takes it alone. */
};

struct hs_listed_object {
    uint64_t offset; /* Of its record in the file. */
    int64_t self_size;
    uint32_t class;
    bool has_data;
};

struct hs_heap_change {
    uint32_t first_object; /* In the batch. */
    uint8_t heap_type;
};

/* Its records start within 4 GiB of each other. */
struct hs_object_batch {
    struct hs_listed_object *objects;
    uint64_t *ids;
    uint32_t count;
    HS_ARRAY(struct hs_heap_change) heaps; /* The first is at object 0. */
    int64_t largest_size;                  /* It may leave out those up to INT16_MAX. */

    /* Once it is placed. */
    uint32_t first_object, first_offset;
    uint64_t base;
};

/* Makes room for the objects of the census, and no more may come. One is likely to have `expected_size`. */
hs_status hs_begin_list(struct hs_listed_dump *listed, struct hs_dump *dump, struct hs_record_run file,
                        struct hs_id_census census, int64_t expected_size);
hs_status hs_place_objects(struct hs_listed_dump *listed, struct hs_object_batch *batch);
/* The blocks of `scratch` must last until the list ends. */
hs_status hs_write_objects(struct hs_listed_dump *listed, const struct hs_object_batch *batch,
                           struct hs_pool *scratch);

/* An id that came again replaces the earlier object, in its row. The later rows then move up, which leaves
 * the dump's index of ids open and empty, and sets `must_index`. */
hs_status hs_end_list(struct hs_listed_dump *listed, bool *must_index);

struct hs_link {
    uint32_t owner;
    uint32_t place;  /* In the layout of its class. An array's elements follow that. */
    uint32_t target; /* HS_NONE if it is missing. */
    bool may_dangle; /* If the target is missing, it is kept as a null reference. */
};

/* References as graph.h has them, but numbered from 0. A zeroed batch is empty. Only one that has a single
 * owner may go on with the set of the batch before. */
struct hs_link_batch {
    hs_u32_array targets, set_owners, first_references, gap_totals;
    struct hs_bits set_starts, after_gap;
    HS_ARRAY(struct hs_missing_elements) missing_elements;
    uint64_t link_count, missing_count;
    uint32_t next_place;

    /* Once it is placed. */
    uint32_t first_reference, first_set, first_gap;
    uint32_t earlier_in_set; /* The references that earlier batches gave its owner. */
    bool lacks_first_gap;    /* Those reach up to its first. */
};

/* Empties it, and keeps its memory. */
void hs_reset_links(struct hs_link_batch *batch);

/* The links of one owner come together, by ascending place. */
hs_status hs_add_links(const struct hs_listed_dump *listed, struct hs_pool *pool, struct hs_link_batch *batch,
                       const struct hs_link *links, uint32_t count);

hs_status hs_begin_links(struct hs_listed_dump *listed);
hs_status hs_place_links(struct hs_listed_dump *listed, struct hs_link_batch *batch);
void hs_write_links(struct hs_listed_dump *listed, const struct hs_link_batch *batch);

#endif
