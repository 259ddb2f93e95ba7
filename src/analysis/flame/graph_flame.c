/* The flame graph of a heap dump's root paths, or of its holder tree. */
#include <strings.h>

#include "analysis/analysis_tables.h"
#include "analysis/flame/flame.h"
#include "analysis/graph/holder_tree.h"
#include "analysis/graph/path_shapes.h"
#include "analysis/graph/retained.h"

/* Names and fields are strings. The garbage comes last, by class, below a site of its own. */
struct path_sites {
    hs_flame_sites sites;
    uint32_t live_count;
};

struct builder {
    struct hs_derivation derivation;
    const struct hs_path_shapes *shapes;
    hs_flame_sites *live, garbage;
    uint32_t *by_shape, *garbage_by_class; /* One more than a site. */
    hs_u32_array waiting;
};

static hs_status find_live_site(struct builder *builder, uint32_t shape, uint32_t *site)
{
    const struct hs_step *steps = builder->shapes->tree.steps.at;
    for (; shape != HS_NONE && !builder->by_shape[shape]; shape = steps[shape].parent)
        HS_TRY(HS_PUSH(builder->derivation.scratch, &builder->waiting, shape));
    *site = shape == HS_NONE ? HS_NONE : builder->by_shape[shape] - 1;
    while (builder->waiting.count) {
        shape = builder->waiting.at[--builder->waiting.count];
        HS_TRY(HS_PUSH(builder->derivation.kept, builder->live,
                       (struct hs_flame_site){.parent = *site,
                                              .example = HS_NONE,
                                              .name = steps[shape].class_name,
                                              .field = hs_field_of_shape(builder->shapes, shape)}));
        builder->by_shape[shape] = builder->live->count;
        *site = builder->live->count - 1;
    }
    return HS_OK;
}

static hs_status add_object(struct builder *builder, uint32_t object)
{
    const struct hs_graph *graph = &builder->derivation.store->graph;
    const uint32_t class = graph->object_classes.at[object];
    const uint32_t shape = hs_known_shape(builder->shapes, object);
    if (class == HS_NONE)
        return HS_OK;
    uint32_t row = (shape == HS_NONE ? builder->garbage_by_class[class] : builder->by_shape[shape]) - 1;
    if (row == HS_NONE && shape != HS_NONE) {
        HS_TRY(find_live_site(builder, shape, &row));
    } else if (row == HS_NONE) {
        row = builder->garbage.count;
        builder->garbage_by_class[class] = row + 1;
        HS_TRY(HS_PUSH(
            builder->derivation.scratch, &builder->garbage,
            (struct hs_flame_site){.example = HS_NONE, .name = builder->shapes->names->names[class]}));
    }
    struct hs_flame_site *site = shape == HS_NONE ? &builder->garbage.at[row] : &builder->live->at[row];
    site->example = HS_MIN(site->example, object);
    site->count++;
    hs_accumulate(&site->size, hs_total_size(hs_self_totals(graph, object)));
    return HS_OK;
}

static hs_status sum_paths(struct hs_derivation derivation, void *result)
{
    struct path_sites *paths = result;
    const struct hs_graph *graph = &derivation.store->graph;
    struct builder builder = {derivation, .live = &paths->sites};
    HS_TRY(hs_derive(derivation.store, &hs_all_shapes_kind, &builder.shapes));
    HS_ALLOC_OR_RETURN(derivation.scratch, builder.by_shape, (size_t)builder.shapes->tree.steps.count + 1);
    HS_ALLOC_OR_RETURN(derivation.scratch, builder.garbage_by_class, (size_t)graph->classes.count + 1);
    for (uint32_t run = 0; run < graph->runs.count; run++) {
        if (!hs_is_run_of(&graph->runs.at[run], &graph->dumps.at[derivation.dump]))
            continue;
        for (struct hs_range left = hs_run_objects(graph, run); left.begin < left.end; left.begin++) {
            HS_TRY(hs_check_cancelled_at(derivation.kept->env, left.begin));
            HS_TRY(add_object(&builder, left.begin));
        }
    }
    paths->live_count = paths->sites.count;
    struct hs_flame_site garbage = {.parent = HS_NONE, .example = HS_NONE};
    HS_TRY(hs_intern(derivation.store, hs_text("(garbage)"), &garbage.name));
    HS_TRY(HS_PUSH(derivation.kept, &paths->sites, garbage));
    for (uint32_t i = 0; i < builder.garbage.count; i++)
        builder.garbage.at[i].parent = paths->live_count;
    return HS_APPEND(derivation.kept, &paths->sites, builder.garbage.at, builder.garbage.count);
}

static void list_sites(struct hs_image *image, void *result)
{
    HS_IMAGE_ARRAY(image, ((struct path_sites *)result)->sites);
}

static hs_status take_paths(struct hs_derivation call, uint32_t dump, bool with_garbage,
                            struct hs_flame_source *source)
{
    static const struct hs_derived_kind kind = {sizeof(struct path_sites), sum_paths, "path_sites", HS_SHARED,
                                                list_sites};
    const struct path_sites *paths;
    HS_TRY(hs_derive_for_dump(call.store, &kind, dump, &paths));
    source->sites = paths->sites.at;
    source->site_count = with_garbage ? paths->sites.count : paths->live_count;
    return HS_OK;
}

static hs_status take_holders(struct hs_derivation call, uint32_t dump, struct hs_flame_source *source)
{
    const struct hs_holder_tree *tree;
    struct hs_flame_site *sites;
    HS_TRY(hs_derive_for_dump(call.store, &hs_holder_tree_kind, dump, &tree));
    HS_ALLOC_OR_RETURN(call.scratch, sites, (size_t)tree->steps.count + 1);
    for (uint32_t i = 0; i < tree->steps.count; i++) {
        const struct hs_step *step = &tree->steps.at[i];
        const struct hs_holder_sums *sums = &tree->sums.at[i];
        sites[i] = (struct hs_flame_site){sums->cumulative_size, sums->cumulative_count, step->parent,
                                          sums->example,         step->class_name,       step->field_name};
        if (step->parent == HS_NONE)
            continue;
        sites[step->parent].size = hs_wrapping_subtract(sites[step->parent].size, sums->cumulative_size);
        sites[step->parent].count -= sums->cumulative_count;
    }
    source->sites = sites;
    source->site_count = tree->steps.count;
    return HS_OK;
}

static bool contains_in_any_case(struct hs_bytes text, struct hs_bytes part)
{
    for (size_t at = 0; part.size && at + part.size <= text.size; at++)
        if (strncasecmp((const char *)text.data + at, (const char *)part.data, part.size) == 0)
            return true;
    return false;
}

/* A field is searched without its class, as it is shown. */
static hs_status read_names(struct hs_derivation call, struct hs_bytes sought, struct hs_flame_source *source)
{
    struct hs_bits used = {0};
    uint64_t *hashes;
    uint32_t highest = 0;
    for (uint32_t i = 0; i < source->site_count; i++) {
        const struct hs_flame_site *site = &source->sites[i];
        highest = HS_MAX(highest, HS_MAX(site->name, site->field));
        HS_TRY(hs_bits_add(call.scratch, &used, site->name));
        HS_TRY(hs_bits_add(call.scratch, &used, site->field));
    }
    HS_ALLOC_OR_RETURN(call.scratch, hashes, (size_t)highest + 1);
    for (hs_string string = 0; (string = hs_bits_next(&used, string, HS_NONE)) != HS_NONE; string++) {
        const struct hs_bytes text = string ? hs_string_bytes(call.store, string) : hs_text("");
        hashes[string] = hs_fnv(HS_FNV_START, text);
        if (contains_in_any_case(text, sought))
            HS_TRY(hs_bits_add(call.scratch, &source->matching_names, string));
        if (contains_in_any_case(hs_after_last(text, '.'), sought))
            HS_TRY(hs_bits_add(call.scratch, &source->matching_fields, string));
    }
    source->hashes = hashes;
    return HS_OK;
}

static hs_status cut_graph(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    enum { UPID, TS, MEASURE, SOUGHT, FLAME };
    const uint32_t dump =
        hs_find_graph_dump(&call.store->graph, arguments[UPID].integer, arguments[TS].integer);
    const struct hs_bytes measure = arguments[MEASURE].text;
    struct hs_flame_source source = {0};
    if (dump == HS_NONE)
        return HS_OK;
    HS_TRY(hs_equal(measure, hs_text("retained"))
               ? take_holders(call, dump, &source)
               : take_paths(call, dump, hs_equal(measure, hs_text("total")), &source));
    HS_TRY(read_names(call, arguments[SOUGHT].text, &source));
    return hs_cut_flame(call, &source, arguments + FLAME, rows);
}

static const struct hs_column columns[] = {
    HS_FLAME_COLUMNS,
    {"class_name", HS_TEXT(struct hs_flame_node, name)},
    {"field_name", HS_TEXT(struct hs_flame_node, field)},
    {"example_object_id", HS_ROW_OR_NULL(struct hs_flame_node, example)},
    {"in_upid", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
    {"in_ts", HS_ALWAYS_NULL(HS_TYPE_INTEGER)},
    {"in_measure", HS_ALWAYS_NULL(HS_TYPE_TEXT)},
    {"in_search", HS_ALWAYS_NULL(HS_TYPE_TEXT)},
    HS_FLAME_ARGUMENTS,
};

const struct hs_table_function hs_graph_flame_function = {
    {"__heapsql_graph_flame", NULL, HS_RESULT_ROWS(struct hs_flame_node), HS_COLUMNS(columns)},
    .argument_count = 8,
    .run = cut_graph,
};
