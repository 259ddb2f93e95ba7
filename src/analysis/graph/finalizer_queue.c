/* The objects that wait to be finalized, and what would be freed if they were. Dominators cannot tell that,
 * since such objects may share what they hold. */
#include "analysis/analysis_tables.h"
#include "analysis/derived.h"
#include "analysis/graph/reachability.h"

struct waiting {
    uint32_t object, upid;
    int64_t ts, held_size;
    hs_string class_name;
};

struct queue {
    HS_ARRAY(struct waiting) rows;
};

struct search {
    const struct hs_graph *graph;
    struct hs_pool *pool;
    struct hs_bits seen;
    hs_u32_array pending;
};

/* A JVM's Finalizer follows its referent once that waits. Android moves it to a field of its own. */
static hs_status add_waiting(struct hs_derivation derivation, struct search *search, uint32_t finalizer,
                             hs_string field, struct queue *queue)
{
    const struct hs_graph *graph = search->graph;
    const struct hs_range set = hs_references_of(graph, finalizer);
    for (uint32_t reference = set.begin; reference < set.end; reference++) {
        uint32_t object = hs_followed_target(graph, reference);
        if (object == HS_NONE || hs_bits_has(&search->seen, object) ||
            hs_field_of(graph, finalizer, reference).name != field)
            continue;
        const struct hs_object_run *run = HS_RUN_OF(&graph->runs, object);
        hs_bits_set(&search->seen, object);
        HS_TRY(HS_PUSH(derivation.kept, &queue->rows,
                       (struct waiting){object, run->upid, run->ts,
                                        .class_name = hs_class_display_name(hs_class_of(graph, object))}));
    }
    return HS_OK;
}

static hs_status list_waiting(struct hs_derivation derivation, struct search *search, struct queue *queue)
{
    const struct hs_graph *graph = search->graph;
    const struct hs_strings *strings = &derivation.store->strings;
    const hs_string kind = hs_strings_find(strings, hs_text("KIND_FINALIZER_REFERENCE"));
    const hs_string referent = hs_strings_find(strings, hs_text("java.lang.ref.Reference.referent"));
    const hs_string zombie = hs_strings_find(strings, hs_text("java.lang.ref.FinalizerReference.zombie"));
    for (uint32_t object = 0; kind && object < hs_object_count(graph); object++) {
        HS_TRY(hs_check_cancelled_at(search->pool->env, object));
        const struct hs_class *class = hs_class_of(graph, object);
        if (!class || class->kind != kind)
            continue;
        const hs_string field = class->traits & HS_CLASS_JVM_FINALIZER ? referent : zombie;
        if (field)
            HS_TRY(add_waiting(derivation, search, object, field, queue));
    }
    return HS_OK;
}

/* Adds up `start`, which has been seen, and all that it reaches and has not. */
static hs_status spread(struct search *search, uint32_t start, int64_t *size)
{
    const struct hs_graph *graph = search->graph;
    HS_TRY(HS_PUSH(search->pool, &search->pending, start));
    for (uint32_t visits = 1; search->pending.count; visits++) {
        HS_TRY(hs_check_cancelled_at(search->pool->env, visits));
        const uint32_t object = search->pending.at[--search->pending.count];
        *size = hs_wrapping_add(*size, hs_ints_get(&graph->self_sizes, object));
        *size = hs_wrapping_add(*size, hs_sparse_get(&graph->native_sizes, object));
        const struct hs_range set = hs_references_of(graph, object);
        for (uint32_t reference = set.begin; reference < set.end; reference++) {
            const uint32_t target = hs_followed_target(graph, reference);
            if (target == HS_NONE || hs_bits_has(&search->seen, target))
                continue;
            hs_bits_set(&search->seen, target);
            HS_TRY(HS_PUSH(search->pool, &search->pending, target));
        }
    }
    return HS_OK;
}

static hs_status compute(struct hs_derivation derivation, void *result)
{
    struct queue *queue = result;
    struct search search = {&derivation.store->graph, derivation.scratch};
    HS_TRY(hs_bits_cover(search.pool, &search.seen, hs_object_count(search.graph)));
    HS_TRY(list_waiting(derivation, &search, queue));
    if (!queue->rows.count)
        return HS_OK;
    hs_u32_array roots = {0};
    HS_TRY(hs_list_roots(search.graph, search.pool, &roots));
    int64_t held_by_others = 0;
    for (uint32_t i = 0; i < roots.count; i++) {
        if (hs_bits_has(&search.seen, roots.at[i]))
            continue;
        hs_bits_set(&search.seen, roots.at[i]);
        HS_TRY(spread(&search, roots.at[i], &held_by_others));
    }
    for (uint32_t i = 0; i < queue->rows.count; i++)
        HS_TRY(spread(&search, queue->rows.at[i].object, &queue->rows.at[i].held_size));
    return HS_OK;
}

static void list_arrays(struct hs_image *image, void *queue)
{
    HS_IMAGE_ARRAY(image, ((struct queue *)queue)->rows);
}

static const struct hs_derived_kind kind = {sizeof(struct queue), compute, "finalizer_queue", HS_SHARED,
                                            list_arrays};

static const struct hs_column columns[] = {
    {"object_id", HS_INTEGER(struct waiting, object), .refers_to = &hs_object_table,
     .doc = "The heap_graph_object that waits."},
    {"upid", HS_INTEGER(struct waiting, upid), .doc = "The process."},
    {"graph_sample_ts", HS_INTEGER(struct waiting, ts), .doc = "When its dump was taken."},
    {"class_name", HS_TEXT(struct waiting, class_name), .doc = "Its class, deobfuscated if possible."},
    {"held_size", HS_INTEGER(struct waiting, held_size),
     .doc = "Java and native bytes of it and of what only such objects keep alive. What several share counts "
            "for the first."},
};

const struct hs_table hs_finalizer_queue_table = {
    "heap_graph_finalizer_queue",
    "The objects that the collector found dead, and keeps until their finalize() has run. Computed on first "
    "use.",
    HS_ROWS(struct queue, rows),
    HS_COLUMNS(columns),
    .derived = &kind,
    .sized_like = &hs_class_table,
};
