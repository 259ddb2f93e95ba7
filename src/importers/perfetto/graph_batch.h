/* One HeapGraph message, decoded into flat arrays. Decoding needs no state of the import, so it can run on
 * another thread. A zeroed batch is ready, and a used one keeps its memory for the next message. */
#ifndef HS_IMPORTERS_PERFETTO_GRAPH_BATCH_H
#define HS_IMPORTERS_PERFETTO_GRAPH_BATCH_H

#include "base/wire.h"
#include "trackers/heap_graphs.h"

enum hs_graph_field {
    HS_GRAPH_PID = 1,
    HS_GRAPH_OBJECTS = 2,
    HS_GRAPH_FIELD_NAMES = 4,
    HS_GRAPH_CONTINUED = 5,
    HS_GRAPH_INDEX = 6,
    HS_GRAPH_ROOTS = 7,
    HS_GRAPH_LOCATION_NAMES = 8,
    HS_GRAPH_TYPES = 9,
    HS_GRAPH_HEAP_SIZE = 10,
};

/* What of an object depends on those before it, and so on earlier messages. */
struct hs_batch_object {
    uint64_t id;
    bool id_is_delta;
    bool has_extras;   /* It has the next of the batch's `extras`. */
    bool is_malformed; /* Otherwise it has the next record of the batch's `list`. */
};

/* The fields that few objects have. */
struct hs_object_extras {
    struct hs_cell heap_type, registry_size, bitmap_id, bitmap_source_id, bitmap_width, bitmap_height;
    uint32_t record; /* The object's, or HS_NONE. */
};

struct hs_graph_batch {
    uint64_t pid, index;
    bool continued, damaged;
    struct hs_cell heap_size;
    HS_ARRAY(struct hs_batch_object) objects;
    struct hs_object_list list; /* Lacks the objects' own ids and their heaps. */
    hs_u64_array internal;      /* Scratch. */
    HS_ARRAY(struct hs_object_extras) extras;
    HS_ARRAY(struct hs_wire_field) others; /* Types, names and roots, still encoded. */
};

hs_status hs_decode_graph(struct hs_pool *pool, struct hs_bytes message, struct hs_graph_batch *batch);

#endif
