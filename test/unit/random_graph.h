/* Random Java heap dumps, with a model of each that a test can hold the tables against. They have cycles,
 * null references, inherited fields, arrays, every kind of java.lang.ref.Reference, and objects that are
 * referred to but missing. */
#ifndef TEST_RANDOM_GRAPH_H
#define TEST_RANDOM_GRAPH_H

#include "trace_builder.h"

struct graph_shape {
    uint32_t dumps;              /* Of different processes at one time, with their packets interleaved. */
    uint32_t objects;            /* In each dump. */
    uint32_t objects_per_packet; /* At most. */
    uint32_t roots;              /* At most. */
    uint32_t longest_array;
    bool repeats_objects;  /* Some objects come early with other references, which the model leaves out. */
    bool scatters_ids;     /* Over all 64 bits, rather than as ascending addresses. */
    bool has_odd_sizes;    /* Huge and negative ones. */
    bool has_native_sizes; /* Through cleaners, which are unreachable and which the model leaves out. */
};

struct model_reference {
    uint32_t target;        /* In the dump's `objects`; HS_NONE for null. */
    const char *field_name; /* NULL for an array element. */
    bool is_followed;       /* It is neither null nor weak. */
    bool is_soft;
};

struct model_object {
    uint64_t id;
    uint32_t row; /* In heap_graph_object. HS_NONE if the dump never mentions it. */
    uint32_t type;
    bool is_missing; /* Then it has no class, size, references or root type. */
    bool is_soft;    /* Only in a strong_view. */
    const char *class_name, *root_type;
    int64_t self_size, native_size;
    struct hs_range references; /* In the dump's `references`. */
};

struct model_dump {
    uint32_t pid;
    int64_t ts;
    HS_ARRAY(struct model_object) objects;
    HS_ARRAY(struct model_reference) references;
};

/* Adds dumps at a time after all that the trace holds, and returns the `shape.dumps` models. */
const struct model_dump *add_random_graphs(struct test_trace *trace, struct graph_shape shape);

/* A copy in which only strong paths lead to an object that has one. */
const struct model_dump *strong_view(const struct model_dump *dump);

#endif
