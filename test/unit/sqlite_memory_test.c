/* The memory limit covers what SQLite holds for the handle, and nothing else of SQLite's. */
#include <pthread.h>
#include <sqlite3.h>
#include <unistd.h>

#include "queries.h"
#include "testing.h"

#define NUMBERS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 60000) "
#define KILOBYTE "printf('%1000d', i)"
#define BIG_TABLE "CREATE TABLE t AS " NUMBERS "SELECT " KILOBYTE " AS x FROM n"

enum { LIMIT = 16 << 20, ALLOWANCE = 8 << 20 };

static heapsql *load_with_limit(uint64_t limit)
{
    heapsql *h = open_handle(limit);
    assert_ok(try_load(h, hs_text("main 1\n")));
    return h;
}

static void assert_stopped(heapsql *h, const char *sql)
{
    const char *rows;
    int64_t before = sqlite3_memory_used();
    sqlite3_memory_highwater(true);
    if (try_query(h, sql, &rows) != HEAPSQL_NOMEM)
        fail_msg("%s\ngave: %s", sql, heapsql_message(h));
    assert_string_equal(heapsql_message(h), "the memory limit of 16 MiB is not enough");
    assert_in_range(sqlite3_memory_highwater(false) - before, 0, 2 * LIMIT + ALLOWANCE);
    assert_rows(h, NUMBERS "SELECT count(*) FROM n", "60000\n");
}

static void assert_tables_and_values_are_stopped(void)
{
    heapsql *h = load_with_limit(LIMIT);
    assert_stopped(h, BIG_TABLE);
    assert_stopped(h, "CREATE TABLE t AS " NUMBERS "SELECT randomblob(3000000) FROM n");
    assert_stopped(h, "SELECT length(randomblob(100000000))");
    assert_stopped(h, NUMBERS "SELECT length(group_concat(" KILOBYTE ")) FROM n");
    assert_stopped(h, "CREATE PERFETTO FUNCTION f() RETURNS LONG AS SELECT length(randomblob(100000000));"
                      "SELECT f()");
    heapsql_close(h);
}

TEST(tables_and_values_count)
{
    assert_tables_and_values_are_stopped();
}

TEST(the_rest_of_a_statement_counts)
{
    heapsql *h = load_with_limit(LIMIT);
    assert_stopped(h, NUMBERS "SELECT length(json_group_array(" KILOBYTE ")) FROM n");
    heapsql_close(h);
}

TEST(sorts_and_temporary_tables_stay_in_files)
{
    heapsql *h = load_with_limit(LIMIT);
    sqlite3_memory_highwater(true);
    assert_rows(h,
                "PRAGMA temp_store = MEMORY; PRAGMA cache_size = 1000000;"
                "CREATE TEMP TABLE t AS " NUMBERS "SELECT " KILOBYTE " AS x FROM n ORDER BY -i;"
                "SELECT count(DISTINCT x) FROM t",
                "60000\n");
    assert_in_range(sqlite3_memory_highwater(false), 0, LIMIT);
    heapsql_close(h);
}

TEST(a_dropped_table_makes_room_for_the_next)
{
    heapsql *h = load_with_limit(5 * LIMIT);
    assert_rows(h, BIG_TABLE "; DROP TABLE t;" BIG_TABLE "; SELECT count(*) FROM t", "60000\n");
    heapsql_close(h);
}

TEST(the_program_and_other_handles_are_neither_limited_nor_counted)
{
    heapsql *h = load_with_limit(LIMIT);
    heapsql *other = load_with_limit(0);
    sqlite3 *own;
    heapsql_cursor *cursor;
    assert_int_equal(sqlite3_open(":memory:", &own), SQLITE_OK);
    assert_ok(heapsql_query(h, NUMBERS "SELECT i FROM n", &cursor));
    assert_int_equal(heapsql_step(cursor), HEAPSQL_ROW);
    assert_int_equal(sqlite3_exec(own, BIG_TABLE, NULL, NULL, NULL), SQLITE_OK);
    query_rows(other, BIG_TABLE);
    heapsql_status status;
    while ((status = heapsql_step(cursor)) == HEAPSQL_ROW)
        continue;
    assert_int_equal(status, HEAPSQL_DONE);
    sqlite3_close(own);
    heapsql_close(other);
    heapsql_close(h);
}

static void *wait_for_end(void *fd)
{
    char byte;
    return read(*(int *)fd, &byte, 1) < 0 ? fd : NULL;
}

TEST(tables_and_values_count_beside_other_threads)
{
    int ends[2];
    pthread_t thread;
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(pthread_create(&thread, NULL, wait_for_end, &ends[0]), 0);
    assert_tables_and_values_are_stopped();
    close(ends[1]);
    pthread_join(thread, NULL);
    close(ends[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(tables_and_values_count),
        CASE(the_rest_of_a_statement_counts),
        CASE(sorts_and_temporary_tables_stay_in_files),
        CASE(a_dropped_table_makes_room_for_the_next),
        CASE(the_program_and_other_handles_are_neither_limited_nor_counted),
        CASE(tables_and_values_count_beside_other_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
