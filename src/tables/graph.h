/* Storage of heap graphs: every dump's classes, objects and references, in arrays that serve both SQL and
 * the graph algorithms.
 *
 * Objects are numbered at first mention and references in arrival order. The references of one object are
 * consecutive, and are called its set:
 *
 *   reference    0  1  2  3  4  5
 *   targets      1  -  2  0  3  1     4 bytes a reference; - is a null one
 *   set_starts   x  .  .  x  x  .     the n-th mark belongs to set_owners[n]
 *   named        .  .  .  x  .  .     the n-th mark has the field own_fields[n]
 *
 * A reference that is not marked `named` takes its field from its place in the layout of its owner's
 * class, so most references store no name at all. HPROF dumps leave null references out. There, the first
 * reference after such a gap is marked, and `gap_totals` says how many its set has left out so far.
 * In V8's snapshots, `own_fields` also has element names, and keys (snapshots.h). */
#ifndef HS_TABLES_GRAPH_H
#define HS_TABLES_GRAPH_H

#include "base/ints.h"
#include "base/sparse.h"
#include "tables/element_names.h"
#include "tables/snapshots.h"
#include "tables/values.h"

struct hs_graph_dump {
    int64_t ts;
    uint32_t upid;
    hs_string reason;
    struct hs_cell heap_size;
    bool is_incomplete; /* A packet of it is missing. */
};

/* What a tracker has worked out about the instances of a class. */
enum hs_class_traits {
    HS_CLASS_WEAK = 1,         /* Its referent is not followed. */
    HS_CLASS_CLEANER = 2,      /* It may account for native memory. */
    HS_CLASS_OF_CLASS = 4,     /* Its instance is a class object. */
    HS_CLASS_SHORT_LAYOUT = 8, /* Some instance has a reference that the layout does not name. */
    HS_CLASS_UNDEFINED = 16,   /* The dump never described it. */
    /* Only in HPROF dumps. */
    HS_CLASS_STRING = 32,
    HS_CLASS_OBJECT_ARRAY = 64,
    HS_CLASS_PRIMITIVE_ARRAY = 128,
    HS_CLASS_JVM_FINALIZER = 256, /* Its referent is followed after all, once it waits to be finalized. */
    /* Only in V8's snapshots, whose classes all have the first. */
    HS_CLASS_JAVASCRIPT = 1 << 9,
    HS_CLASS_GENERIC = 1 << 10, /* Object and Array, whose instances have nothing in common. */
    HS_CLASS_ENGINE = 1 << 11,  /* It is part of how V8 or the browser works, and no value of the program. */
    HS_CLASS_SCOPE = 1 << 12,   /* It has the variables of closures. */
    HS_CLASS_MAP_TABLE = 1 << 13, /* Its even elements are keys, and each is followed by its value. */
    HS_CLASS_SET_TABLE = 1 << 14, /* Its odd elements are the members. */
    HS_CLASS_JS_ARRAY = 1 << 15,
    HS_CLASS_JS_STRING = 1 << 16,
    HS_CLASS_JS_JOINED = 1 << 17, /* A string that is made of two. */
    HS_CLASS_JS_NATIVE = 1 << 18, /* The indexes of its elements mean nothing. */
    HS_CLASS_JS_HOLE = 1 << 19,   /* It stands where an entry was. */
    HS_CLASS_JS_GLOBAL = 1 << 20,
    HS_CLASS_MODULE = 1 << 21, /* The scope with a file's top-level variables. */
};

struct hs_class {
    int64_t instance_size;
    uint32_t traits;
    struct hs_range layout; /* In `layouts`: its reference fields, then those of each superclass. */
    hs_string name, deobfuscated_name, location, kind, package;
    uint32_t superclass, loader;
    /* Only in HPROF dumps, which do not say what type a field was declared with. */
    hs_string name_as_target;     /* Stands for that type in the references to its objects. */
    struct hs_range value_layout; /* In `values.fields`. */
};

struct hs_field {
    hs_string name, type_name, deobfuscated_name;
};

/* Dumps may interleave, so one dump can have many runs. */
struct hs_object_run {
    uint32_t first_object;
    uint32_t upid;
    int64_t ts;
};

/* Indexes into `labels`; 0 is none. */
struct hs_object_labels {
    uint8_t root_type, heap_type;
};

struct hs_object_data {
    uint32_t field_set;
};

struct hs_primitive {
    uint32_t field_set;
    hs_string name;
    enum hs_java_type type;
    int64_t value;
};

struct hs_java_thread {
    int64_t ts;
    uint32_t upid, object;
    hs_string name;
    bool is_out_of_memory;
};

struct hs_thread_frame {
    uint32_t thread, depth, line;
    hs_string class_name, method_name, source_file;
};

struct hs_frame_object {
    uint32_t thread, frame, object;
};

struct hs_thread_callsite {
    uint32_t dump, utid, callsite;
};

struct hs_oome_details {
    uint32_t dump;
    hs_string message;
    int64_t allocation_size, total_bytes_free, free_bytes_until_oom;
};

struct hs_graph {
    HS_ARRAY(struct hs_graph_dump) dumps;
    HS_ARRAY(struct hs_class) classes;
    HS_ARRAY(struct hs_field) fields;
    hs_u32_array layouts; /* Rows of `fields`, or HS_NONE. */
    hs_string labels[UINT8_MAX + 1];

    /* By object. */
    hs_u32_array object_classes;   /* HS_NONE for an object that was mentioned but never arrived. */
    hs_u32_array first_references; /* HS_NONE without references. */
    struct hs_ints self_sizes;
    HS_ARRAY(struct hs_object_labels) object_labels;
    struct hs_sparse native_sizes, data_rows;
    HS_ARRAY(struct hs_object_run) runs;

    /* By object: how many are on a shortest path to it; 1 for a root, 0 if there is no path. It points into a
     * part of the trace, in a store for which hs_find_reachable was called. */
    const uint32_t *path_lengths;

    /* By reference. */
    hs_u32_array targets; /* HS_NONE for null. */
    struct hs_marks set_starts, named, after_gap;
    hs_u32_array set_owners, own_fields, gap_totals;
    struct hs_bits unfollowed;
    bool has_replaced_sets; /* An object came twice, so it owns rows outside its current set. */

    /* Perfetto traces have a few values, which are stored. Those of HPROF dumps stay in their files. */
    HS_ARRAY(struct hs_object_data) object_data;
    HS_ARRAY(struct hs_primitive) primitives;
    struct hs_values values;
    struct hs_snapshots snapshots;

    HS_ARRAY(struct hs_java_thread) threads;
    HS_ARRAY(struct hs_thread_frame) thread_frames;
    HS_ARRAY(struct hs_frame_object) frame_objects;
    HS_ARRAY(struct hs_thread_callsite) thread_callsites;
    HS_ARRAY(struct hs_oome_details) oome_details;
};

static inline uint32_t hs_object_count(const struct hs_graph *graph)
{
    return graph->object_classes.count;
}

/* The first row of `dumps` with this process and time, or HS_NONE. */
uint32_t hs_find_graph_dump(const struct hs_graph *graph, struct hs_cell upid, struct hs_cell ts);

static inline bool hs_is_run_of(const struct hs_object_run *run, const struct hs_graph_dump *dump)
{
    return run->upid == dump->upid && run->ts == dump->ts;
}

/* Never empty. */
static inline struct hs_range hs_run_objects(const struct hs_graph *graph, uint32_t run)
{
    uint32_t end =
        run + 1 < graph->runs.count ? graph->runs.at[run + 1].first_object : hs_object_count(graph);
    return (struct hs_range){graph->runs.at[run].first_object, end};
}

/* The set that starts at reference `first`. */
static inline struct hs_range hs_set_at(const struct hs_graph *graph, uint32_t first)
{
    return (struct hs_range){first, hs_bits_next(&graph->set_starts.bits, first + 1, graph->targets.count)};
}

static inline struct hs_range hs_references_of(const struct hs_graph *graph, uint32_t object)
{
    uint32_t first = graph->first_references.at[object];
    return first == HS_NONE ? (struct hs_range){0, 0} : hs_set_at(graph, first);
}

static inline uint32_t hs_owner_of(const struct hs_graph *graph, uint32_t reference)
{
    return graph->set_owners.at[hs_marks_below(&graph->set_starts, reference + 1) - 1];
}

/* The object that a reference keeps alive. HS_NONE if it is null or weak. */
static inline uint32_t hs_followed_target(const struct hs_graph *graph, uint32_t reference)
{
    return hs_bits_has(&graph->unfollowed, reference) ? HS_NONE : graph->targets.at[reference];
}

/* NULL for an object that never arrived. */
static inline const struct hs_class *hs_class_of(const struct hs_graph *graph, uint32_t object)
{
    uint32_t class = graph->object_classes.at[object];
    return class == HS_NONE ? NULL : &graph->classes.at[class];
}

/* Whether its class has any of the traits. `object` may be HS_NONE. */
static inline bool hs_has_trait(const struct hs_graph *graph, uint32_t object, uint32_t traits)
{
    const struct hs_class *class = object == HS_NONE ? NULL : hs_class_of(graph, object);
    return class && class->traits & traits;
}

/* The name to show a person. `class` may be NULL. */
static inline hs_string hs_class_display_name(const struct hs_class *class)
{
    return !class ? 0 : class->deobfuscated_name ? class->deobfuscated_name : class->name;
}

static inline hs_string hs_field_display_name(struct hs_field field)
{
    return field.deobfuscated_name ? field.deobfuscated_name : field.name;
}

/* Where a reference of the set that starts at `first` would be if no null one were left out. */
static inline uint32_t hs_place_in_set(const struct hs_graph *graph, uint32_t first, uint32_t reference)
{
    uint32_t gaps = hs_marks_below(&graph->after_gap, reference + 1);
    bool is_after_gap = gaps > hs_marks_below(&graph->after_gap, first);
    return reference - first + (is_after_gap ? graph->gap_totals.at[gaps - 1] : 0);
}

/* The row in `fields` of a reference that `owner` owns. HS_NONE if it has none, as an element has not. */
static inline uint32_t hs_field_row_of(const struct hs_graph *graph, uint32_t owner, uint32_t reference)
{
    if (hs_bits_has(&graph->named.bits, reference)) {
        const uint32_t own = graph->own_fields.at[hs_marks_below(&graph->named, reference)];
        return hs_is_element_name(own) ? HS_NONE : own;
    }
    const uint32_t first = graph->first_references.at[owner];
    const struct hs_range layout = hs_class_of(graph, owner)->layout;
    /* A reference before the first is in a set that was replaced. */
    if (reference < first || reference - first >= layout.end - layout.begin)
        return HS_NONE;
    const uint32_t place = hs_place_in_set(graph, first, reference);
    return place < layout.end - layout.begin ? graph->layouts.at[layout.begin + place] : HS_NONE;
}

/* The field of a reference that `owner` owns. All its names are 0 if it has none. Its name may be an
 * element name (element_names.h). */
struct hs_field hs_field_of(const struct hs_graph *graph, uint32_t owner, uint32_t reference);

/* The same, as a name to show a person. An array element has none. */
static inline hs_string hs_declared_field_name(const struct hs_graph *graph, uint32_t owner,
                                               uint32_t reference)
{
    uint32_t row = hs_field_row_of(graph, owner, reference);
    hs_string name = row == HS_NONE ? 0 : hs_field_display_name(graph->fields.at[row]);
    return hs_is_element_name(name) ? 0 : name;
}

/* The target of an object's first reference with this name. HS_NONE if it is null, or `object` is. */
uint32_t hs_follow(const struct hs_graph *graph, uint32_t object, hs_string field_name);

#endif
