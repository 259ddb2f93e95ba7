/* The dialect through the public API: modules, tracebacks, and what failures leave behind. */
#include <inttypes.h>
#include <sqlite3.h>

#include "api/handle.h"
#include "queries.h"
#include "random.h"
#include "testing.h"

#define COUNTING(limit) "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT " #limit ") "

static heapsql *open_empty(void)
{
    heapsql *h = open_handle(0);
    assert_ok(heapsql_finish(h));
    return h;
}

static heapsql_status run(heapsql *h, const char *sql)
{
    const char *rows;
    return try_query(h, sql, &rows);
}

static void assert_fails(heapsql *h, const char *sql, const char *cause)
{
    assert_int_equal(run(h, sql), HEAPSQL_SQL);
    if (!strstr(heapsql_message(h), cause))
        fail_msg("no \"%s\" in:\n%s", cause, heapsql_message(h));
}

/* Package p, with the modules p.a and p.b. */
static void add_modules(heapsql *h, const char *a, const char *b)
{
    assert_ok(heapsql_add_sql_package(h, "p", (const char *[]){"a", "b"}, (const char *[]){a, b}, 2, 1));
}

static void cancel(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    (void)argc;
    if (sqlite3_value_int(argv[0]))
        heapsql_cancel(sqlite3_user_data(context));
}

/* Adds cancel_if(condition) to the handle's SQL. */
static void add_cancel_function(heapsql *h)
{
    assert_ok(sqlite3_create_function(h->database.db, "cancel_if", 1, SQLITE_UTF8, h, cancel, NULL, NULL));
}

TEST(a_module_runs_once_until_its_package_is_replaced)
{
    heapsql *h = open_empty();
    add_modules(h, "INCLUDE PERFETTO MODULE p.*; INSERT INTO log VALUES ('a')",
                "INSERT INTO log VALUES ('b')");
    assert_rows(h,
                "CREATE TABLE log(x); INCLUDE PERFETTO MODULE p.a; INCLUDE PERFETTO MODULE p.b;"
                "INCLUDE PERFETTO MODULE p.nothing.*; SELECT import('p.a'); SELECT x FROM log",
                "'b'\n'a'\n");
    assert_int_equal(heapsql_add_sql_package(h, "p", NULL, NULL, 0, 0), HEAPSQL_MISUSE);
    assert_ok(
        heapsql_add_sql_package(h, "p", (const char *[]){"a"}, (const char *[]){"DELETE FROM log"}, 1, 1));
    assert_rows(h, "INCLUDE PERFETTO MODULE p.a; SELECT x FROM log", "");
    assert_fails(h, "INCLUDE PERFETTO MODULE p.b", "unknown module 'p.b'");
    heapsql_close(h);
}

TEST(a_module_that_fails_is_poisoned)
{
    heapsql *h = open_empty();
    add_modules(h, "INCLUDE PERFETTO MODULE p.b", "INCLUDE PERFETTO MODULE p.a");
    assert_fails(h, "INCLUDE PERFETTO MODULE p.a", "cycle detected");
    assert_fails(h, "INCLUDE PERFETTO MODULE p.b", "poisoned");
    add_modules(h, "SELECT 1 WHERE 0; SELECT 1 AS suppress_query_output", "SELECT 1");
    assert_rows(h, "INCLUDE PERFETTO MODULE p.a", "");
    assert_fails(h, "INCLUDE PERFETTO MODULE p.b", "Included module returning values");
    heapsql_close(h);
}

TEST(a_traceback_leads_through_includes_and_macros)
{
    heapsql *h = open_empty();
    add_modules(h, "-- A\nCREATE PERFETTO MACRO m(e Expr) RETURNS Expr AS\n\t'\xc3\xa9' || nope || $e;",
                "INCLUDE PERFETTO MODULE p.a;\r\nSELECT m!(1);\r\n");
    assert_int_equal(run(h, "SELECT 1;\n INCLUDE PERFETTO MODULE p.b;"), HEAPSQL_SQL);
    assert_string_equal(heapsql_message(h), "Fully expanded statement\n"
                                            "    SELECT '\xc3\xa9' || nope || 1\n"
                                            "                  ^\n"
                                            "Traceback (most recent call last):\n"
                                            "  File \"stdin\" line 2 col 26\n"
                                            "     INCLUDE PERFETTO MODULE p.b;\n"
                                            "                             ^\n"
                                            "  Module include \"p.b\" line 2 col 8\n"
                                            "    SELECT m!(1);\n"
                                            "           ^\n"
                                            "  Module include \"p.a\" line 3 col 9, in macro \"m\"\n"
                                            "    \t'\xc3\xa9' || nope || $e;\n"
                                            "    \t       ^\n"
                                            "no such column: nope");
    heapsql_close(h);
}

TEST(a_cancelled_include_goes_on_where_it_stopped)
{
    heapsql *h = open_empty();
    add_cancel_function(h);
    add_modules(h, "CREATE PERFETTO VIEW first AS SELECT 1; INCLUDE PERFETTO MODULE p.b",
                "CREATE PERFETTO VIEW second AS SELECT 2; CREATE PERFETTO TABLE third AS " COUNTING(
                    50000) "SELECT i, cancel_if((SELECT x FROM wanted)) AS c FROM n");
    assert_rows(h, "CREATE TABLE wanted AS SELECT 1 AS x", "");
    assert_int_equal(run(h, "INCLUDE PERFETTO MODULE p.a"), HEAPSQL_CANCELLED);
    assert_fails(h, "SELECT * FROM third", "no such table");
    assert_rows(h,
                "DELETE FROM wanted; INCLUDE PERFETTO MODULE p.a; SELECT count(*) FROM first, second, third",
                "50000\n");
    heapsql_close(h);
}

TEST(calls_that_would_not_end_can_be_cancelled)
{
    heapsql *h = open_empty();
    add_cancel_function(h);
    assert_rows(h,
                "CREATE PERFETTO FUNCTION f(n LONG) RETURNS LONG AS"
                " SELECT iif($n = 0, cancel_if(1), f($n - 1) + f($n - 1));"
                "CREATE PERFETTO FUNCTION g() RETURNS TABLE(x LONG) AS SELECT f(99) AS x",
                "");
    assert_int_equal(run(h, "SELECT * FROM g()"), HEAPSQL_CANCELLED);
    assert_string_equal(heapsql_message(h), "cancelled");
    heapsql_close(h);
}

TEST(a_failed_statement_changes_nothing)
{
    heapsql *h = open_empty();
    assert_rows(h,
                "CREATE PERFETTO TABLE t AS SELECT 1 AS a;"
                "CREATE PERFETTO FUNCTION f() RETURNS LONG AS SELECT 2",
                "");
    assert_fails(h, "CREATE OR REPLACE PERFETTO TABLE t AS SELECT 1 AS a UNION ALL SELECT 'x'", "one type");
    assert_fails(h, "CREATE OR REPLACE PERFETTO VIEW t AS SELECT a FROM t", "circularly");
    assert_fails(h, "CREATE OR REPLACE PERFETTO VIEW t AS SELECT $x", "parameters are not allowed");
    assert_fails(h,
                 "CREATE OR REPLACE PERFETTO FUNCTION t(a LONG) RETURNS TABLE(in_a LONG) AS SELECT 1 AS in_a",
                 "duplicate column name");
    assert_fails(h, "CREATE OR REPLACE PERFETTO FUNCTION f() RETURNS LONG AS SELECT nope", "nope");
    assert_fails(h, "CREATE PERFETTO FUNCTION abs(x LONG) RETURNS LONG AS SELECT nope", "nope");
    assert_fails(h, "CREATE PERFETTO FUNCTION g() RETURNS LONG AS SELECT nope", "nope");
    assert_fails(h, "CREATE PERFETTO VIEW v AS SELECT g()", "no such function: g");
    assert_rows(h, "SELECT a, f(), abs(-3) FROM t; BEGIN; COMMIT", "1|2|3\n");
    heapsql_close(h);
}

TEST(a_table_that_is_being_read_is_not_replaced)
{
    heapsql *h = open_empty();
    heapsql_cursor *reader;
    assert_rows(h, "CREATE PERFETTO TABLE t AS " COUNTING(2) "SELECT i + 7 AS a FROM n", "");
    assert_ok(heapsql_query(h, "SELECT a FROM t", &reader));
    assert_int_equal(heapsql_step(reader), HEAPSQL_ROW);
    assert_fails(h, "CREATE OR REPLACE PERFETTO TABLE t AS SELECT 0 AS a", "locked");
    assert_int_equal(heapsql_step(reader), HEAPSQL_ROW);
    assert_int_equal(heapsql_column_integer(reader, 0), 8);
    heapsql_close(h);
}

static const char *create_large(const char *name)
{
    return format_text("CREATE PERFETTO TABLE %s AS " COUNTING(60000) "SELECT i * 0.5 AS r FROM n", name);
}

TEST(tables_count_against_the_memory_limit_until_they_are_dropped)
{
    heapsql *h = open_empty();
    h->env.memory_limit = hs_memory_used(&h->env) + 800000;
    assert_rows(h, create_large("t"), "");
    assert_int_equal(run(h, create_large("u")), HEAPSQL_NOMEM);
    assert_non_null(strstr(heapsql_message(h), "memory limit"));
    assert_rows(h, format_text("DROP TABLE t; BEGIN; %s; ROLLBACK", create_large("t")), "");
    assert_rows(h, format_text("%s; SELECT count(*) FROM u", create_large("u")), "60000\n");
    heapsql_close(h);
}

static const char *const definitions[] = {
    "INCLUDE PERFETTO MODULE p.a",
    "CREATE OR REPLACE PERFETTO MACRO m(e Expr) RETURNS Expr AS cast_int!($e)",
    "CREATE OR REPLACE PERFETTO TABLE t(a LONG, s STRING) AS SELECT m!(1.5) AS a, 'text' AS s",
    "CREATE OR REPLACE PERFETTO INDEX i ON t(a)",
    "CREATE OR REPLACE PERFETTO FUNCTION d(x ANY...) RETURNS LONG DELEGATES TO max",
    "CREATE OR REPLACE PERFETTO FUNCTION f(x LONG) RETURNS LONG AS SELECT d($x, a) FROM t",
    "SELECT create_view_function('g(x LONG)', 'y LONG', 'SELECT f($x) AS y')",
    "CREATE OR REPLACE PERFETTO VIEW v AS SELECT y, s FROM g(2), t",
    "SELECT * FROM v",
};

TEST(a_statement_that_ran_out_of_memory_can_be_run_again)
{
    heapsql *h = open_empty();
    add_modules(h, "CREATE PERFETTO TABLE included AS SELECT 1 AS a", "");
    for (size_t i = 0; i < HS_COUNT(definitions); i++) {
        heapsql_status status = HEAPSQL_NOMEM;
        for (uint64_t room = 0; status == HEAPSQL_NOMEM; room += 8) {
            h->env.memory_limit = hs_memory_used(&h->env) + room;
            status = run(h, definitions[i]);
        }
        assert_string_equal(status ? heapsql_message(h) : "", "");
    }
    h->env.memory_limit = 0;
    assert_rows(h, "SELECT * FROM v, included", "2|'text'|1\n");
    heapsql_close(h);
}

TEST(damaged_statements_fail_cleanly)
{
    static const char *const insertions[] = {"",    "(",   ")",        ",",     ";",   "!",  "'",
                                             "\"",  "[",   "$e",       " ",     ".",   "--", "/*",
                                             "m!(", "...", "\xc2\xa0", "m!(,)", "\xff"};
    heapsql *h = open_empty();
    add_modules(h, "", "");
    random_seed(1);
    for (unsigned round = 0; round < 3000; round++) {
        const char *sql = RANDOM_ITEM(definitions);
        for (uint32_t edits = random_below(3); edits; edits--) {
            size_t at = random_below(strlen(sql) + 1);
            size_t cut = random_below(HS_MIN(strlen(sql + at), 6) + 1);
            sql = format_text("%.*s%s%s", (int)at, sql, RANDOM_ITEM(insertions), sql + at + cut);
        }
        heapsql_status status = run(h, sql);
        if (status != HEAPSQL_OK && (status != HEAPSQL_SQL || !*heapsql_message(h)))
            fail_msg("status %d from %s", status, sql);
    }
    for (size_t i = 0; i < HS_COUNT(definitions); i++)
        assert_ok(run(h, definitions[i]));
    heapsql_close(h);
}

TEST(completeness_is_as_sqlite_sees_it)
{
    static const char *const pieces[] = {
        ";",  ";", ";",  "'",   "\"", "`",   "[",    "]",     "--",    "\n",        "/*",
        "*/", " ", "x ", "m!(", ")",  "$a ", "END ", "; END", "CASE ", "PERFETTO ",
    };
    static const char *const starts[] = {"", "SELECT ", "CREATE TRIGGER ", "EXPLAIN CREATE TEMP TRIGGER "};
    random_seed(2);
    for (unsigned round = 0; round < 20000; round++) {
        const char *sql = RANDOM_ITEM(starts);
        for (uint32_t count = random_below(7); count; count--)
            sql = format_text("%s%s", sql, RANDOM_ITEM(pieces));
        if (heapsql_is_complete(sql) != sqlite3_complete(sql))
            fail_msg("SQLite says %d of: %s", sqlite3_complete(sql), sql);
    }
    assert_true(heapsql_is_complete("CREATE PERFETTO MACRO m() RETURNS Expr AS 1;\xc2\xa0"));
}

static const char *random_value(unsigned column, uint32_t row, uint32_t spread)
{
    if (column == 0)
        return format_text("%" PRIu32, row * (spread % 3) / (1 + spread % 2)); /* Sorted; at times the row. */
    if (one_in(5))
        return "NULL";
    if (column == 1)
        return format_text("%" PRId64, one_in(20) ? random_integer() : random_below(spread));
    return format_text(column == 2 ? "'s%u'" : "%u.5", random_below(spread));
}

TEST(a_perfetto_table_answers_as_a_plain_one)
{
    static const char *const columns[] = {"a", "b", "c", "d"};
    static const char *const operators[] = {"=", "IS", "<", ">=", "<>"};
    heapsql *h = open_empty();
    for (uint64_t seed = 0; seed < 30; seed++) {
        random_seed(seed);
        uint32_t spread = 1 + random_below(30);
        struct hs_buffer sql = new_buffer();
        hs_buffer_add_text(&sql,
                           "DROP TABLE IF EXISTS plain; CREATE TABLE plain(a INT, b INT, c TEXT, d REAL);");
        for (uint32_t row = 0; row < seed * 3; row++)
            for (unsigned column = 0; column < 4; column++)
                hs_buffer_format(&sql, "%s%s%s", column ? ", " : "INSERT INTO plain VALUES (",
                                 random_value(column, row, spread), column == 3 ? ");" : "");
        hs_buffer_add_text(&sql, "CREATE OR REPLACE PERFETTO TABLE stored AS SELECT * FROM plain");
        assert_rows(h, text_of(&sql), "");
        assert_rows(h, "SELECT * FROM stored", query_rows(h, "SELECT * FROM plain"));
        for (unsigned round = 0; round < 8; round++) {
            const char *column = RANDOM_ITEM(columns);
            const char *join = format_text("SELECT x.a, y.* FROM t x JOIN t y ON x.%s %s y.%s", column,
                                           RANDOM_ITEM(operators), column);
            assert_same_lines(
                sorted_lines(
                    query_rows(h, format_text("WITH t AS NOT MATERIALIZED (SELECT * FROM stored) %s", join))),
                sorted_lines(query_rows(h, format_text("WITH t AS (SELECT * FROM plain) %s", join))), join);
        }
    }
    heapsql_close(h);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_module_runs_once_until_its_package_is_replaced),
        CASE(a_module_that_fails_is_poisoned),
        CASE(a_traceback_leads_through_includes_and_macros),
        CASE(a_cancelled_include_goes_on_where_it_stopped),
        CASE(calls_that_would_not_end_can_be_cancelled),
        CASE(a_failed_statement_changes_nothing),
        CASE(a_table_that_is_being_read_is_not_replaced),
        CASE(tables_count_against_the_memory_limit_until_they_are_dropped),
        CASE(a_statement_that_ran_out_of_memory_can_be_run_again),
        CASE(damaged_statements_fail_cleanly),
        CASE(completeness_is_as_sqlite_sees_it),
        CASE(a_perfetto_table_answers_as_a_plain_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
