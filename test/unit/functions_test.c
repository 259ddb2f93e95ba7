/* The SQL functions when memory runs out or the query is cancelled. */
#include "api/handle.h"
#include "queries.h"
#include "testing.h"
#include "trace_builder.h"

static const char setup[] = "INCLUDE PERFETTO MODULE graphs.*;"
                            "CREATE VIEW g(source_node_id, dest_node_id, edge_weight) AS"
                            "  VALUES (1, 2, 1), (1, 3, 1), (2, 4, 100000), (3, 4, 1);"
                            "CREATE VIEW top AS SELECT 1 AS id, 1 AS node_id, 'a' AS path;";

static const char *const queries[] = {
    "SELECT regexp_replace_simple(column1, '(b+)', '[\\1]') FROM (VALUES ('abbc'), ('bab'))",
    "SELECT demangle('_Z1fv.cold'), base64_decode(base64_encode(x'0102')), reverse('ab'), concat(1, 2)",
    "SELECT median(column1) OVER (ROWS 1 PRECEDING), string_agg(column1, '+') OVER () FROM (VALUES (3), (1))",
    "SELECT experimental_profile(cat_stacks('a', column1)) FROM (VALUES ('b'), ('c'), ('b'))",
    "SELECT * FROM graph_reachable_bfs!(g, top)",
    "SELECT * FROM graph_dominator_tree!(g, 1)",
    "SELECT * FROM graph_reachable_weight_bounded_dfs!(g, (SELECT 1 root_node_id, 5 root_target_weight), 1)",
    "SELECT * FROM tree_structural_partition_by_group!((SELECT id, NULL parent_id, path group_key FROM top))",
    "SELECT * FROM _graph_scan!(g, top, (path), (SELECT id, path || id FROM $table))",
    "SELECT * FROM _graph_aggregating_scan!(g, top, (path), (SELECT * FROM $table GROUP BY id))",
};

/* A view, so that expanding the macros takes none of the memory that is rationed. */
static heapsql *open_with_view(const char *query)
{
    struct test_trace trace = new_trace();
    heapsql *h = load_bytes(bytes_of(&trace.bytes));
    query_rows(h, format_text("%s CREATE VIEW answer AS %s", setup, query));
    return h;
}

/* Without the compiled patterns, so that compiling them again is rationed too. */
static uint64_t memory_kept(heapsql *h)
{
    hs_forget_regexps(&h->database.regexps);
    return hs_memory_used(&h->env);
}

static void ration_memory(const char *query)
{
    heapsql *h = open_with_view(query);
    const char *expected = query_rows(h, "SELECT * FROM answer");
    uint64_t used = memory_kept(h);
    const char *rows;
    heapsql_status status = HEAPSQL_NOMEM;
    for (h->env.memory_limit = used + 1; status == HEAPSQL_NOMEM; h->env.memory_limit += 16) {
        status = try_query(h, "SELECT * FROM answer", &rows);
        assert_int_equal(memory_kept(h), used);
    }
    if (status != HEAPSQL_OK)
        fail_msg("%s\nin %s", heapsql_message(h), query);
    assert_same_lines(rows, expected, query);
    heapsql_close(h);
}

TEST(any_shortage_of_memory_is_reported_and_leaks_nothing)
{
    for (size_t i = 0; i < HS_COUNT(queries); i++)
        ration_memory(queries[i]);
}

static void cancel_handle(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    if (sqlite3_value_int(arguments[0]) == 100)
        heapsql_cancel(sqlite3_user_data(context));
    sqlite3_result_value(context, arguments[0]);
}

TEST(an_endless_scan_can_be_cancelled)
{
    heapsql *h = open_with_view("SELECT * FROM _graph_scan!((SELECT 1 source_node_id, 1 dest_node_id),"
                                "  (SELECT 1 id, 0 n), (n), (SELECT id, cancel_at_100(n + 1) FROM $table))");
    assert_ok(sqlite3_create_function(h->database.db, "cancel_at_100", 1, SQLITE_UTF8, h, cancel_handle, NULL,
                                      NULL));
    const char *rows;
    assert_int_equal(try_query(h, "SELECT * FROM answer", &rows), HEAPSQL_CANCELLED);
    heapsql_close(h);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(any_shortage_of_memory_is_reported_and_leaks_nothing),
        CASE(an_endless_scan_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
