/* Random heap dumps against their models: objects, references, reachability and root paths. */
#include <inttypes.h>

#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "testing.h"

typedef void dump_check(heapsql *h, const struct model_dump *dump);

static void check_random_dumps(dump_check *check)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        random_seed(seed);
        struct graph_shape shape = {
            .dumps = 1 + seed % 3,
            .objects = 1 + random_below(100),
            .objects_per_packet = 10,
            .roots = seed % 7,
            .longest_array = seed % 5 ? 5 : 150,
            .repeats_objects = seed % 4 == 1,
            .scatters_ids = seed % 5 == 2,
            .has_odd_sizes = seed % 2,
        };
        struct test_trace trace = new_trace();
        const struct model_dump *earlier = add_random_graphs(&trace, shape);
        const struct model_dump *later = add_random_graphs(&trace, shape);
        heapsql *h = load_bytes(bytes_of(&trace.bytes));
        assert_string_equal(dump_problems(h), "");
        assert_int_equal(query_integer(h, "SELECT count(*) FROM heap_graph_object"), trace.object_rows);
        for (uint32_t i = 0; i < shape.dumps; i++) {
            check(h, &earlier[i]);
            check(h, &later[i]);
        }
        heapsql_close(h);
    }
}

static const char *quoted(const char *text)
{
    struct hs_bytes bytes = hs_text(text);
    struct hs_buffer out = new_buffer();
    hs_buffer_add_hex(&out, bytes);
    return text ? format_text("'%s'", text_of(&out)) : "NULL";
}

/* Gives in SQL what `quoted` gives in C. */
#define HEX(column) "iif(" column " IS NULL, NULL, lower(hex(" column ")))"

/* Joins `tables` to the objects of one dump, which are called `o`. */
static const char *select_in(const struct model_dump *dump, const char *columns, const char *tables)
{
    return format_text("SELECT %s FROM heap_graph_object o JOIN process USING (upid) %s "
                       "WHERE pid = %u AND graph_sample_ts = %" PRId64,
                       columns, tables, dump->pid, dump->ts);
}

static void assert_rows_in_any_order(heapsql *h, const char *sql, struct hs_buffer *expected)
{
    assert_same_lines(sorted_lines(query_rows(h, sql)), sorted_lines(text_of(expected)), sql);
}

static void check_objects(heapsql *h, const struct model_dump *dump)
{
    struct hs_buffer objects = new_buffer();
    struct hs_buffer references = new_buffer();
    for (uint32_t place = 0; place < dump->objects.count; place++) {
        const struct model_object *object = &dump->objects.at[place];
        if (object->row != HS_NONE)
            hs_buffer_format(&objects, "%u|%" PRId64 "|%s|%s\n", object->row, object->self_size,
                             quoted(object->class_name), quoted(object->root_type));
        for (uint32_t i = object->references.begin; i < object->references.end; i++) {
            const struct model_reference *reference = &dump->references.at[i];
            int64_t target =
                reference->target == HS_NONE ? -1 : (int64_t)dump->objects.at[reference->target].row;
            hs_buffer_format(&references, "%u|%u|%" PRId64 "|%s\n", object->row, i - object->references.begin,
                             target, quoted(reference->field_name));
        }
    }
    assert_rows_in_any_order(h,
                             select_in(dump, "o.id, self_size, " HEX("c.name") ", " HEX("root_type"),
                                       "LEFT JOIN heap_graph_class c ON c.id = type_id"),
                             &objects);
    assert_rows_in_any_order(
        h,
        select_in(dump, "owner_id, r.id - reference_set_id, ifnull(owned_id, -1), " HEX("field_name"),
                  "JOIN heap_graph_reference r USING (reference_set_id)"),
        &references);
}

TEST(objects_and_references_are_as_dumped)
{
    check_random_dumps(check_objects);
}

/* By object: the fewest references from a root, or -1. It relaxes every reference until nothing changes. */
static const int *naive_distances(const struct model_dump *dump)
{
    int *distances = scratch_array(dump->objects.count, sizeof *distances);
    for (uint32_t place = 0; place < dump->objects.count; place++)
        distances[place] = dump->objects.at[place].root_type ? 0 : -1;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t owner = 0; owner < dump->objects.count; owner++) {
            struct hs_range references = dump->objects.at[owner].references;
            for (uint32_t i = references.begin; distances[owner] >= 0 && i < references.end; i++) {
                uint32_t target = dump->references.at[i].target;
                if (dump->references.at[i].is_followed &&
                    (distances[target] < 0 || distances[target] > distances[owner] + 1)) {
                    distances[target] = distances[owner] + 1;
                    changed = true;
                }
            }
        }
    }
    return distances;
}

static void check_distances(heapsql *h, const struct model_dump *dump)
{
    const int *distances = naive_distances(dump);
    struct hs_buffer expected = new_buffer();
    for (uint32_t place = 0; place < dump->objects.count; place++)
        if (dump->objects.at[place].row != HS_NONE)
            hs_buffer_format(&expected, "%u|%d|%d\n", dump->objects.at[place].row, distances[place] >= 0,
                             distances[place]);
    assert_rows_in_any_order(h, select_in(dump, "o.id, reachable, root_distance", ""), &expected);
}

TEST(reachability_and_distance_match_a_naive_search)
{
    check_random_dumps(check_distances);
}

/* Large enough for the search to reuse its queue. */
TEST(distances_in_large_dumps_match_a_naive_search)
{
    for (uint64_t seed = 0; seed < 3; seed++) {
        random_seed(seed);
        struct test_trace trace = new_trace();
        const struct model_dump *dump = add_random_graphs(
            &trace,
            (struct graph_shape){
                .dumps = 1, .objects = 8000, .objects_per_packet = 4000, .roots = 200, .longest_array = 40});
        heapsql *h = load_bytes(bytes_of(&trace.bytes));
        assert_in_range(query_integer(h, "SELECT sum(reachable) FROM heap_graph_object"), 3000, 8000);
        check_distances(h, dump);
        heapsql_close(h);
    }
}

static bool text_is(const heapsql_cursor *cursor, int column, const char *expected)
{
    const char *text = heapsql_column_text(cursor, column, NULL);
    return text && expected ? strcmp(text, expected) == 0 : text == expected;
}

enum { STEP, OBJECT_ID, CLASS_NAME, FIELD_NAME, ROOT_TYPE };

static const struct model_object *object_at_step(const struct model_dump *dump, const heapsql_cursor *cursor)
{
    uint32_t place = 0;
    while (dump->objects.at[place].row != heapsql_column_integer(cursor, OBJECT_ID))
        assert_true(++place < dump->objects.count);
    return &dump->objects.at[place];
}

static bool holds_step(const struct model_dump *dump, const struct model_object *owner,
                       const heapsql_cursor *cursor)
{
    for (uint32_t i = owner->references.begin; i < owner->references.end; i++) {
        const struct model_reference *reference = &dump->references.at[i];
        if (reference->is_followed && &dump->objects.at[reference->target] == object_at_step(dump, cursor) &&
            text_is(cursor, FIELD_NAME, reference->field_name))
            return true;
    }
    return false;
}

static void check_path(heapsql *h, const struct model_dump *dump, const struct model_object *end,
                       int distance)
{
    heapsql_cursor *cursor;
    assert_ok(heapsql_query(h, "SELECT * FROM heap_graph_root_path(?)", &cursor));
    assert_ok(heapsql_bind_integer(cursor, 1, end->row));
    const struct model_object *previous = NULL;
    for (int step = 0; step <= distance; step++) {
        assert_int_equal(heapsql_step(cursor), HEAPSQL_ROW);
        const struct model_object *object = object_at_step(dump, cursor);
        assert_int_equal(heapsql_column_integer(cursor, STEP), step);
        assert_true(text_is(cursor, CLASS_NAME, object->class_name));
        assert_true(text_is(cursor, ROOT_TYPE, object->root_type));
        assert_true(previous ? holds_step(dump, previous, cursor)
                             : object->root_type && text_is(cursor, FIELD_NAME, NULL));
        previous = object;
    }
    assert_int_equal(heapsql_step(cursor), HEAPSQL_DONE);
    assert_ptr_equal(previous, distance < 0 ? NULL : end);
    heapsql_cursor_close(cursor);
}

static void check_paths(heapsql *h, const struct model_dump *dump)
{
    dump = strong_view(dump);
    const int *distances = naive_distances(dump);
    int64_t steps = 0;
    for (uint32_t place = 0; place < dump->objects.count; place++) {
        check_path(h, dump, &dump->objects.at[place], distances[place]);
        steps += distances[place] + 1;
    }
    assert_int_equal(query_integer(h, select_in(dump, "count(*)", "JOIN heap_graph_root_path(o.id)")), steps);
}

TEST(root_paths_are_shortest_chains_of_followed_references)
{
    check_random_dumps(check_paths);
}

TEST(root_path_reads_its_argument_as_an_id_column_would)
{
    random_seed(1);
    struct test_trace trace = new_trace();
    add_random_graphs(&trace, (struct graph_shape){.dumps = 1, .objects = 1, .roots = 1});
    heapsql *h = load_bytes(bytes_of(&trace.bytes));
    assert_rows(h,
                "SELECT column1 FROM (VALUES (0), ('0'), (0.0), (0.5), (-1), (1), (4294967296), (NULL), "
                "('x'), (x'00')), heap_graph_root_path(column1)",
                "0\n'0'\n0.0\n");
    const char *rows;
    assert_int_equal(try_query(h, "SELECT * FROM heap_graph_root_path", &rows), HEAPSQL_SQL);
    assert_non_null(strstr(heapsql_message(h), "heap_graph_root_path() takes 1 argument"));
    heapsql_close(h);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(objects_and_references_are_as_dumped),
        CASE(reachability_and_distance_match_a_naive_search),
        CASE(distances_in_large_dumps_match_a_naive_search),
        CASE(root_paths_are_shortest_chains_of_followed_references),
        CASE(root_path_reads_its_argument_as_an_id_column_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
