/* heap_graph_holder_waste: empty and oversized collections and boxed numbers, by the field that holds them.
 * Every report has it, so it goes by references and sizes alone and reads no file. */
#include "analysis/analysis_tables.h"
#include "analysis/graph/shape_names.h"
#include "analysis/objects/collection_classes.h"
#include "analysis/objects/members.h"
#include "analysis/objects/sweeps.h"

enum kind { EMPTY, OVERSIZED, BOXED, KIND_COUNT };
enum { MOST_WRAPPERS = 4, CHUNKS_AT_ONCE = 32 };

/* How to judge the instances of a class. */
struct plan {
    const struct hs_collection_layout *layout; /* NULL unless it is a collection that can be judged. */
    hs_string array, first_node, second;       /* Its fields, or 0. */
    bool is_box;
};

struct judge {
    const struct hs_store *store;
    const struct hs_collection_classes *classes;
    const struct hs_root_paths *paths;
    const struct plan *plans;
    uint32_t first_object; /* Of the current sweep. */
};

struct finding {
    uint32_t object, array;
    uint64_t size : 62, kind : 2;
};

typedef HS_ARRAY(struct finding) finding_array;

struct row {
    int64_t ts, wasted_size, largest_size;
    uint32_t upid, count, example;
    hs_string kind, field, class_name, array_class_name;
};

struct rows {
    HS_ARRAY(struct row) rows;
};

static bool plan_collection(const struct hs_store *store, uint32_t type, uint32_t base,
                            const struct hs_collection_layout *layout, struct plan *plan)
{
    const hs_string source = hs_find_reference_field(store, type, base, layout->source);
    if (!source || layout->traits & (HS_FIXED | HS_CLOSED | HS_PART))
        return source;
    if (layout->storage == HS_IN_ARRAY || layout->storage == HS_IN_BUCKETS)
        *plan = (struct plan){layout, source, 0, hs_find_reference_field(store, type, base, layout->second)};
    else if ((layout->storage == HS_IN_CHAIN || layout->storage == HS_IN_TREE) && !(layout->traits & HS_GAPS))
        *plan = (struct plan){layout, hs_find_reference_field(store, type, base, layout->buckets), source};
    return true;
}

static hs_status make_plans(struct hs_derivation derivation, struct judge *judge)
{
    static const char *const boxes[] = {"java.lang.Character", "java.lang.Short", "java.lang.Integer",
                                        "java.lang.Long",      "java.lang.Float", "java.lang.Double"};
    const struct hs_graph *graph = &derivation.store->graph;
    struct hs_family *families;
    struct plan *plans;
    derivation.kept = derivation.scratch;
    HS_TRY(hs_find_families(derivation, (const void *)boxes, HS_COUNT(boxes), sizeof *boxes, &families));
    HS_ALLOC_OR_RETURN(derivation.scratch, plans, graph->classes.count);
    for (uint32_t type = 0; type < graph->classes.count; type++) {
        plans[type].is_box = families[type].row != HS_NONE;
        const struct hs_collection_layout *layout = hs_layout_of(judge->classes, type);
        while (layout && !plan_collection(derivation.store, type, judge->classes->layouts[type].base, layout,
                                          &plans[type]))
            layout = hs_other_layout(layout);
    }
    judge->plans = plans;
    return HS_OK;
}

static uint32_t follow(const struct hs_graph *graph, uint32_t object, hs_string field)
{
    return field ? hs_follow(graph, object, field) : HS_NONE;
}

static uint32_t link_of(const struct hs_store *store, uint32_t node, const char *field)
{
    struct hs_java_value value;
    return field && hs_read_members(store, node, HS_NONE, field, &value) ? hs_object_in(value) : HS_NONE;
}

/* A hash table is at most three quarters full, and its length is a power of two. */
static uint64_t buckets_for(uint64_t entries)
{
    uint64_t buckets = 2;
    while (buckets * 3 < entries * 4)
        buckets *= 2;
    return buckets;
}

/* It stops counting once they are too many to matter, which also ends a chain that runs in a circle. */
static uint64_t count_buckets_needed(const struct hs_store *store, const struct hs_collection_layout *layout,
                                     const struct hs_java_array *table, uint64_t entries)
{
    for (uint32_t i = table->references.begin; i < table->references.end; i++) {
        uint32_t node = store->graph.targets.at[i];
        if (2 * buckets_for(entries) >= table->length)
            break;
        if (node == HS_NONE)
            continue;
        const uint32_t first = link_of(store, node, layout->bin);
        for (node = first == HS_NONE ? node : first;
             entries < table->length && (node = link_of(store, node, "next")) != HS_NONE;)
            entries++;
    }
    return buckets_for(entries);
}

static uint64_t count_slots_needed(const struct hs_store *store, const struct hs_collection_layout *layout,
                                   const struct hs_java_array *array, struct hs_filling filling)
{
    if (layout->storage != HS_IN_ARRAY)
        return count_buckets_needed(store, layout, array, filling.count);
    if (layout->traits & HS_GAPS)
        return buckets_for(filling.count);
    return layout->traits & HS_RING ? filling.count : filling.end;
}

/* Moves a finding out to the wrappers that hold it, such as a HashMap's HashSet, which are as empty as it is.
 */
static void include_wrappers(const struct judge *judge, struct finding *finding)
{
    const struct hs_graph *graph = &judge->store->graph;
    for (unsigned i = 0; i <= MOST_WRAPPERS; i++) {
        const uint32_t type = graph->object_classes.at[finding->object];
        /* A program's subclass has more to it than its entries. */
        if (finding->kind == EMPTY && judge->classes->layouts[type].base == type)
            finding->size += (uint64_t)hs_ints_get(&graph->self_sizes, finding->object);
        const uint32_t holder = hs_holder_in(judge->paths, finding->object);
        const struct hs_collection_layout *layout =
            holder == HS_NONE ? NULL : hs_layout_of(judge->classes, graph->object_classes.at[holder]);
        struct hs_java_value wrapped;
        if (i == MOST_WRAPPERS || !layout || layout->storage != HS_IN_ANOTHER ||
            !hs_read_members(judge->store, holder,
                             judge->classes->layouts[graph->object_classes.at[holder]].base, layout->source,
                             &wrapped) ||
            hs_object_in(wrapped) != finding->object)
            return;
        finding->object = holder;
    }
}

static struct finding judge_collection(const struct judge *judge, const struct plan *plan, uint32_t object)
{
    const struct hs_graph *graph = &judge->store->graph;
    struct finding finding = {object, follow(graph, object, plan->array)};
    struct hs_java_array array = {0};
    if (finding.array != HS_NONE && !hs_open_references_roughly(judge->store, finding.array, &array))
        return finding;
    const struct hs_filling filling = hs_filling_of(graph, &array);
    /* Empty collections share an array that has no slots. */
    const bool owns_array = array.length && hs_holder_in(judge->paths, finding.array) == object;
    if (!filling.count && follow(graph, object, plan->first_node) == HS_NONE &&
        follow(graph, object, plan->second) == HS_NONE) {
        finding.kind = EMPTY;
        finding.size = owns_array ? (uint64_t)hs_ints_get(&graph->self_sizes, finding.array) : 0;
    } else {
        const uint64_t needed = count_slots_needed(judge->store, plan->layout, &array, filling);
        if (!owns_array || 2 * needed >= array.length)
            return finding;
        finding.kind = OVERSIZED;
        finding.size = (array.length - needed) * array.width;
    }
    finding.array = owns_array ? finding.array : HS_NONE;
    include_wrappers(judge, &finding);
    return finding;
}

static hs_status judge_some(const void *context, const struct hs_store *store, struct hs_range objects,
                            struct hs_pool *pool, void *found)
{
    const struct judge *judge = context;
    const struct hs_graph *graph = &store->graph;
    for (uint32_t object = judge->first_object + objects.begin; object < judge->first_object + objects.end;
         object++) {
        const uint32_t type = graph->object_classes.at[object];
        const struct plan *plan = type == HS_NONE ? NULL : &judge->plans[type];
        if (!plan || !(plan->is_box || plan->layout) || !hs_has_path(judge->paths, object))
            continue;
        const struct finding finding =
            plan->is_box
                ? (struct finding){object, HS_NONE, (uint64_t)hs_ints_get(&graph->self_sizes, object), BOXED}
                : judge_collection(judge, plan, object);
        if (finding.size)
            HS_TRY(HS_PUSH(pool, (finding_array *)found, finding));
    }
    return HS_OK;
}

struct tally {
    struct hs_derivation derivation;
    struct hs_path_shapes *shapes;
    struct rows *result;
    hs_string kinds[KIND_COUNT];
    struct hs_map by_shape[KIND_COUNT]; /* To rows. */
    struct hs_dict by_name;
};

/* The runtime makes these boxes whatever the program does. */
static bool is_box_cache(struct hs_bytes field)
{
    return hs_starts_with(field, "static java.lang.") &&
           (hs_ends_with(field, "Cache.cache") || hs_ends_with(field, "Cache.archivedCache") ||
            hs_ends_with(field, ".SMALL_VALUES"));
}

static hs_status find_row(struct tally *tally, struct finding finding, uint32_t *row)
{
    const struct hs_derivation derivation = tally->derivation;
    const struct hs_graph *graph = &derivation.store->graph;
    const struct hs_object_run *dump = HS_RUN_OF(&graph->runs, finding.object);
    uint32_t shape;
    HS_TRY(hs_shape_of(derivation.store, tally->shapes, finding.object, &shape));
    const uint64_t key = hs_pair((uint32_t)(dump - graph->runs.at), shape);
    if ((*row = hs_map_get(&tally->by_shape[finding.kind], key)) != HS_NONE)
        return HS_OK;
    struct hs_shape_facts path;
    HS_TRY(hs_facts_of_shape(derivation.store, tally->shapes, shape, &path));
    struct row blank = {dump->ts, .upid = dump->upid, .kind = tally->kinds[finding.kind],
                        .class_name = tally->shapes->tree.steps.at[shape].class_name};
    uint32_t *slot;
    HS_TRY(hs_name_field(derivation, tally->shapes,
                         path.own_field == HS_NONE ? path.any_field : path.own_field, &blank.field));
    HS_TRY(hs_dict_slot(
        derivation.scratch, &tally->by_name,
        HS_KEY(hs_pair(blank.field, blank.class_name), hs_pair(blank.kind, blank.upid), blank.ts), &slot));
    if (*slot == HS_NONE) {
        *slot = tally->result->rows.count;
        HS_TRY(HS_PUSH(derivation.kept, &tally->result->rows, blank));
    }
    *row = *slot;
    return hs_map_put(derivation.scratch, &tally->by_shape[finding.kind], key, *row);
}

static hs_status add_finding(struct tally *tally, struct finding finding)
{
    uint32_t place;
    HS_TRY(find_row(tally, finding, &place));
    struct row *row = &tally->result->rows.at[place];
    row->count++;
    hs_accumulate(&row->wasted_size, (int64_t)finding.size);
    if ((int64_t)finding.size > row->largest_size) {
        row->largest_size = (int64_t)finding.size;
        row->example = finding.object;
        row->array_class_name =
            finding.array == HS_NONE
                ? 0
                : hs_stable_class_name(&tally->derivation.store->graph, tally->shapes->names, finding.array);
    }
    return HS_OK;
}

static hs_status find_waste(struct hs_derivation derivation, void *result)
{
    static const char *const kinds[] = {"empty_collections", "oversized_collections", "boxed_numbers"};
    struct hs_store *store = derivation.store;
    struct tally tally = {derivation, .result = result};
    struct judge judge = {store};
    finding_array findings = {0};
    HS_TRY(hs_derive(store, &hs_strong_paths_kind, &judge.paths));
    HS_TRY(hs_derive(store, &hs_collection_classes_kind, &judge.classes));
    HS_TRY(make_plans(derivation, &judge));
    HS_TRY(hs_derive(store, store->graph.values.runs.count ? &hs_all_shapes_kind : &hs_path_shapes_kind,
                     &tally.shapes));
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        HS_TRY(hs_intern_text(store, kinds[kind], &tally.kinds[kind]));
    /* A quarter of a heap may be boxes, so only the findings of a stretch are held at a time. */
    const uint32_t objects = hs_object_count(&store->graph);
    for (uint32_t count; judge.first_object < objects; judge.first_object += count, findings.count = 0) {
        count = HS_MIN(objects - judge.first_object, CHUNKS_AT_ONCE * HS_CHUNK_ROWS);
        HS_TRY(hs_sweep(&(struct hs_sweep){store, count, sizeof *findings.at, judge_some, &judge},
                        derivation.scratch, &findings));
        for (uint32_t i = 0; i < findings.count; i++)
            HS_TRY(add_finding(&tally, findings.at[i]));
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tally.result->rows.count; i++)
        if (!is_box_cache(hs_string_bytes(store, tally.result->rows.at[i].field)))
            tally.result->rows.at[kept++] = tally.result->rows.at[i];
    tally.result->rows.count = kept;
    return HS_OK;
}

static void list_arrays(struct hs_image *image, void *result)
{
    HS_IMAGE_ARRAY(image, ((struct rows *)result)->rows);
}

static const struct hs_derived_kind waste_kind = {sizeof(struct rows), find_waste, "holder_waste", HS_SHARED,
                                                  list_arrays};

static const struct hs_column columns[] = {
    {"upid", HS_INTEGER(struct row, upid), .doc = "The process."},
    {"graph_sample_ts", HS_INTEGER(struct row, ts), .doc = "When the dump was taken."},
    {"kind", HS_TEXT(struct row, kind),
     .doc = "`empty_collections`, `oversized_collections`, which have over twice the room that they need, or "
            "`boxed_numbers`."},
    {"field_name", HS_TEXT(struct row, field), .doc = "As in heap_graph_field_waste."},
    {"class_name", HS_TEXT(struct row, class_name), .doc = "The box, or the collection with its wrappers."},
    {"count", HS_INTEGER(struct row, count), .doc = "How many there are."},
    {"wasted_size", HS_INTEGER(struct row, wasted_size),
     .doc =
         "The bytes to gain: all of a box or an empty collection, and the spare slots of an oversized one."},
    {"example_object_id", HS_INTEGER(struct row, example), .doc = "The one that wastes most."},
    {"array_class_name", HS_TEXT(struct row, array_class_name), .doc = "The class of that one's own array."},
};

const struct hs_table hs_holder_waste_table = {
    "heap_graph_holder_waste",
    "Reachable collections that are empty or oversized, and boxed numbers, by the field that holds each. "
    "Nulls at "
    "the end of a list count as spare slots, and so does an array's padding.",
    HS_ROWS(struct rows, rows),
    HS_COLUMNS(columns),
    .derived = &waste_kind,
    .sized_like = &hs_class_table,
};
