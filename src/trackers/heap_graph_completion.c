/* What can be known about a dump's objects only once its classes are: sizes, roots, weak referents,
 * superclasses and native sizes. One pass over the objects, on all threads, does what is simple, and finds
 * the few objects that need more. */
#include <inttypes.h>

#include "base/parallel.h"
#include "trackers/heap_graphs.h"
#include "trackers/java_names.h"

/* Runtimes leave out a few objects, such as classes that are half loaded. More than this is a loss. */
enum { USUAL_MISSING = 16, PRESENT_PER_USUAL_MISSING = 100 };

struct cleaner_fields {
    hs_string next, thunk;
};

struct completion {
    struct hs_dump *dump;
    struct hs_store *store;
    struct hs_graph *graph;
    hs_string referent, queue_link, registry, superclass; /* Field names. */
    struct cleaner_fields cleaners[2];                    /* In sun.misc, and where JDK 9 moved it. */
    struct hs_map superclass_hints; /* A class's name and location to the class of its superclass's object. */
    int64_t malformed;
    uint64_t object_count, missing_count;
    bool needed_undefined_class;
};

static void make_root(const struct hs_graph_tracker *tracker, struct hs_object_labels *labels,
                      uint8_t root_type)
{
    if (tracker->root_ranks[root_type] > tracker->root_ranks[labels->root_type])
        labels->root_type = root_type;
}

static void apply_roots(const struct hs_dump *dump, struct hs_graph *graph)
{
    for (uint32_t group = 0, i = 0; group < dump->root_groups.count; group++) {
        for (; i < dump->root_groups.at[group].end; i++) {
            uint32_t object = hs_row_of_id(&dump->objects, dump->root_ids.at[i]);
            if (object != HS_NONE)
                make_root(dump->tracker, &graph->object_labels.at[object], dump->root_groups.at[group].label);
        }
    }
}

/* When the collector finds a Finalizer's referent dead, it sets the link, and keeps the referent alive until
 * it has been finalized. Android moves the referent to an ordinary field instead. */
static bool waits_for_finalizer(const struct completion *completion, uint32_t object,
                                const struct hs_class *class)
{
    return class->traits & HS_CLASS_JVM_FINALIZER &&
           hs_follow(completion->graph, object, completion->queue_link) != HS_NONE;
}

static hs_status mask_referent(struct completion *completion, uint32_t object)
{
    struct hs_graph *graph = completion->graph;
    struct hs_range set = hs_references_of(graph, object);
    for (uint32_t reference = set.begin; reference < set.end; reference++)
        if (hs_field_of(graph, object, reference).name == completion->referent)
            HS_TRY(hs_bits_add(&completion->store->pool, &graph->unfollowed, reference));
    return HS_OK;
}

/* Cleaner -> thunk -> registry says how much native memory dies with the cleaner's referent. For a JVM's
 * direct buffer the thunk itself does. A slice has no cleaner, and that of a mapped file has another kind of
 * thunk. */
static hs_status add_native_size(struct completion *completion, uint32_t cleaner,
                                 struct cleaner_fields fields)
{
    struct hs_graph *graph = completion->graph;
    struct hs_dump *dump = completion->dump;
    uint32_t thunk = hs_follow(graph, cleaner, fields.thunk);
    if (thunk == HS_NONE)
        return HS_OK;
    uint32_t referent = hs_follow(graph, cleaner, completion->referent);
    bool has_run = hs_follow(graph, cleaner, fields.next) == cleaner;
    if (referent == HS_NONE || has_run)
        return HS_OK;
    uint32_t registry = hs_follow(graph, thunk, completion->registry);
    uint32_t place = hs_map_get(&dump->freed_places, registry == HS_NONE ? thunk : registry);
    if (place == HS_NONE)
        return HS_OK;
    int64_t size =
        hs_wrapping_add(dump->freed_sizes.at[place], hs_sparse_get(&graph->native_sizes, referent));
    return hs_sparse_set(&completion->store->pool, &graph->native_sizes, referent, size);
}

/* The key of the class that a `java.lang.Class<X>` stands for. False if no class has X's name. */
static bool key_of_wrapped(const struct hs_store *store, const struct hs_class *wrapper, uint64_t *key)
{
    struct hs_bytes base = hs_split_class_name(hs_string_bytes(store, wrapper->name)).base;
    hs_string name = hs_strings_find(&store->strings, base);
    *key = hs_pair(name, wrapper->location);
    return name != 0;
}

/* The superclass is read from the class object, because not every release of ART writes it in the type. */
static hs_status note_superclass(struct completion *completion, uint32_t class_object)
{
    const struct hs_graph *graph = completion->graph;
    uint32_t target = hs_follow(graph, class_object, completion->superclass);
    uint64_t key;
    if (target == HS_NONE || !hs_class_of(graph, target) ||
        !key_of_wrapped(completion->store, hs_class_of(graph, class_object), &key))
        return HS_OK;
    return hs_map_put(&completion->dump->pool, &completion->superclass_hints, key,
                      graph->object_classes.at[target]);
}

static hs_status link_superclasses(struct completion *completion)
{
    struct hs_dump *dump = completion->dump;
    struct hs_class *classes = completion->graph->classes.at;
    struct hs_map newest = {0};
    for (uint32_t i = 0; i < dump->types.count; i++) {
        uint32_t row = dump->types.at[i].class_row;
        uint64_t key = hs_pair(classes[row].name, classes[row].location);
        uint32_t other = hs_map_get(&newest, key);
        HS_TRY(hs_map_put(&dump->pool, &newest, key, other == HS_NONE ? row : HS_MAX(row, other)));
    }
    for (uint32_t i = 0; i < dump->types.count; i++) {
        struct hs_class *class = &classes[dump->types.at[i].class_row];
        uint32_t wrapper = hs_map_get(&completion->superclass_hints, hs_pair(class->name, class->location));
        uint64_t key;
        if (wrapper != HS_NONE && key_of_wrapped(completion->store, &classes[wrapper], &key))
            class->superclass = hs_map_get(&newest, key);
    }
    return HS_OK;
}

/* How many of an object's references take their names from the layout. They are the first ones. */
static uint32_t laid_out_count(const struct hs_graph *graph, uint32_t object)
{
    struct hs_range set = hs_references_of(graph, object);
    return set.end - set.begin -
           (hs_marks_below(&graph->named, set.end) - hs_marks_below(&graph->named, set.begin));
}

static void count_unnamed(struct completion *completion, uint32_t object, struct hs_range layout)
{
    uint32_t count = laid_out_count(completion->graph, object);
    uint32_t fields = layout.end - layout.begin;
    for (uint32_t i = 0; i < HS_MIN(count, fields); i++)
        completion->malformed += completion->graph->layouts.at[layout.begin + i] == HS_NONE;
    completion->malformed += count > fields;
}

static hs_status apply_traits(struct completion *completion, uint32_t object, const struct hs_class *class)
{
    if (class->traits & HS_CLASS_UNDEFINED)
        completion->needed_undefined_class |=
            !hs_ints_get(&completion->graph->self_sizes, object) || laid_out_count(completion->graph, object);
    if (class->traits & HS_CLASS_SHORT_LAYOUT)
        count_unnamed(completion, object, class->layout);
    if (class->traits & HS_CLASS_WEAK && !waits_for_finalizer(completion, object, class))
        HS_TRY(mask_referent(completion, object));
    if (class->traits & HS_CLASS_CLEANER)
        for (size_t i = 0; i < HS_COUNT(completion->cleaners); i++)
            HS_TRY(add_native_size(completion, object, completion->cleaners[i]));
    return class->traits & HS_CLASS_OF_CLASS ? note_superclass(completion, object) : HS_OK;
}

enum {
    TRAITS_TO_APPLY =
        HS_CLASS_UNDEFINED | HS_CLASS_SHORT_LAYOUT | HS_CLASS_WEAK | HS_CLASS_CLEANER | HS_CLASS_OF_CLASS
};

struct sweep {
    const struct hs_graph_tracker *tracker;
    struct hs_range objects;
    struct hs_bits unfinished; /* From the first object on. */
    atomic_uint missing_count;
};

static hs_status sweep_chunk(void *context, uint32_t chunk, struct hs_worker *worker)
{
    (void)worker;
    struct sweep *sweep = context;
    const struct hs_graph_tracker *tracker = sweep->tracker;
    const struct hs_graph *graph = &tracker->store->graph;
    const uint32_t *object_classes = graph->object_classes.at;
    const struct hs_class *classes = graph->classes.at;
    struct hs_object_labels *labels = graph->object_labels.at;
    struct hs_ints sizes = graph->self_sizes;
    const uint32_t first = sweep->objects.begin;
    const struct hs_range rows = hs_chunk_rows(chunk, sweep->objects.end - first);
    uint32_t missing_count = 0;
    for (uint32_t object = first + rows.begin; object < first + rows.end; object++) {
        if (object_classes[object] == HS_NONE) {
            missing_count++;
            continue;
        }
        const struct hs_class *class = &classes[object_classes[object]];
        const uint8_t root_type = tracker->heap_root_types[labels[object].heap_type];
        if (root_type)
            make_root(tracker, &labels[object], root_type);
        const int64_t size = hs_ints_get(&sizes, object);
        if (!hs_ints_try_set(&sizes, object, size | (class->instance_size & -(int64_t)!size)) ||
            class->traits & TRAITS_TO_APPLY)
            hs_bits_set(&sweep->unfinished, object - first);
    }
    atomic_fetch_add(&sweep->missing_count, missing_count);
    return HS_OK;
}

static hs_status complete_objects(struct completion *completion, struct hs_range objects)
{
    struct hs_pool *pool = &completion->dump->pool;
    struct hs_graph *graph = completion->graph;
    const uint32_t count = objects.end - objects.begin;
    struct sweep sweep = {completion->dump->tracker, objects};
    HS_TRY(hs_bits_cover(pool, &sweep.unfinished, count));
    HS_TRY(hs_parallel_for(pool, hs_chunk_count(count), sweep_chunk, &sweep));
    completion->object_count += count;
    completion->missing_count += sweep.missing_count;
    for (uint32_t i = hs_bits_next(&sweep.unfinished, 0, count), step = 0; i < count; step++) {
        HS_TRY(hs_check_cancelled_at(pool->env, step));
        const uint32_t object = objects.begin + i;
        i = hs_bits_next(&sweep.unfinished, i + 1, count);
        const struct hs_class *class = hs_class_of(graph, object);
        if (!hs_ints_get(&graph->self_sizes, object))
            HS_TRY(hs_ints_set(&completion->store->pool, &graph->self_sizes, object, class->instance_size));
        HS_TRY(apply_traits(completion, object, class));
    }
    hs_free(pool, sweep.unfinished.words.at);
    return HS_OK;
}

/* HotSpot lists its archived objects in arrays that are JNI globals, and does not dump those whose classes
 * the program has not loaded. There are hundreds in any dump. */
static uint64_t count_lost_links(const struct hs_dump *dump, const struct hs_graph *graph)
{
    uint64_t count = dump->missing_link_count;
    for (uint32_t i = 0; i < dump->missing_elements.count; i++) {
        const struct hs_missing_elements *missing = &dump->missing_elements.at[i];
        if (dump->tracker->root_ranks[graph->object_labels.at[missing->array].root_type] ==
            HS_ROOT_JNI_GLOBAL)
            count -= missing->count;
    }
    return count;
}

static hs_status report_missing(const struct hs_dump *dump, uint64_t missing, uint64_t all, const char *what)
{
    struct hs_store *store = dump->tracker->store;
    /* A dump that is cut has said so already. */
    if (dump->is_incomplete || missing <= HS_MAX(USUAL_MISSING, all / PRESENT_PER_USUAL_MISSING))
        return HS_OK;
    HS_TRY(hs_stat_add_at(store, HS_STAT_HEAP_GRAPH_MISSING_OBJECTS, dump->upid, (int64_t)missing));
    return hs_warn(store, HS_STAT_HEAP_GRAPH_MISSING_OBJECTS, HS_NULL,
                   "%" PRIu64 " of %" PRIu64
                   " %s missing from the dump, as after it was shrunk, so sizes are too small",
                   missing, all, what);
}

static hs_status add_dump_row(const struct hs_dump *dump)
{
    struct hs_graph_tracker *tracker = dump->tracker;
    uint32_t row = hs_dict_get(&tracker->dump_rows, HS_KEY(dump->upid, dump->ts));
    if (row == HS_NONE)
        HS_TRY(hs_add_graph_dump(tracker, (struct hs_graph_dump){.upid = dump->upid, .ts = dump->ts}, &row));
    tracker->store->graph.dumps.at[row].is_incomplete |= dump->is_incomplete;
    if (dump->reason)
        tracker->store->graph.dumps.at[row].reason = dump->reason;
    if (dump->heap_size.present)
        tracker->store->graph.dumps.at[row].heap_size = dump->heap_size;
    return HS_OK;
}

static hs_status intern_field_names(struct completion *completion)
{
    struct hs_store *store = completion->store;
    HS_TRY(hs_intern_text(store, "java.lang.ref.Reference.referent", &completion->referent));
    HS_TRY(hs_intern_text(store, "java.lang.ref.Reference.next", &completion->queue_link));
    HS_TRY(hs_intern_text(store, "sun.misc.Cleaner.next", &completion->cleaners[0].next));
    HS_TRY(hs_intern_text(store, "sun.misc.Cleaner.thunk", &completion->cleaners[0].thunk));
    HS_TRY(hs_intern_text(store, "jdk.internal.ref.Cleaner.next", &completion->cleaners[1].next));
    HS_TRY(hs_intern_text(store, "jdk.internal.ref.Cleaner.thunk", &completion->cleaners[1].thunk));
    HS_TRY(hs_intern_text(store, "libcore.util.NativeAllocationRegistry$CleanerThunk.this$0",
                          &completion->registry));
    return hs_intern_text(store, "java.lang.Class.superClass", &completion->superclass);
}

hs_status hs_dump_complete(struct hs_dump *dump)
{
    struct hs_store *store = dump->tracker->store;
    struct completion completion = {.dump = dump, .store = store, .graph = &store->graph};
    HS_TRY(intern_field_names(&completion));
    HS_TRY(hs_dump_define_classes(dump));
    apply_roots(dump, &store->graph);
    for (uint32_t i = 0; i < dump->runs.count; i++)
        HS_TRY(complete_objects(&completion, hs_run_objects(&store->graph, dump->runs.at[i])));
    HS_TRY(link_superclasses(&completion));

    int64_t malformed = completion.malformed + completion.needed_undefined_class;
    if (malformed)
        HS_TRY(hs_stat_add_at(store, HS_STAT_HEAP_GRAPH_MALFORMED_PACKET, dump->upid, malformed));
    HS_TRY(report_missing(dump, completion.missing_count, completion.object_count,
                          "objects are referred to but"));
    HS_TRY(report_missing(dump, count_lost_links(dump, &store->graph), dump->link_count,
                          "references lead to objects that are"));
    HS_TRY(add_dump_row(dump));
    hs_pool_clear(&dump->pool);
    return HS_OK;
}
