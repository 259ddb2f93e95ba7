/* The flame graph of a Java dump. It goes depth first along shortest paths, so an object can land under
 * another holder than the breadth-first one of heap_graph_root_path. */
#include "analysis/flamegraph/flamegraph.h"
#include "analysis/graph/reachability.h"
#include "analysis/graph/shortest_paths.h"
#include "base/sort.h"

/* An object that waits to be entered, and the node of its holder. */
struct pending {
    uint32_t object, parent;
};

struct walk {
    struct hs_flamegraph *flame;
    hs_string java;
    struct hs_bits entered;
    struct hs_buffer text;
    hs_u32_array targets;
    HS_ARRAY(struct pending) stack;
};

static hs_status decorate(struct walk *walk, const char *before, hs_string name, hs_string in_brackets,
                          hs_string *label)
{
    struct hs_store *store = walk->flame->call.store;
    hs_buffer_add_text(hs_buffer_reset(&walk->text), before);
    hs_buffer_add(&walk->text, hs_string_bytes(store, name));
    if (in_brackets)
        hs_buffer_format(&walk->text, " [%s]", (const char *)hs_string_bytes(store, in_brackets).data);
    return hs_intern_buffer(store, &walk->text, label);
}

static hs_status count_under(struct walk *walk, hs_string label, int64_t size, uint32_t *node)
{
    HS_TRY(hs_flame_descend(walk->flame, label, walk->java, node));
    walk->flame->nodes->at[*node].self.count++;
    hs_accumulate(&walk->flame->nodes->at[*node].self.size, size);
    return HS_OK;
}

/* Stacks the targets that lie one step further from the roots, so that the lowest id comes off first. */
static hs_status stack_targets(struct walk *walk, uint32_t object, uint32_t node)
{
    const struct hs_graph *graph = &walk->flame->call.store->graph;
    struct hs_pool *scratch = walk->flame->call.scratch;
    struct hs_range set = hs_references_of(graph, object);
    for (uint32_t reference = set.begin; reference < set.end; reference++) {
        uint32_t target = hs_followed_target(graph, reference);
        if (target != HS_NONE && graph->path_lengths[target] == graph->path_lengths[object] + 1)
            HS_TRY(HS_PUSH(scratch, &walk->targets, target));
    }
    hs_sort_rows(walk->targets.at, walk->targets.count);
    while (walk->targets.count)
        HS_TRY(
            HS_PUSH(scratch, &walk->stack, (struct pending){walk->targets.at[--walk->targets.count], node}));
    return HS_OK;
}

static hs_status enter(struct walk *walk, struct pending next)
{
    const struct hs_graph *graph = &walk->flame->call.store->graph;
    const struct hs_class *class = hs_class_of(graph, next.object);
    if (!class || hs_bits_has(&walk->entered, next.object))
        return HS_OK;
    hs_bits_set(&walk->entered, next.object);
    hs_string label = hs_class_display_name(class);
    hs_string root_type = graph->labels[graph->object_labels.at[next.object].root_type];
    if (root_type)
        HS_TRY(decorate(walk, "", label, root_type, &label));
    uint32_t node = next.parent;
    HS_TRY(count_under(walk, label, hs_ints_get(&graph->self_sizes, next.object), &node));
    int64_t native_size = hs_sparse_get(&graph->native_sizes, next.object);
    if (native_size) {
        uint32_t native_node = node;
        HS_TRY(decorate(walk, "[native] ", label, 0, &label));
        HS_TRY(count_under(walk, label, native_size, &native_node));
    }
    return stack_targets(walk, next.object, node);
}

static bool is_incomplete(const struct hs_flamegraph *flame)
{
    const struct hs_graph *graph = &flame->call.store->graph;
    for (uint32_t row = 0; row < graph->dumps.count; row++) {
        const struct hs_graph_dump *dump = &graph->dumps.at[row];
        if (dump->upid == flame->blank.upid.value && dump->ts == flame->blank.ts && dump->is_incomplete)
            return true;
    }
    return false;
}

hs_status hs_flame_of_heap_graph(struct hs_flamegraph *flame)
{
    HS_TRY(hs_find_reachable(flame->call.store));
    struct hs_store *store = flame->call.store;
    struct walk walk = {.flame = flame, .text = hs_buffer_new(flame->call.scratch)};
    hs_u32_array roots = {0};
    HS_TRY(hs_intern_text(store, "JAVA", &walk.java));
    HS_TRY(hs_bits_cover(flame->call.scratch, &walk.entered, hs_object_count(&store->graph)));
    HS_TRY(hs_list_roots_by_name(store, flame->call.scratch, &roots));
    for (uint32_t i = 0; i < roots.count; i++) {
        const struct hs_object_run *run = HS_RUN_OF(&store->graph.runs, roots.at[i]);
        if (run->upid == flame->blank.upid.value && run->ts == flame->blank.ts)
            HS_TRY(enter(&walk, (struct pending){roots.at[i], HS_NONE}));
        while (walk.stack.count) {
            HS_TRY(hs_check_cancelled(store->pool.env));
            HS_TRY(enter(&walk, walk.stack.at[--walk.stack.count]));
        }
    }
    if (flame->nodes->count || !is_incomplete(flame))
        return HS_OK;
    hs_string message;
    uint32_t node = HS_NONE;
    HS_TRY(hs_intern_text(store, "ERROR: INCOMPLETE GRAPH (try increasing buffer size)", &message));
    return count_under(&walk, message, 1, &node);
}
