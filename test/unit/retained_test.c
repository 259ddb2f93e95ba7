/* Dominators, retained sizes and class trees against their definitions, on random heap dumps. An object
 * retains what is lost when it is taken out of the graph; nothing here uses a dominator algorithm. */
#include <inttypes.h>

#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "testing.h"

#define MODULE "INCLUDE PERFETTO MODULE android.memory.heap_graph."

enum { SEEDS = 150, MOST_OBJECTS = 70 };

/* Sets of a dump's objects, by place. */
struct losses {
    const struct model_dump *dump;
    bool reachable[MOST_OBJECTS];
    bool lost_without[MOST_OBJECTS][MOST_OBJECTS];
};

static void mark_reachable(const struct model_dump *dump, uint32_t removed, bool *marks)
{
    uint32_t stack[MOST_OBJECTS];
    uint32_t height = 0;
    for (uint32_t place = 0; place < dump->objects.count; place++) {
        marks[place] = dump->objects.at[place].root_type && place != removed;
        if (marks[place])
            stack[height++] = place;
    }
    while (height) {
        struct hs_range references = dump->objects.at[stack[--height]].references;
        for (uint32_t i = references.begin; i < references.end; i++) {
            uint32_t target = dump->references.at[i].target;
            if (dump->references.at[i].is_followed && target != removed && !marks[target]) {
                marks[target] = true;
                stack[height++] = target;
            }
        }
    }
}

static const struct losses *find_losses(const struct model_dump *dump)
{
    struct losses *losses = scratch_array(1, sizeof *losses);
    losses->dump = dump;
    mark_reachable(dump, HS_NONE, losses->reachable);
    for (uint32_t removed = 0; removed < dump->objects.count; removed++) {
        bool *lost = losses->lost_without[removed];
        mark_reachable(dump, removed, lost);
        for (uint32_t place = 0; place < dump->objects.count; place++)
            lost[place] = losses->reachable[place] && !lost[place];
    }
    return losses;
}

/* How many objects dominate this one, itself included. */
static uint32_t depth_of(const struct losses *losses, uint32_t place)
{
    uint32_t depth = 0;
    for (uint32_t other = 0; other < losses->dump->objects.count; other++)
        depth += losses->lost_without[other][place];
    return depth;
}

static uint32_t dominator_of(const struct losses *losses, uint32_t place)
{
    for (uint32_t other = 0; other < losses->dump->objects.count; other++)
        if (losses->lost_without[other][place] && depth_of(losses, other) + 1 == depth_of(losses, place))
            return other;
    return HS_NONE;
}

/* Appends the count, size and native size of a set. */
static void add_totals(struct hs_buffer *out, const struct model_dump *dump, const bool *set)
{
    uint32_t count = 0;
    int64_t size = 0;
    int64_t native_size = 0;
    for (uint32_t place = 0; place < dump->objects.count; place++) {
        if (!set[place])
            continue;
        count++;
        hs_accumulate(&size, dump->objects.at[place].self_size);
        hs_accumulate(&native_size, dump->objects.at[place].native_size);
    }
    hs_buffer_format(out, "|%u|%" PRId64 "|%" PRId64, count, size, native_size);
}

static const char *row_or_null(const struct model_dump *dump, uint32_t place)
{
    return place == HS_NONE ? "NULL" : format_text("%u", dump->objects.at[place].row);
}

typedef void expectation(const struct losses *losses, struct hs_buffer *rows);

/* `sql` must give the rows that `expect` writes for each dump, in any order. */
static void check_random_traces(const char *sql, expectation *expect)
{
    size_t compared_bytes = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_seed(seed);
        struct graph_shape shape = {
            .dumps = 1 + seed % 2,
            .objects = 1 + random_below(MOST_OBJECTS),
            .objects_per_packet = 20,
            .roots = seed % 7,
            .longest_array = seed % 3 ? 6 : 30,
            .repeats_objects = seed % 4 == 1,
            .has_odd_sizes = seed % 5 == 0,
            .has_native_sizes = true,
        };
        struct test_trace trace = new_trace();
        struct hs_buffer expected = new_buffer();
        for (int time = 0; time < 2; time++) {
            const struct model_dump *dumps = add_random_graphs(&trace, shape);
            for (uint32_t i = 0; i < shape.dumps; i++)
                expect(find_losses(&dumps[i]), &expected);
        }
        heapsql *h = load_bytes(bytes_of(&trace.bytes));
        assert_string_equal(dump_problems(h), "");
        compared_bytes += expected.bytes.count;
        assert_same_lines(sorted_lines(query_rows(h, sql)), sorted_lines(text_of(&expected)),
                          format_text("seed %" PRIu64 ": %s", seed, sql));
        heapsql_close(h);
    }
    assert_true(compared_bytes > 100 * SEEDS);
}

static void expect_objects(const struct losses *losses, struct hs_buffer *rows)
{
    const struct model_dump *dump = losses->dump;
    for (uint32_t place = 0; place < dump->objects.count; place++) {
        if (!losses->reachable[place])
            continue;
        hs_buffer_format(rows, "%u|%s|%u", dump->objects.at[place].row,
                         row_or_null(dump, dominator_of(losses, place)), depth_of(losses, place));
        add_totals(rows, dump, losses->lost_without[place]);
        hs_buffer_add_text(rows, "\n");
    }
}

static void expect_strong_objects(const struct losses *losses, struct hs_buffer *rows)
{
    expect_objects(find_losses(strong_view(losses->dump)), rows);
}

TEST(an_object_retains_what_is_lost_without_it)
{
    check_random_traces("SELECT id, dominator_id, depth, retained_count, retained_size, retained_native_size "
                        "FROM heap_graph_retained_object "
                        "WHERE coalesce(dominator_id, depth, retained_count, retained_size) IS NOT NULL",
                        expect_strong_objects);
    check_random_traces(MODULE
                        "dominator_tree; SELECT id, idom_id, depth, dominated_obj_count, "
                        "dominated_size_bytes, dominated_native_size_bytes FROM heap_graph_dominator_tree",
                        expect_objects);
}

static int64_t soft_size(const struct model_dump *dump, const bool *set)
{
    int64_t size = 0;
    for (uint32_t place = 0; place < dump->objects.count; place++) {
        const struct model_object *object = &dump->objects.at[place];
        if (set[place] && object->is_soft)
            hs_accumulate(&size, hs_wrapping_add(object->self_size, object->native_size));
    }
    return size;
}

static void expect_softness(const struct losses *plain, struct hs_buffer *rows)
{
    const struct model_dump *dump = strong_view(plain->dump);
    const struct losses *losses = find_losses(dump);
    for (uint32_t place = 0; place < dump->objects.count; place++)
        if (plain->reachable[place])
            hs_buffer_format(rows, "%u|%d|%d|%" PRId64 "\n", dump->objects.at[place].row,
                             dump->objects.at[place].is_soft, dump->objects.at[place].is_soft,
                             soft_size(dump, losses->lost_without[place]));
}

TEST(an_object_is_soft_if_no_strong_path_leads_to_it)
{
    check_random_traces("SELECT id, o.is_soft, path.is_soft, retained_soft_size "
                        "FROM heap_graph_retained_object o, heap_graph_object_path(id) path",
                        expect_softness);
}

/* Each set has the objects whose row is a multiple of one number. */
static void expect_sets(const struct losses *plain, struct hs_buffer *rows)
{
    const struct model_dump *dump = strong_view(plain->dump);
    const struct losses *losses = find_losses(dump);
    for (uint32_t factor = 1; factor <= 4; factor++) {
        bool retained[MOST_OBJECTS] = {0};
        for (uint32_t place = 0; place < dump->objects.count; place++)
            for (uint32_t other = 0; other < dump->objects.count; other++)
                retained[other] |=
                    dump->objects.at[place].row % factor == 0 && losses->lost_without[place][other];
        hs_buffer_format(rows, "%u|%" PRId64 "|%u", dump->pid, dump->ts, factor);
        add_totals(rows, dump, retained);
        hs_buffer_format(rows, "|%" PRId64 "\n", soft_size(dump, retained));
    }
}

TEST(a_set_of_objects_retains_each_byte_once)
{
    check_random_traces("SELECT pid, graph_sample_ts, factor, s.* FROM ("
                        "  SELECT upid, graph_sample_ts, column1 AS factor, "
                        "    group_concat(iif(id % column1, NULL, id)) AS ids "
                        "  FROM heap_graph_object, (VALUES (1), (2), (3), (4)) GROUP BY 1, 2, 3) "
                        "JOIN process USING (upid), heap_graph_retained_set(ids, NULL) s",
                        expect_sets);
}

static bool is_instance(const struct model_object *object, uint32_t type)
{
    return !object->is_missing && object->type == type;
}

/* A class is known by the lowest row among its instances, since names repeat. */
static void expect_class(const struct losses *losses, uint32_t type, struct hs_buffer *rows)
{
    const struct model_dump *dump = losses->dump;
    bool instances[MOST_OBJECTS] = {0};
    bool reachable[MOST_OBJECTS] = {0};
    bool retained[MOST_OBJECTS] = {0};
    uint32_t lowest_row = HS_NONE;
    for (uint32_t place = 0; place < dump->objects.count; place++) {
        if (!is_instance(&dump->objects.at[place], type))
            continue;
        lowest_row = HS_MIN(lowest_row, dump->objects.at[place].row);
        instances[place] = true;
        reachable[place] = losses->reachable[place];
        for (uint32_t other = 0; other < dump->objects.count; other++)
            retained[other] |= losses->lost_without[place][other];
    }
    hs_buffer_format(rows, "%u|%u|%" PRId64, lowest_row, dump->pid, dump->ts);
    add_totals(rows, dump, instances);
    add_totals(rows, dump, reachable);
    add_totals(rows, dump, retained);
    hs_buffer_add_text(rows, "\n");
}

static void expect_classes(const struct losses *losses, struct hs_buffer *rows)
{
    uint32_t seen_types = 0;
    for (uint32_t place = 0; place < losses->dump->objects.count; place++) {
        const struct model_object *object = &losses->dump->objects.at[place];
        if (object->is_missing || seen_types >> object->type & 1)
            continue;
        seen_types |= 1U << object->type;
        expect_class(losses, object->type, rows);
    }
}

static void expect_strong_classes(const struct losses *losses, struct hs_buffer *rows)
{
    expect_classes(find_losses(strong_view(losses->dump)), rows);
}

static const char *select_classes(const char *table)
{
    return format_text(
        "SELECT (SELECT min(id) FROM heap_graph_object WHERE type_id = c.type_id), pid, graph_sample_ts, "
        "  object_count, self_size, native_size, reachable_count, reachable_size, reachable_native_size, "
        "  retained_count, retained_size, retained_native_size "
        "FROM %s c JOIN process USING (upid) "
        "WHERE class_name != 'sun.misc.Cleaner' AND class_name NOT GLOB 'libcore.*'",
        table);
}

TEST(a_class_retains_what_any_one_instance_does_and_counts_it_once)
{
    check_random_traces(select_classes("heap_graph_retained_class"), expect_strong_classes);
    check_random_traces(select_classes("__heapsql_retained_class"), expect_classes);
}

static bool is_queued_before(const struct model_object *a, const struct model_object *b)
{
    int by_name = a->root_type ? strcmp(a->class_name, b->class_name) : 0;
    return by_name ? by_name < 0 : a->row < b->row;
}

/* Puts `place` in its order among the entries from `first` on. */
static void enqueue(const struct model_dump *dump, uint32_t *queue, uint32_t first, uint32_t end,
                    uint32_t place)
{
    for (; end > first && is_queued_before(&dump->objects.at[place], &dump->objects.at[queue[end - 1]]);
         end--)
        queue[end] = queue[end - 1];
    queue[end] = place;
}

/* Breadth first. Roots go by class name and then id, and the targets of an object by id. */
static void find_holders(const struct model_dump *dump, uint32_t *holders)
{
    uint32_t queue[MOST_OBJECTS];
    uint32_t end = 0;
    for (uint32_t place = 0; place < dump->objects.count; place++) {
        holders[place] = HS_NONE;
        if (dump->objects.at[place].root_type)
            enqueue(dump, queue, 0, end++, place);
    }
    for (uint32_t head = 0; head < end; head++) {
        struct hs_range references = dump->objects.at[queue[head]].references;
        for (uint32_t i = references.begin, first = end; i < references.end; i++) {
            uint32_t target = dump->references.at[i].target;
            if (dump->references.at[i].is_followed && holders[target] == HS_NONE &&
                !dump->objects.at[target].root_type) {
                holders[target] = queue[head];
                enqueue(dump, queue, first, end++, target);
            }
        }
    }
}

static const char *in_hex(const char *text)
{
    struct hs_buffer out = new_buffer();
    hs_buffer_add_hex(&out, hs_text(text));
    return text_of(&out);
}

/* The names from the top down to the node of an object, with each run of one name as a single step. */
static const char *class_path(const struct model_dump *dump, const uint32_t *parents, uint32_t place)
{
    const char *path = "";
    for (;; place = parents[place]) {
        const struct model_object *object = &dump->objects.at[place];
        if (parents[place] == HS_NONE)
            return format_text("%s/%s%s", object->root_type ? object->root_type : "",
                               in_hex(object->class_name), path);
        if (strcmp(object->class_name, dump->objects.at[parents[place]].class_name) != 0)
            path = format_text("/%s%s", in_hex(object->class_name), path);
    }
}

static void expect_class_tree(const struct losses *losses, const uint32_t *parents, struct hs_buffer *rows)
{
    const struct model_dump *dump = losses->dump;
    const char *paths[MOST_OBJECTS] = {0};
    for (uint32_t place = 0; place < dump->objects.count; place++)
        if (losses->reachable[place] && !dump->objects.at[place].is_missing)
            paths[place] = class_path(dump, parents, place);
    for (uint32_t first = 0; first < dump->objects.count; first++) {
        const char *path = paths[first];
        if (!path)
            continue;
        uint32_t count = 0;
        uint32_t native_count = 0;
        int64_t size = 0;
        int64_t native_size = 0;
        for (uint32_t place = first; place < dump->objects.count; place++) {
            if (!paths[place] || strcmp(paths[place], path) != 0)
                continue;
            paths[place] = NULL;
            count++;
            native_count += dump->objects.at[place].native_size > 0;
            hs_accumulate(&size, dump->objects.at[place].self_size);
            hs_accumulate(&native_size, dump->objects.at[place].native_size);
        }
        const char *key = format_text("%u|%" PRId64 "|'%s", dump->pid, dump->ts, path);
        hs_buffer_format(rows, "%s'|%u|%" PRId64 "\n", key, count, size);
        if (native_size > 0)
            hs_buffer_format(rows, "%s/%s%s'|%u|%" PRId64 "\n", key, in_hex("[native] "),
                             in_hex(dump->objects.at[first].class_name), native_count, native_size);
    }
}

static const char *select_class_tree(const char *module, const char *table)
{
    return format_text(MODULE "%s; WITH RECURSIVE step(id, path) AS ("
                              "  SELECT id, ifnull(root_type, '') || '/' || lower(hex(name)) FROM %s "
                              "  WHERE parent_id IS NULL UNION ALL"
                              "  SELECT node.id, path || '/' || lower(hex(name)) FROM step "
                              "  JOIN %s node ON parent_id = step.id) "
                              "SELECT pid, graph_sample_ts, path, self_count, self_size "
                              "FROM %s JOIN process USING (upid) LEFT JOIN step ON step.id = %s.id",
                       module, table, table, table, table);
}

static void expect_tree_by_dominator(const struct losses *losses, struct hs_buffer *rows)
{
    uint32_t dominators[MOST_OBJECTS];
    for (uint32_t place = 0; place < losses->dump->objects.count; place++)
        dominators[place] = dominator_of(losses, place);
    expect_class_tree(losses, dominators, rows);
}

static void expect_tree_by_path(const struct losses *losses, struct hs_buffer *rows)
{
    uint32_t holders[MOST_OBJECTS];
    find_holders(losses->dump, holders);
    expect_class_tree(losses, holders, rows);
}

TEST(class_trees_merge_objects_by_the_names_above_them)
{
    check_random_traces(select_class_tree("dominator_class_tree", "_heap_graph_dominator_class_tree"),
                        expect_tree_by_dominator);
    check_random_traces(select_class_tree("class_tree", "_heap_graph_class_tree"), expect_tree_by_path);
}

/* Heap dumps are sparse. This graph may be dense, with edges both forward and back. */
static const struct model_dump *random_digraph(uint32_t nodes, struct hs_buffer *edges)
{
    struct model_dump *dump = scratch_array(1, sizeof *dump);
    uint32_t most_edges = 2 + random_below(5);
    uint32_t reach = 2 + random_below(nodes);
    for (uint32_t node = 0; node < nodes; node++) {
        struct model_object object = {.row = node, .root_type = node ? NULL : "root"};
        object.references.begin = dump->references.count;
        for (uint32_t left = 1 + random_below(most_edges); left > 0; left--) {
            uint32_t target = (node + nodes - reach / 3 + random_below(reach)) % nodes;
            target = node ? target : left % (nodes - 1) + 1;
            assert_ok(HS_PUSH(scratch(), &dump->references, (struct model_reference){target, NULL, true}));
            hs_buffer_format(edges, "%s(%u, %u)", edges->bytes.count ? ", " : "", node, target);
        }
        object.references.end = dump->references.count;
        assert_ok(HS_PUSH(scratch(), &dump->objects, object));
    }
    return dump;
}

TEST(dominators_of_dense_graphs_match_the_definition)
{
    struct test_trace trace = new_trace();
    heapsql *h = load_bytes(bytes_of(&trace.bytes));
    query_rows(h, "INCLUDE PERFETTO MODULE graphs.dominator_tree");
    for (uint64_t seed = 0; seed < 4 * SEEDS; seed++) {
        random_seed(seed);
        struct hs_buffer edges = new_buffer();
        struct hs_buffer expected = new_buffer();
        const struct losses *losses = find_losses(random_digraph(2 + random_below(MOST_OBJECTS - 1), &edges));
        for (uint32_t node = 0; node < losses->dump->objects.count; node++)
            if (losses->reachable[node])
                hs_buffer_format(&expected, "%u|%s\n", node,
                                 row_or_null(losses->dump, dominator_of(losses, node)));
        assert_rows(h,
                    format_text("WITH edge(source_node_id, dest_node_id) AS (VALUES %s) "
                                "SELECT * FROM graph_dominator_tree!(edge, 0) ORDER BY node_id",
                                text_of(&edges)),
                    text_of(&expected));
    }
    heapsql_close(h);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_object_retains_what_is_lost_without_it),
        CASE(an_object_is_soft_if_no_strong_path_leads_to_it),
        CASE(a_set_of_objects_retains_each_byte_once),
        CASE(a_class_retains_what_any_one_instance_does_and_counts_it_once),
        CASE(class_trees_merge_objects_by_the_names_above_them),
        CASE(dominators_of_dense_graphs_match_the_definition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
