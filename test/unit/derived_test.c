/* What is computed on first use costs nothing before that, and an attempt that fails leaves no trace. */
#include "analysis/analysis_tables.h"
#include "api/handle.h"
#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "random_profile.h"
#include "testing.h"

static const struct hs_table *const tables[] = {
    &hs_retained_object_table,      &hs_retained_class_table, &hs_path_class_tree_table,
    &hs_dominator_class_tree_table, &hs_call_forest_table,    &hs_allocation_forest_table,
};

static heapsql *load_random_trace(void)
{
    random_seed(1);
    struct test_trace trace = new_trace();
    add_random_profile(&trace, (struct profile_shape){.frames = 10, .stacks = 10, .dumps = 2});
    add_random_graphs(
        &trace,
        (struct graph_shape){
            .dumps = 2, .objects = 60, .objects_per_packet = 20, .roots = 8, .has_native_sizes = true});
    return load_bytes(bytes_of(&trace.bytes));
}

static void assert_rows_of_a_fresh_load(heapsql *h, const char *sql)
{
    heapsql *fresh = load_random_trace();
    const char *expected = query_rows(fresh, sql);
    assert_string_not_equal(expected, "");
    assert_rows(h, sql, expected);
    heapsql_close(fresh);
}

TEST(loading_and_including_compute_nothing)
{
    heapsql *h = load_random_trace();
    query_rows(h, "INCLUDE PERFETTO MODULE *");
    assert_int_equal(h->store.derived.count, 0);
    query_rows(h, "SELECT * FROM heap_graph_dominator_tree");
    const uint32_t results = h->store.derived.count;
    assert_in_range(results, 1, 2);
    query_rows(h, "SELECT * FROM _raw_heap_graph_dominator_tree");
    assert_int_equal(h->store.derived.count, results);
    heapsql_close(h);
}

/* Through the API, the flag would stop the statement before it got this far. */
TEST(a_cancelled_computation_keeps_nothing_and_can_be_tried_again)
{
    for (size_t i = 0; i < HS_COUNT(tables); i++) {
        heapsql *h = load_random_trace();
        uint64_t memory_used = hs_memory_used(&h->env);
        const void *result;
        heapsql_cancel(h);
        assert_int_equal(hs_derive(&h->store, tables[i]->derived, &result), HS_CANCELLED);
        assert_int_equal(hs_memory_used(&h->env), memory_used);
        assert_rows_of_a_fresh_load(h, format_text("SELECT * FROM %s", tables[i]->name));
        heapsql_close(h);
    }
}

static void check_rising_limit(const char *source)
{
    const char *sql = format_text("SELECT * FROM %s", source);
    heapsql *h = load_random_trace();
    const char *rows;
    heapsql_status status;
    unsigned failures = 0;
    h->env.memory_limit = hs_memory_used(&h->env);
    for (; (status = try_query(h, sql, &rows)) != HEAPSQL_OK; h->env.memory_limit += 64, failures++)
        assert_int_equal(status, HEAPSQL_NOMEM);
    assert_true(failures > 0);
    h->env.memory_limit = 0;
    assert_rows_of_a_fresh_load(h, sql);
    heapsql_close(h);
}

TEST(a_computation_that_meets_the_memory_limit_can_be_tried_again)
{
    static const char *const others[] = {
        "heap_profile_function",
        "heap_profile_library",
        "heap_profile_flame_tree",
        "heap_graph_class_paths('java.lang.Object[]')",
        "heap_graph dump, experimental_flamegraph('graph', dump.ts, NULL, dump.upid, NULL, 'app')",
        "heap_profile dump, experimental_flamegraph('native', dump.ts_end, NULL, dump.upid, NULL, NULL)",
    };
    for (size_t i = 0; i < HS_COUNT(tables); i++)
        check_rising_limit(tables[i]->name);
    for (size_t i = 0; i < HS_COUNT(others); i++)
        check_rising_limit(others[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(loading_and_including_compute_nothing),
        CASE(a_cancelled_computation_keeps_nothing_and_can_be_tried_again),
        CASE(a_computation_that_meets_the_memory_limit_can_be_tried_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
