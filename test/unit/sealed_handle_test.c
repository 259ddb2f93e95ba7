/* The calls that change a sealed handle, and the option that keeps SQL away from files. */
#include <stdlib.h>
#include <unistd.h>

#include "queries.h"
#include "testing.h"
#include "trace_builder.h"

/* A dump of one root of class `a`. */
static heapsql *load_object(uint64_t size)
{
    struct hs_buffer graph = new_buffer();
    put_number(&graph, 1, 7);
    uint32_t object = begin_message(&graph, 2);
    put_number(&graph, 1, 16);
    put_number(&graph, 2, 1);
    put_number(&graph, 3, size);
    end_message(&graph, object);
    uint32_t type = begin_message(&graph, 9);
    put_number(&graph, 1, 1);
    put_text(&graph, 3, "a");
    end_message(&graph, type);
    uint32_t root = begin_message(&graph, 7);
    put_number(&graph, 1, 16);
    put_number(&graph, 2, 1);
    end_message(&graph, root);
    struct test_trace trace = new_trace();
    add_payload(&trace, 1, HS_PACKET_HEAP_GRAPH, bytes_of(&graph));
    return load_bytes(bytes_of(&trace.bytes));
}

static struct hs_bytes mapping_to(const char *name)
{
    struct hs_buffer mapping = new_buffer();
    uint32_t class = begin_message(&mapping, 3);
    put_text(&mapping, 1, "a");
    put_text(&mapping, 2, name);
    end_message(&mapping, class);
    struct test_trace trace = new_trace();
    add_payload(&trace, 1, HS_PACKET_DEOBFUSCATION, bytes_of(&mapping));
    return bytes_of(&trace.bytes);
}

TEST(annotating_renews_what_was_derived_from_names)
{
    static const char names[] = "SELECT path FROM heap_graph_class_paths('app.Leak') UNION ALL "
                                "SELECT name FROM heap_graph_class WHERE deobfuscated_name = 'app.Leak' "
                                "ORDER BY 1";
    heapsql *h = load_object(8);
    for (int i = 0; i < 4; i++) /* Often enough to build an index. */
        assert_rows(h, names, "");
    struct hs_bytes mapping = mapping_to("app.Leak");
    assert_int_equal(heapsql_annotate(h, mapping.data, mapping.size - 1), HEAPSQL_FORMAT);
    assert_rows(h, names, "");
    assert_ok(heapsql_annotate(h, mapping.data, mapping.size));
    assert_rows(h, names, "'a'\n'app.Leak'\n");
    assert_string_equal(dump_problems(h), "");
    heapsql_close(h);
}

TEST(a_reset_drops_what_scripts_made_and_keeps_packages)
{
    static const char script[] = "INCLUDE PERFETTO MODULE team.one; CREATE TABLE t(x); SELECT * FROM one";
    heapsql *h = load_object(8);
    int64_t tables = query_integer(h, "SELECT count(*) FROM heapsql_table");
    assert_ok(heapsql_add_sql_package(h, "team", (const char *[]){"one"},
                                      (const char *[]){"CREATE PERFETTO VIEW one AS SELECT 1 AS x"}, 1, 0));
    assert_rows(h, script, "1\n");
    heapsql_cursor *cursor;
    assert_ok(heapsql_query(h, "SELECT 1", &cursor));
    assert_int_equal(heapsql_reset(h), HEAPSQL_MISUSE);
    heapsql_cursor_close(cursor);
    assert_ok(heapsql_reset(h));
    assert_rows(h, script, "1\n");
    assert_int_equal(query_integer(h, "SELECT count(*) FROM heapsql_table"), tables);
    heapsql_close(h);
}

TEST(an_attached_trace_joins_by_name)
{
    static const char growth[] =
        "SELECT c.name, o.self_size - p.self_size, (SELECT class_name FROM "
        "before_heap_graph_root_path(p.id)) "
        "FROM heap_graph_object o JOIN heap_graph_class c ON c.id = o.type_id "
        "JOIN before_heap_graph_class d USING (name) JOIN before_heap_graph_object p ON p.type_id = d.id";
    heapsql *h = load_object(24);
    heapsql *before = load_object(8);
    static const char *const bad_names[] = {"", "1a", "a b", "a_b", "Heap"};
    for (size_t i = 0; i < HS_COUNT(bad_names); i++)
        assert_int_equal(heapsql_attach(h, bad_names[i], before), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_attach(h, "self", h), HEAPSQL_MISUSE);
    assert_ok(heapsql_attach(h, "before", before));
    assert_rows(h, growth, "'a'|16|'a'\n");
    assert_ok(heapsql_reset(h));
    heapsql_cancel(h);
    assert_rows(h, growth, "'a'|16|'a'\n");
    heapsql_close(h);
}

TEST(files_can_be_forbidden)
{
    char folder[] = "/tmp/heapsql-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    heapsql *h;
    assert_ok(heapsql_open(&(struct heapsql_options){sizeof(struct heapsql_options), .forbid_files = 1}, &h));
    assert_ok(heapsql_finish(h));
    static const char *const attempts[][2] = {{"ATTACH", "/a' AS a"},
                                              {"VACUUM INTO", "/a'"},
                                              {"PRAGMA temp_store_directory =", "'"},
                                              {"SELECT load_extension(", "/a')"}};
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < HS_COUNT(attempts); i++) {
            const char *rows;
            const char *sql = format_text("%s '%s%s", attempts[i][0], folder, attempts[i][1]);
            assert_int_equal(try_query(h, sql, &rows), HEAPSQL_SQL);
        }
        assert_ok(heapsql_reset(h));
    }
    assert_rows(h, "CREATE PERFETTO TABLE t AS SELECT 1 AS x; SELECT * FROM t", "1\n");
    heapsql_close(h);
    assert_ok(rmdir(folder));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(annotating_renews_what_was_derived_from_names),
        CASE(a_reset_drops_what_scripts_made_and_keeps_packages),
        CASE(an_attached_trace_joins_by_name),
        CASE(files_can_be_forbidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
