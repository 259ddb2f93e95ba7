/* Totals by function, library and flame tree node against plain SQL over the stored tables, on random
 * profiles of several processes and heaps. Few names make much recursion. */
#include <inttypes.h>

#include "queries.h"
#include "random.h"
#include "random_profile.h"
#include "testing.h"

/* `call` has a row for each function on the stack of each callsite, inlined ones too, with the path down to
 * it. `seen` has the allocations that each dump covers. Names are in hex, since some hold a NUL. */
static const char definitions[] =
    "CREATE TABLE function AS "
    "SELECT frame.id AS frame_id, hex(coalesce(symbol.name, frame.name)) AS name, mapping.name AS library, "
    "  row_number() OVER (PARTITION BY frame.id ORDER BY symbol.id) - 1 AS inner_ones "
    "FROM stack_profile_frame frame JOIN stack_profile_mapping mapping ON mapping.id = frame.mapping "
    "LEFT JOIN stack_profile_symbol symbol USING (symbol_set_id);"

    "CREATE TABLE call AS WITH RECURSIVE "
    "  above(leaf, id) AS (SELECT id, id FROM stack_profile_callsite UNION ALL "
    "    SELECT leaf, parent_id FROM above JOIN stack_profile_callsite USING (id) WHERE parent_id NOT NULL) "
    "SELECT leaf AS callsite_id, name, library, id = leaf AND inner_ones = 0 AS is_innermost, "
    "  group_concat(name || library, '>') OVER downward AS path, row_number() OVER downward - 1 AS depth "
    "FROM above JOIN stack_profile_callsite site USING (id) JOIN function USING (frame_id) "
    "WINDOW downward AS (PARTITION BY leaf ORDER BY site.depth, inner_ones DESC);"

    "CREATE TABLE seen AS "
    "SELECT dump.upid, dump.heap_name, ts_end, callsite_id, size, count, "
    "  ts_end = (SELECT max(ts_end) FROM heap_profile WHERE upid = dump.upid AND heap_name = dump.heap_name) "
    "    AS is_last "
    "FROM heap_profile dump JOIN heap_profile_allocation allocation USING (upid, heap_name) "
    "WHERE allocation.ts <= ts_end";

#define DUMP "upid, heap_name, ts, is_last_dump"
#define VALUES                                                                                               \
    "self_unreleased_size, cumulative_unreleased_size, self_unreleased_count, cumulative_unreleased_count, " \
    "self_total_size, cumulative_total_size, self_total_count, cumulative_total_count"

/* Each stack counts once for a key, however often the key is on it. */
static const char *totals_by(const char *key)
{
    return format_text(
        "SELECT upid, heap_name, ts_end, is_last, %s, sum(size * is_self), sum(size), sum(count * is_self), "
        "  sum(count), sum(max(size, 0) * is_self), sum(max(size, 0)), sum(max(count, 0) * is_self), "
        "  sum(max(count, 0)) "
        "FROM seen JOIN (SELECT callsite_id, %s, max(is_innermost) AS is_self FROM call "
        "  GROUP BY callsite_id, %s) USING (callsite_id) GROUP BY upid, heap_name, ts_end, %s",
        key, key, key, key);
}

static heapsql *load_random_profiles(uint64_t seed)
{
    random_seed(seed);
    struct test_trace trace = new_trace();
    for (uint32_t i = 0; i <= seed % 4; i++) {
        struct profile_shape shape = {
            .dumps = 1 + seed % 3, .more_libraries = seed % 3, .has_huge_sizes = seed % 2};
        shape.frames = 1 + random_below(8);
        shape.stacks = 1 + random_below(20);
        shape.process = random_below(2);
        shape.heap = random_below(2);
        add_random_profile(&trace, shape);
    }
    heapsql *h = load_bytes(bytes_of(&trace.bytes));
    assert_string_equal(dump_problems(h), "");
    query_rows(h, definitions);
    return h;
}

static void check_random_profiles(const char *sql, const char *definition)
{
    for (uint64_t seed = 0; seed < 36; seed++) {
        heapsql *h = load_random_profiles(seed);
        const char *expected = sorted_lines(query_rows(h, definition));
        assert_string_not_equal(expected, "");
        assert_same_lines(sorted_lines(query_rows(h, sql)), expected,
                          format_text("seed %" PRIu64 ": %s", seed, sql));
        heapsql_close(h);
    }
}

TEST(a_function_counts_each_stack_that_it_is_on_once)
{
    check_random_profiles("SELECT " DUMP ", hex(name), mapping_name, " VALUES " FROM heap_profile_function",
                          totals_by("name, library"));
}

TEST(a_library_counts_each_stack_that_it_is_on_once)
{
    check_random_profiles("SELECT " DUMP ", mapping_name, " VALUES " FROM heap_profile_library",
                          totals_by("library"));
}

TEST(a_flame_tree_node_counts_the_stacks_that_begin_with_its_path)
{
    check_random_profiles(
        "WITH RECURSIVE step(" DUMP ", id, path) AS ("
        "  SELECT " DUMP
        ", id, hex(name) || mapping_name FROM heap_profile_flame_tree WHERE parent_id IS NULL"
        "  UNION ALL SELECT " DUMP ", node.id, path || '>' || hex(name) || mapping_name "
        "  FROM step JOIN heap_profile_flame_tree node USING (" DUMP ") WHERE parent_id = step.id) "
        "SELECT " DUMP ", path, depth, " VALUES " FROM heap_profile_flame_tree LEFT JOIN step USING (" DUMP
        ", id)",
        totals_by("path, depth"));
}

/* The values of a heap move from dump to dump, forward and back, as queries ask for them. */
TEST(dumps_give_the_same_totals_in_any_order)
{
    check_random_profiles(
        "SELECT f.upid, f.heap_name, f.ts, is_last_dump, mapping_name, " VALUES " FROM "
        "(SELECT * FROM heap_profile ORDER BY hash(id, 'shuffle') LIMIT 99) dump CROSS JOIN "
        "heap_profile_library f USING (upid, heap_name) WHERE f.ts = dump.ts_end",
        totals_by("library"));
}

TEST(the_summary_tree_adds_all_heaps_and_counts_inlined_calls_once)
{
    check_random_profiles(
        "INCLUDE PERFETTO MODULE android.memory.heap_profile.summary_tree; "
        "WITH RECURSIVE step(id, path) AS (SELECT NULL, NULL UNION ALL "
        "  SELECT node.id, ifnull(path || '>', '') || hex(name) || mapping_name "
        "  FROM step JOIN android_heap_profile_summary_tree node ON parent_id IS step.id) "
        "SELECT path, sum(self_size), sum(cumulative_size), sum(self_alloc_size), sum(cumulative_alloc_size) "
        "FROM android_heap_profile_summary_tree LEFT JOIN step USING (id) GROUP BY path",
        "SELECT path, sum(size * is_innermost), sum(size), sum(max(size, 0) * is_innermost), sum(max(size, "
        "0)) "
        "FROM heap_profile_allocation JOIN call USING (callsite_id) GROUP BY path");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_function_counts_each_stack_that_it_is_on_once),
        CASE(a_library_counts_each_stack_that_it_is_on_once),
        CASE(a_flame_tree_node_counts_the_stacks_that_begin_with_its_path),
        CASE(dumps_give_the_same_totals_in_any_order),
        CASE(the_summary_tree_adds_all_heaps_and_counts_inlined_calls_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
