/* heap_graph_retained_class: totals by class. Instances inside other instances are retained only once. */
#include "analysis/analysis_tables.h"
#include "analysis/graph/retained.h"
#include "base/parallel.h"

struct class_row {
    int64_t ts;
    uint32_t class, upid;
    hs_string name;
    struct hs_totals all, reachable, retained;
    int64_t name_size;
};

struct class_rows {
    HS_ARRAY(struct class_row) rows;
};

/* What one share of the objects and of the places has of a class. */
struct class_sums {
    struct hs_totals all, reachable, retained;
    int64_t name_size;
    uint32_t an_object;
    uint32_t covered_until, name_covered_until; /* The places before these are inside an instance. */
};

struct summing {
    const struct hs_retained *retained;
    uint32_t share_count;
    struct class_sums *shares[HS_MOST_THREADS];
};

static struct hs_range share_of(const struct summing *summing, uint32_t share, uint64_t count)
{
    return (struct hs_range){(uint32_t)(count * share / summing->share_count),
                             (uint32_t)(count * (share + 1) / summing->share_count)};
}

static hs_status add_objects(struct hs_env *env, const struct hs_retained *retained, struct hs_range objects,
                             struct class_sums *by_class)
{
    const struct hs_graph *graph = &retained->store->graph;
    for (uint32_t object = objects.begin; object < objects.end; object++) {
        HS_TRY(hs_check_cancelled_at(env, object));
        if (graph->object_classes.at[object] == HS_NONE)
            continue;
        struct class_sums *sums = &by_class[graph->object_classes.at[object]];
        const struct hs_totals self = hs_self_totals(graph, object);
        sums->an_object = sums->all.count ? sums->an_object : object;
        hs_add_totals(&sums->all, self);
        if (retained->places.at[object] != HS_NONE)
            hs_add_totals(&sums->reachable, self);
    }
    return HS_OK;
}

static hs_status add_places(struct hs_env *env, const struct hs_retained *retained, struct hs_range places,
                            struct class_sums *by_class)
{
    const uint32_t *namesakes = retained->names ? retained->names->namesakes : NULL;
    for (uint32_t above = places.begin < places.end ? retained->tree.dominators[places.begin] : HS_NONE;
         above != HS_NONE; above = retained->tree.dominators[above]) {
        const uint32_t class = hs_class_at(retained, above);
        by_class[class].covered_until = hs_end_of_place(retained, above);
        if (namesakes)
            by_class[namesakes[class]].name_covered_until = hs_end_of_place(retained, above);
    }
    for (uint32_t place = places.begin; place < places.end; place++) {
        HS_TRY(hs_check_cancelled_at(env, place));
        const uint32_t class = hs_class_at(retained, place);
        if (class == HS_NONE || place < by_class[class].covered_until)
            continue;
        const struct hs_totals totals = hs_retained_at(retained, place);
        by_class[class].covered_until = hs_end_of_place(retained, place);
        hs_add_totals(&by_class[class].retained, totals);
        if (namesakes && place >= by_class[namesakes[class]].name_covered_until) {
            by_class[namesakes[class]].name_covered_until = hs_end_of_place(retained, place);
            hs_accumulate(&by_class[class].name_size, hs_total_size(totals));
        }
    }
    return HS_OK;
}

static hs_status sum_share(void *context, uint32_t share, struct hs_worker *worker)
{
    struct summing *summing = context;
    const struct hs_retained *retained = summing->retained;
    HS_ALLOC_OR_RETURN(&worker->pool, summing->shares[share], retained->store->graph.classes.count);
    HS_TRY(add_objects(&worker->env, retained, share_of(summing, share, retained->places.count),
                       summing->shares[share]));
    return add_places(&worker->env, retained, share_of(summing, share, retained->tree.count),
                      summing->shares[share]);
}

static struct class_row join_shares(const struct summing *summing, uint32_t class)
{
    const struct hs_retained *retained = summing->retained;
    const struct hs_graph *graph = &retained->store->graph;
    struct class_row row = {.class = class,
                            .name = retained->names ? retained->names->names[class]
                                                    : hs_class_display_name(&graph->classes.at[class])};
    for (uint32_t share = 0; share < summing->share_count; share++) {
        const struct class_sums *sums = &summing->shares[share][class];
        if (!row.all.count && sums->all.count) {
            row.upid = HS_RUN_OF(&graph->runs, sums->an_object)->upid;
            row.ts = HS_RUN_OF(&graph->runs, sums->an_object)->ts;
        }
        hs_add_totals(&row.all, sums->all);
        hs_add_totals(&row.reachable, sums->reachable);
        hs_add_totals(&row.retained, sums->retained);
        hs_accumulate(&row.name_size, sums->name_size);
    }
    return row;
}

static hs_status sum_classes(struct hs_derivation derivation, const struct hs_derived_kind *tree_kind,
                             struct class_rows *result)
{
    enum { OBJECTS_WORTH_A_CLASS = 16 }; /* Each share has sums for all classes. */
    const struct hs_graph *graph = &derivation.store->graph;
    struct summing summing = {0};
    HS_TRY(hs_derive(derivation.store, tree_kind, &summing.retained));
    const uint64_t least_share =
        HS_MAX((uint64_t)graph->classes.count * OBJECTS_WORTH_A_CLASS, HS_CHUNK_ROWS);
    const uint32_t most_shares = (uint32_t)(hs_object_count(graph) / least_share);
    summing.share_count = most_shares > 1 ? HS_MIN(most_shares, hs_thread_count(derivation.kept->env)) : 1;
    HS_TRY(hs_parallel_for(derivation.scratch, summing.share_count, sum_share, &summing));
    for (uint32_t class = 0; class < graph->classes.count; class ++) {
        const struct class_row row = join_shares(&summing, class);
        if (row.all.count)
            HS_TRY(HS_PUSH(derivation.kept, &result->rows, row));
    }
    return HS_OK;
}

static void list_arrays(struct hs_image *image, void *result)
{
    HS_IMAGE_ARRAY(image, ((struct class_rows *)result)->rows);
}

static hs_status compute_strong(struct hs_derivation derivation, void *result)
{
    return sum_classes(derivation, &hs_strong_retained_kind, result);
}

static hs_status compute_plain(struct hs_derivation derivation, void *result)
{
    return sum_classes(derivation, &hs_retained_kind, result);
}

static const struct hs_derived_kind strong_kind = {sizeof(struct class_rows), compute_strong,
                                                   "strong_retained_classes", HS_SHARED, list_arrays};
static const struct hs_derived_kind plain_kind = {sizeof(struct class_rows), compute_plain,
                                                  "plain_retained_classes", HS_SHARED, list_arrays};

#define NUMBER(name, member, meaning)                                                                        \
    {                                                                                                        \
        name, HS_INTEGER(struct class_row, member), .doc = (meaning)                                         \
    }

static const struct hs_column columns[] = {
    {"type_id", HS_INTEGER(struct class_row, class), .sorted = true, .refers_to = &hs_class_table,
     .doc = "The heap_graph_class."},
    NUMBER("upid", upid, "The process."),
    NUMBER("graph_sample_ts", ts, "When the dump was taken."),
    {"class_name", HS_TEXT(struct class_row, name), .refers_to = &hs_class_table,
     .doc = "Deobfuscated if possible, and without the address and serial number of a lambda or other hidden "
            "class."},
    NUMBER("object_count", all.count, "Its instances."),
    NUMBER("self_size", all.size, "Their own bytes."),
    NUMBER("native_size", all.native_size, "Their native bytes."),
    NUMBER("reachable_count", reachable.count, "The instances that a root keeps alive."),
    NUMBER("reachable_size", reachable.size, "Their own bytes."),
    NUMBER("reachable_native_size", reachable.native_size, "Their native bytes."),
    NUMBER("retained_count", retained.count,
           "Objects that some one instance keeps alive, each counted once."),
    NUMBER("retained_size", retained.size, "Their own bytes."),
    NUMBER("retained_native_size", retained.native_size, "Their native bytes."),
    NUMBER("name_retained_size", name_size,
           "Its share of the bytes, native ones included, that the classes of this name retain. Their sum "
           "counts no byte twice."),
};

const struct hs_table hs_retained_class_table = {
    "heap_graph_retained_class",
    "For each class that has objects, their sizes and what they keep alive. Computed on first use.",
    HS_ROWS(struct class_rows, rows),
    HS_COLUMNS(columns),
    .derived = &strong_kind,
    .sized_like = &hs_class_table,
};

const struct hs_table hs_plain_retained_class_table = {
    .name = "__heapsql_retained_class",
    HS_ROWS(struct class_rows, rows),
    HS_COLUMNS(columns),
    .derived = &plain_kind,
    .sized_like = &hs_class_table,
};
