/* What each thread alone keeps alive. Dominators cannot tell, since each local variable is a root of its own.
 * One search labels every object with the thread that reaches it, or as shared once a second holder does, so
 * no object is visited more than twice however many threads there are. */
#include "analysis/analysis_tables.h"
#include "analysis/graph/softness.h"

/* A label is one of these, or one more than a thread. */
#define UNREACHED 0
#define SHARED HS_NONE

struct holding {
    int64_t count, size, native_size;
};

struct holdings {
    HS_ARRAY(struct holding) threads;
    hs_u32_array labels; /* By object. */
};

struct search {
    struct hs_pool *pool;
    const struct hs_graph *graph;
    const struct hs_softness *softness;
    hs_string soft_kind, referent;
    uint32_t *labels;
    struct hs_bits thread_objects; /* Each goes with its thread, whoever else refers to it. */
    hs_u32_array pending;
};

static hs_status offer(struct search *search, uint32_t object, uint32_t label)
{
    uint32_t *known = &search->labels[object];
    if (*known == label || *known == SHARED || hs_bits_has(&search->thread_objects, object))
        return HS_OK;
    *known = *known == UNREACHED ? label : SHARED;
    return HS_PUSH(search->pool, &search->pending, object);
}

/* Dominators need not ignore a soft path to a root, so softness->ignored leaves those out. */
static bool is_soft_path_to_root(const struct search *search, uint32_t owner, uint32_t reference)
{
    const struct hs_graph *graph = search->graph;
    if (!graph->object_labels.at[graph->targets.at[reference]].root_type)
        return false;
    return hs_bits_has(&search->softness->objects, owner) ||
           (hs_class_of(graph, owner)->kind == search->soft_kind &&
            hs_field_of(graph, owner, reference).name == search->referent);
}

static hs_status spread(struct search *search)
{
    const struct hs_graph *graph = search->graph;
    for (uint64_t visits = 1; search->pending.count; visits++) {
        HS_TRY(hs_check_cancelled_at(search->pool->env, visits));
        const uint32_t object = search->pending.at[--search->pending.count];
        const uint32_t label = search->labels[object];
        for (struct hs_range set = hs_references_of(graph, object); set.begin < set.end; set.begin++) {
            const uint32_t target = graph->targets.at[set.begin];
            if (target != HS_NONE && search->labels[target] != label &&
                !hs_bits_has(&search->softness->ignored, set.begin) &&
                !is_soft_path_to_root(search, object, set.begin))
                HS_TRY(offer(search, target, label));
        }
    }
    return HS_OK;
}

static bool is_root_type_of_thread(struct hs_bytes type)
{
    static const char *const types[] = {"JAVA_FRAME",   "JNI_LOCAL",    "JNI_MONITOR",
                                        "NATIVE_STACK", "THREAD_BLOCK", "MONITOR_USED"};
    for (size_t i = 0; i < HS_COUNT(types); i++)
        if (hs_equal(type, hs_text(types[i])))
            return true;
    return false;
}

/* These go first, so that most objects get their last label at once. */
static hs_status spread_from_other_roots(struct search *search, const struct hs_store *store)
{
    const struct hs_graph *graph = search->graph;
    struct hs_bits locals = {0};
    for (uint32_t i = 0; i < graph->frame_objects.count; i++) {
        const uint32_t object = graph->frame_objects.at[i].object;
        const hs_string type = graph->labels[graph->object_labels.at[object].root_type];
        if (is_root_type_of_thread(hs_string_bytes(store, type)))
            HS_TRY(hs_bits_add(search->pool, &locals, object));
    }
    for (uint32_t object = 0; object < hs_object_count(graph); object++)
        if (graph->object_labels.at[object].root_type && !hs_bits_has(&locals, object))
            HS_TRY(offer(search, object, SHARED));
    return spread(search);
}

static hs_status label_objects(struct search *search, const struct hs_store *store)
{
    const struct hs_graph *graph = search->graph;
    for (uint32_t thread = 0; thread < graph->threads.count; thread++)
        if (graph->threads.at[thread].object != HS_NONE)
            HS_TRY(hs_bits_add(search->pool, &search->thread_objects, graph->threads.at[thread].object));
    HS_TRY(spread_from_other_roots(search, store));
    for (uint32_t thread = 0; thread < graph->threads.count; thread++) {
        const uint32_t object = graph->threads.at[thread].object;
        if (object == HS_NONE || search->labels[object] != UNREACHED)
            continue;
        search->labels[object] = thread + 1;
        HS_TRY(HS_PUSH(search->pool, &search->pending, object));
    }
    for (uint32_t i = 0; i < graph->frame_objects.count; i++)
        HS_TRY(offer(search, graph->frame_objects.at[i].object, graph->frame_objects.at[i].thread + 1));
    return spread(search);
}

static hs_status compute(struct hs_derivation derivation, void *result)
{
    struct holdings *holdings = result;
    const struct hs_store *store = derivation.store;
    const struct hs_graph *graph = &store->graph;
    if (!graph->threads.count)
        return HS_OK;
    HS_TRY(HS_EXTEND(derivation.kept, &holdings->threads, graph->threads.count));
    HS_TRY(HS_EXTEND(derivation.kept, &holdings->labels, hs_object_count(graph)));
    struct search search = {
        derivation.scratch,
        graph,
        .soft_kind = hs_find_string(store, hs_text("KIND_SOFT_REFERENCE")),
        .referent = hs_find_string(store, hs_text("java.lang.ref.Reference.referent")),
        .labels = holdings->labels.at,
    };
    HS_TRY(hs_derive(derivation.store, &hs_softness_kind, &search.softness));
    HS_TRY(label_objects(&search, store));
    for (uint32_t object = 0; object < hs_object_count(graph); object++) {
        if (search.labels[object] == UNREACHED || search.labels[object] == SHARED)
            continue;
        struct holding *holding = &holdings->threads.at[search.labels[object] - 1];
        holding->count++;
        hs_accumulate(&holding->size, hs_ints_get(&graph->self_sizes, object));
        hs_accumulate(&holding->native_size, hs_sparse_get(&graph->native_sizes, object));
    }
    return HS_OK;
}

static void list_arrays(struct hs_image *image, void *result)
{
    struct holdings *holdings = result;
    HS_IMAGE_ARRAY(image, holdings->threads);
    HS_IMAGE_ARRAY(image, holdings->labels);
}

static const struct hs_derived_kind kind = {sizeof(struct holdings), compute, "thread_holdings", HS_SHARED,
                                            list_arrays};

static const struct hs_column thread_columns[] = {
    {"thread_id", HS_ROW_NUMBER, .doc = "The heap_graph_thread."},
    {"retained_count", HS_INTEGER(struct holding, count), .doc = "The objects, with its java.lang.Thread."},
    {"retained_size", HS_INTEGER(struct holding, size), .doc = "Their own bytes."},
    {"retained_native_size", HS_INTEGER(struct holding, native_size), .doc = "Their native bytes."},
};

const struct hs_table hs_retained_thread_table = {
    "heap_graph_retained_thread",
    "For each thread of an HPROF dump, what would be freed if its object and its local variables were gone. "
    "Only strong paths count for a strongly held object. Computed on first use.",
    HS_ROWS(struct holdings, threads),
    HS_COLUMNS(thread_columns),
    .derived = &kind,
    .sized_like = &hs_java_thread_table,
};

static struct hs_cell read_thread(const void *holdings, uint32_t object)
{
    const uint32_t label = ((const struct holdings *)holdings)->labels.at[object];
    return hs_integer_if(label != UNREACHED && label != SHARED, (int64_t)label - 1);
}

static const struct hs_column object_columns[] = {
    {"id", HS_ROW_NUMBER, .doc = "The heap_graph_object."},
    {"thread_id", HS_DERIVED(HS_TYPE_INTEGER, read_thread), .refers_to = &hs_java_thread_table,
     .doc = "The heap_graph_thread that alone keeps it alive, if one does."},
};

const struct hs_table hs_object_thread_table = {
    "heap_graph_object_thread",
    "The objects behind heap_graph_retained_thread. It has no rows if the trace has no threads.",
    HS_ROWS(struct holdings, labels),
    HS_COLUMNS(object_columns),
    .derived = &kind,
    .sized_like = &hs_object_table,
};
