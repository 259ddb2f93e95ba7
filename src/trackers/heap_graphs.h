/* The heap graph tracker. A dump arrives in pieces, objects usually before the classes and names that
 * describe them, and may interleave with other dumps. Rows are made as objects arrive (heap_graphs.c); the
 * rest is worked out when the dump is complete (heap_graph_classes.c, heap_graph_completion.c). All ids
 * are the dump's own. */
#ifndef HS_TRACKERS_HEAP_GRAPHS_H
#define HS_TRACKERS_HEAP_GRAPHS_H

#include "base/id_index.h"
#include "trackers/processes.h"

struct hs_object_record {
    uint64_t type_id;
    int64_t self_size;       /* 0 for the size of its class. */
    uint32_t mention;        /* The place of its own id. */
    uint32_t target_count;   /* Internal ones included. */
    uint32_t internal_count; /* The last targets: objects that the runtime holds for it, outside any field. */
    uint8_t heap_type;       /* A label. */
    bool has_field_ids;      /* One for each other target. Otherwise they follow the layout of the class. */
};

/* Many objects in flat arrays, so that no loop over them has a length to mispredict for each object. */
struct hs_object_list {
    HS_ARRAY(struct hs_object_record) records;
    hs_u64_array mentions; /* Each object's id, followed by those of its targets that are not null. */
    hs_u32_array targets;  /* 0 for null, or else one more than a place in `mentions`. */
    hs_u64_array field_ids;
};

struct hs_type_record {
    uint64_t id, superclass_id, loader_id;
    struct hs_cell location_id;
    int64_t instance_size;
    hs_string name, kind;
    bool is_weak;       /* Its referent is not followed. */
    bool has_no_fields; /* Its references are elements, as in an array. */
};

/* When an object is a root twice, the higher rank says why. */
enum hs_root_rank { HS_ROOT_OTHER = 1, HS_ROOT_JNI_LOCAL, HS_ROOT_JNI_GLOBAL, HS_ROOT_STICKY_CLASS };

struct hs_dump_type {
    struct hs_type_record record;
    struct hs_range field_ids; /* In the dump's `declared_fields`. */
    bool is_defined;
    uint32_t class_row;
    uint32_t longest_set;       /* Of its instances that follow the layout. */
    uint32_t superclass, visit; /* Used while layouts are put together. */
};

struct hs_root_group {
    uint32_t end; /* In the dump's `root_ids`. */
    uint8_t label;
};

struct hs_missing_elements {
    uint32_t array, count;
};

/* A dump that is being put together. */
struct hs_dump {
    struct hs_graph_tracker *tracker;
    struct hs_pool pool;
    uint32_t upid;
    int64_t ts;
    struct hs_cell heap_size;
    hs_string reason;
    bool is_incomplete;
    hs_u32_array runs;          /* Its rows of graph.runs. */
    struct hs_id_index objects; /* Unless the dump is listed, it has only its numbering. */
    struct hs_id_map type_places, fields, locations;
    struct hs_recent_type *recent_types;
    uint32_t recent_type_mask;
    HS_ARRAY(struct hs_dump_type) types;
    hs_u64_array declared_fields, root_ids;
    HS_ARRAY(struct hs_root_group) root_groups;
    struct hs_map packages;     /* By location. */
    struct hs_map freed_places; /* By object. */
    hs_i64_array freed_sizes;

    /* For listed_dumps.h. */
    uint64_t link_count, missing_link_count;
    HS_ARRAY(struct hs_missing_elements) missing_elements; /* Also counted in `missing_link_count`. */
    bool may_have_archive; /* HotSpot's, of objects that come with shared classes. */
};

struct hs_graph_tracker {
    struct hs_store *store;
    struct hs_pool *pool;
    const struct hs_process_tracker *processes;
    HS_ARRAY(struct hs_dump *) dumps;
    const struct hs_dump *writing; /* The dump of the last run of objects. */
    hs_u32_array mentioned;        /* Scratch: the rows of ids. */
    uint32_t internal_field;       /* One more than its row, once it exists. */
    struct hs_dict dump_rows;
    uint8_t root_ranks[UINT8_MAX + 1];      /* By label. */
    uint8_t heap_root_types[UINT8_MAX + 1]; /* By heap label: why all its objects are roots, or 0. */
};

/* Frees the dumps that were never completed. */
void hs_graph_tracker_close(struct hs_graph_tracker *tracker);

/* The label for a root type, and for a heap. If `root_type` is not 0, all the heap's objects are roots. */
hs_status hs_root_label(struct hs_graph_tracker *tracker, const char *name, enum hs_root_rank rank,
                        uint8_t *label);
hs_status hs_heap_label(struct hs_graph_tracker *tracker, const char *name, uint8_t root_type,
                        uint8_t *label);

/* Always adds a heap_graph row. A dump with the same process and time then shares it. */
hs_status hs_add_graph_dump(struct hs_graph_tracker *tracker, struct hs_graph_dump dump, uint32_t *row);

/* For an importer that has written a dump's objects itself: those from `first_object` on. */
hs_status hs_add_whole_dump(struct hs_graph_tracker *tracker, struct hs_graph_dump dump,
                            uint32_t first_object);

/* `input_size` is about how many bytes of input the dump takes. It affects only speed and memory. */
hs_status hs_dump_open(struct hs_graph_tracker *tracker, uint64_t input_size, struct hs_dump **out);

/* Says whose objects or roots come next. The first claim that is not 0 holds, and any other is refused. */
static inline bool hs_dump_claim(struct hs_dump *dump, uint32_t upid, int64_t ts)
{
    if ((dump->upid && dump->upid != upid) || (dump->ts && dump->ts != ts))
        return false;
    if (dump->upid != upid || dump->ts != ts)
        dump->tracker->writing = NULL;
    dump->upid = upid;
    dump->ts = ts;
    return true;
}

/* The objects that are added next belong to this dump. */
hs_status hs_dump_start_run(struct hs_dump *dump);

/* The rows of objects. The first mention of an id creates its row. */
hs_status hs_dump_mention(struct hs_dump *dump, const uint64_t *ids, uint32_t count, uint32_t *objects);

hs_status hs_dump_add_objects(struct hs_dump *dump, const struct hs_object_list *list);

/* The row of an object of the list that was added last. */
static inline uint32_t hs_added_object(const struct hs_dump *dump, const struct hs_object_record *record)
{
    return dump->tracker->mentioned.at[record->mention + 1];
}

/* The native bytes that a direct buffer's deallocator frees, or a registry for each of its objects. */
hs_status hs_dump_set_freed_size(struct hs_dump *dump, uint32_t object, int64_t size);

/* The same for the size field of a NativeAllocationRegistry, whose lowest bit is a flag. */
static inline hs_status hs_dump_set_registry_size(struct hs_dump *dump, uint32_t object, int64_t size)
{
    return hs_dump_set_freed_size(dump, object, size & ~(int64_t)1);
}

/* Adds a class about which nothing is known yet. */
hs_status hs_add_class(struct hs_store *store, uint32_t *row);

/* Gives an object the values of its primitive fields. Their `field_set` is filled in. */
hs_status hs_add_primitives(struct hs_store *store, uint32_t object, const struct hs_primitive *values,
                            uint32_t count);

hs_status hs_dump_add_type(struct hs_dump *dump, const struct hs_type_record *record,
                           const uint64_t *field_ids, uint32_t field_count);
hs_status hs_dump_name_field(struct hs_dump *dump, uint64_t id, struct hs_bytes type_name,
                             struct hs_bytes name);
hs_status hs_dump_name_location(struct hs_dump *dump, uint64_t id, struct hs_bytes name);
hs_status hs_dump_add_roots(struct hs_dump *dump, uint8_t label, const uint64_t *ids, uint32_t count);

/* The first step of completion: fills the class rows and their layouts. */
hs_status hs_dump_define_classes(struct hs_dump *dump);

/* Finishes the dump's rows and frees its memory. */
hs_status hs_dump_complete(struct hs_dump *dump);

#endif
