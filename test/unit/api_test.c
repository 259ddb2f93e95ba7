/* The promises of include/heapsql.h. */
#include <pthread.h>
#include <unistd.h>

#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "testing.h"

static const char endless[] = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ";

static struct hs_bytes some_trace(uint32_t objects)
{
    random_seed(1);
    struct test_trace trace = new_trace();
    add_random_graphs(
        &trace, (struct graph_shape){.dumps = 1, .objects = objects, .objects_per_packet = objects / 3});
    return bytes_of(&trace.bytes);
}

static heapsql_cursor *start_query(heapsql *h, const char *sql)
{
    heapsql_cursor *cursor;
    assert_ok(heapsql_query(h, sql, &cursor));
    return cursor;
}

static int64_t step_to_integer(heapsql_cursor *cursor)
{
    assert_int_equal(heapsql_step(cursor), HEAPSQL_ROW);
    return heapsql_column_integer(cursor, 0);
}

TEST(a_handle_without_input_has_empty_tables)
{
    heapsql *h;
    assert_string_equal(heapsql_version(), HEAPSQL_VERSION);
    assert_ok(heapsql_open(NULL, &h));
    assert_string_equal(heapsql_message(h), "");
    assert_ok(heapsql_finish(h));
    assert_rows(h, "SELECT count(*) FROM heap_graph_object; SELECT * FROM trace_bounds", "0\n0|0\n");
    heapsql_close(h);
}

TEST(options_are_read_only_as_far_as_their_size_says)
{
    heapsql *h;
    size_t *older = scratch_array(1, sizeof *older);
    *older = offsetof(struct heapsql_options, memory_limit);
    assert_ok(heapsql_open((const struct heapsql_options *)older, &h));
    assert_ok(try_load(h, some_trace(10)));
    heapsql_close(h);

    struct heapsql_options newer[2] = {{.size = sizeof newer, .memory_limit = 1}};
    assert_ok(heapsql_open(newer, &h));
    assert_int_equal(try_load(h, some_trace(10)), HEAPSQL_NOMEM);
    heapsql_close(h);

    assert_int_equal(heapsql_open(&(struct heapsql_options){0}, &h), HEAPSQL_MISUSE);
    assert_null(h);
}

TEST(calls_out_of_order_are_refused_and_do_no_harm)
{
    struct hs_bytes trace = some_trace(10);
    heapsql *h = open_handle(0);
    heapsql_cursor *cursor;
    assert_ok(heapsql_feed(h, trace.data, 5));
    assert_int_equal(heapsql_query(h, "SELECT 1", &cursor), HEAPSQL_MISUSE);
    assert_null(cursor);
    assert_int_equal(heapsql_load_path(h, "Makefile"), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_feed(h, NULL, 1), HEAPSQL_MISUSE);
    assert_ok(heapsql_feed(h, NULL, 0));
    assert_ok(try_load(h, hs_skip(trace, 5)));
    assert_int_equal(heapsql_feed(h, trace.data, trace.size), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_finish(h), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_query(h, NULL, &cursor), HEAPSQL_MISUSE);
    assert_int_equal(query_integer(h, "SELECT count(*) FROM heap_graph"), 1);
    heapsql_close(h);

    int fd = open_temporary_file(trace);
    h = open_handle(0);
    assert_ok(heapsql_load_fd(h, fd));
    assert_int_equal(heapsql_load_fd(h, fd), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_feed(h, trace.data, trace.size), HEAPSQL_MISUSE);
    assert_ok(heapsql_finish(h));
    heapsql_close(h);
    assert_ok(close(fd));
}

TEST(null_handles_and_cursors_are_refused_or_ignored)
{
    assert_int_equal(heapsql_open(NULL, NULL), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_finish(NULL), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_step(NULL), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_next_statement(NULL), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_bind_integer(NULL, 1, 1), HEAPSQL_MISUSE);
    assert_non_null(heapsql_message(NULL));
    heapsql_cursor_close(NULL);
    heapsql_close(NULL);
}

static void assert_stays_failed(heapsql *h, heapsql_status status, const char *message)
{
    heapsql_cursor *cursor;
    assert_string_equal(heapsql_message(h), message);
    assert_int_equal(heapsql_feed(h, "\n", 1), status);
    assert_int_equal(heapsql_load_path(h, "Makefile"), status);
    assert_int_equal(heapsql_finish(h), status);
    assert_int_equal(heapsql_query(h, "SELECT 1", &cursor), status);
    assert_string_equal(heapsql_message(h), message);
    heapsql_close(h);
}

TEST(a_failed_load_is_final)
{
    static const char *const paths[][2] = {
        {"no/such/file", "cannot open: No such file or directory"},
        {"Makefile/.", "cannot open: Not a directory"},
    };
    for (size_t i = 0; i < HS_COUNT(paths); i++) {
        heapsql *h = open_handle(0);
        assert_int_equal(heapsql_load_path(h, paths[i][0]), HEAPSQL_IO);
        assert_stays_failed(h, HEAPSQL_IO, paths[i][1]);
    }
}

struct watcher {
    heapsql *h;
    unsigned calls, cancel_at;
    heapsql_stage stage;
    uint64_t done[2], total[2]; /* By stage. */
};

static void watch(void *context, heapsql_stage stage, uint64_t done, uint64_t total)
{
    struct watcher *watcher = context;
    assert_in_range(stage, watcher->stage, HEAPSQL_STAGE_BUILD);
    assert_in_range(done, watcher->done[stage], total ? total : UINT64_MAX);
    watcher->stage = stage;
    watcher->done[stage] = done;
    watcher->total[stage] = total;
    if (++watcher->calls == watcher->cancel_at)
        heapsql_cancel(watcher->h);
}

static heapsql *open_watched(struct watcher *watcher)
{
    struct heapsql_options options = {.size = sizeof options, .progress = watch, .progress_context = watcher};
    assert_ok(heapsql_open(&options, &watcher->h));
    return watcher->h;
}

TEST(progress_rises_to_its_total)
{
    struct hs_bytes trace = some_trace(20000);
    int fd = open_temporary_file(trace);
    struct watcher watcher = {0};
    assert_ok(heapsql_load_fd(open_watched(&watcher), fd));
    assert_true(watcher.calls > 1);
    assert_int_equal(watcher.done[HEAPSQL_STAGE_READ], trace.size);
    assert_int_equal(watcher.total[HEAPSQL_STAGE_READ], trace.size);
    assert_ok(heapsql_finish(watcher.h));
    assert_int_equal(watcher.stage, HEAPSQL_STAGE_BUILD);
    assert_int_equal(watcher.done[HEAPSQL_STAGE_BUILD], watcher.total[HEAPSQL_STAGE_BUILD]);
    heapsql_close(watcher.h);
    close(fd);
}

TEST(a_load_can_be_cancelled_at_every_report_of_progress)
{
    struct hs_bytes trace = some_trace(20000);
    struct watcher whole = {0};
    assert_ok(try_load(open_watched(&whole), trace));
    assert_int_equal(whole.total[HEAPSQL_STAGE_READ], 0);
    heapsql_close(whole.h);
    for (unsigned call = 1; call <= whole.calls; call++) {
        struct watcher watcher = {.cancel_at = call};
        assert_int_equal(try_load(open_watched(&watcher), trace), HEAPSQL_CANCELLED);
        assert_stays_failed(watcher.h, HEAPSQL_CANCELLED, "cancelled");
    }
}

static void *cancel_soon(void *h)
{
    usleep(20000);
    heapsql_cancel(h);
    return NULL;
}

TEST(another_thread_can_cancel_a_load_from_a_silent_pipe)
{
    int ends[2];
    assert_ok(pipe(ends));
    heapsql *h = open_handle(0);
    pthread_t thread;
    assert_ok(pthread_create(&thread, NULL, cancel_soon, h));
    assert_int_equal(heapsql_load_fd(h, ends[0]), HEAPSQL_CANCELLED);
    pthread_join(thread, NULL);
    heapsql_close(h);
    close(ends[0]);
    close(ends[1]);
}

TEST(another_thread_can_cancel_an_endless_query)
{
    heapsql *h = load_bytes(some_trace(10));
    heapsql_cursor *cursor = start_query(h, format_text("%s SELECT count(*) FROM n", endless));
    pthread_t thread;
    assert_ok(pthread_create(&thread, NULL, cancel_soon, h));
    assert_int_equal(heapsql_step(cursor), HEAPSQL_CANCELLED);
    pthread_join(thread, NULL);
    assert_string_equal(heapsql_message(h), "cancelled");
    assert_int_equal(query_integer(h, "SELECT count(*) FROM heap_graph"), 1);
    assert_int_equal(heapsql_step(cursor), HEAPSQL_CANCELLED);
    heapsql_close(h);
}

TEST(cancel_stops_every_query_under_way_and_no_later_one)
{
    heapsql *h = load_bytes(some_trace(10));
    heapsql_cursor *stepped = start_query(h, "VALUES (1), (2)");
    heapsql_cursor *script = start_query(h, "SELECT 1; SELECT 2");
    heapsql_cursor *waiting = start_query(h, "SELECT 1");
    assert_int_equal(step_to_integer(stepped), 1);
    heapsql_cancel(h);
    assert_int_equal(heapsql_step(stepped), HEAPSQL_CANCELLED);
    assert_int_equal(heapsql_next_statement(script), HEAPSQL_CANCELLED);
    assert_int_equal(query_integer(h, "SELECT count(*) FROM heap_graph"), 1);
    assert_int_equal(heapsql_step(waiting), HEAPSQL_CANCELLED);
    heapsql_close(h);
}

TEST(a_script_runs_one_statement_at_a_time)
{
    heapsql *h = load_bytes(some_trace(10));
    heapsql_cursor *cursor = start_query(
        h, format_text("CREATE TABLE t(x); ; %s SELECT i FROM n; INSERT INTO t VALUES (1), (2) RETURNING x;"
                       "SELECT 1; DROP TABLE t -- never reached",
                       endless));
    assert_int_equal(heapsql_column_count(cursor), 0);
    assert_ok(heapsql_next_statement(cursor));
    assert_int_equal(step_to_integer(cursor), 1);
    assert_ok(heapsql_next_statement(cursor));
    assert_ok(heapsql_next_statement(cursor));
    heapsql_cursor_close(cursor);

    cursor = start_query(h, "SELECT sum(x) FROM t; -- the end");
    assert_int_equal(step_to_integer(cursor), 3);
    for (int i = 0; i < 2; i++)
        assert_int_equal(heapsql_step(cursor), HEAPSQL_DONE);
    for (int i = 0; i < 2; i++)
        assert_int_equal(heapsql_next_statement(cursor), HEAPSQL_DONE);
    assert_int_equal(heapsql_query(h, " ; -- nothing", &cursor), HEAPSQL_SQL);
    assert_null(cursor);
    heapsql_close(h);
}

TEST(a_failed_statement_ends_its_script_and_says_where_it_is)
{
    heapsql *h = load_bytes(some_trace(10));
    heapsql_cursor *cursor;
    assert_ok(heapsql_query_named(h, "leaks.sql", "SELECT 1;\nSELECT nonsense;\nSELECT 3", &cursor));
    assert_int_equal(heapsql_next_statement(cursor), HEAPSQL_SQL);
    const char *message = format_text("%s", heapsql_message(h));
    assert_non_null(strstr(message, "\"leaks.sql\" line 2 col 8"));
    assert_non_null(strstr(message, "no such column: nonsense"));
    assert_int_equal(heapsql_finish(h), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_step(cursor), HEAPSQL_SQL);
    assert_int_equal(heapsql_next_statement(cursor), HEAPSQL_SQL);
    heapsql_cursor_close(cursor);
    assert_string_equal(heapsql_message(h), message);
    heapsql_close(h);
}

TEST(complete_statements_are_told_from_open_ones)
{
    assert_true(heapsql_is_complete("SELECT 1; -- done"));
    assert_false(heapsql_is_complete("SELECT 1"));
    assert_false(heapsql_is_complete("SELECT ';"));
    assert_false(heapsql_is_complete(NULL));
}

TEST(bound_values_are_copied_and_come_back_with_their_types)
{
    heapsql *h = load_bytes(some_trace(10));
    heapsql_cursor *cursor = start_query(h, "SELECT ? AS first, ?, ?, ?, ?");
    char bytes[] = "a\0\xff";
    assert_ok(heapsql_bind_integer(cursor, 1, INT64_MIN));
    assert_ok(heapsql_bind_real(cursor, 2, 4.5));
    assert_ok(heapsql_bind_text(cursor, 3, bytes, 3));
    assert_ok(heapsql_bind_blob(cursor, 4, bytes, 2));
    assert_int_equal(heapsql_bind_integer(cursor, 0, 1), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_bind_integer(cursor, 6, 1), HEAPSQL_MISUSE);
    bytes[0] = 'b';
    assert_int_equal(heapsql_column_type(cursor, 0), HEAPSQL_NULL);
    assert_int_equal(step_to_integer(cursor), INT64_MIN);
    assert_int_equal(heapsql_bind_integer(cursor, 1, 1), HEAPSQL_MISUSE);

    static const heapsql_type types[] = {HEAPSQL_INTEGER, HEAPSQL_REAL, HEAPSQL_TEXT,
                                         HEAPSQL_BLOB,    HEAPSQL_NULL, HEAPSQL_NULL};
    for (int column = 0; column < (int)HS_COUNT(types); column++)
        assert_int_equal(heapsql_column_type(cursor, column), types[column]);
    size_t size;
    assert_true(heapsql_column_real(cursor, 1) == 4.5);
    assert_string_equal(heapsql_column_text(cursor, 1, NULL), "4.5");
    assert_memory_equal(heapsql_column_text(cursor, 2, &size), "a\0\xff", 4);
    assert_int_equal(size, 3);
    assert_memory_equal(heapsql_column_blob(cursor, 3, &size), "a", 2);
    assert_int_equal(size, 2);
    assert_null(heapsql_column_text(cursor, -1, &size));
    assert_int_equal(size, 0);
    assert_string_equal(heapsql_column_name(cursor, 0), "first");
    assert_null(heapsql_column_name(cursor, 5));
    assert_int_equal(heapsql_step(cursor), HEAPSQL_DONE);
    assert_int_equal(heapsql_column_integer(cursor, 0), 0);
    heapsql_close(h);
}

TEST(cursors_on_one_table_do_not_disturb_each_other)
{
    enum { CURSORS = 4, ROWS = 20 };
    heapsql *h = load_bytes(some_trace(2 * ROWS));
    heapsql_cursor *cursors[CURSORS];
    for (int i = 0; i < CURSORS; i++) {
        /* The first ones scan, and are still at it when a later one builds the index. */
        cursors[i] = start_query(h, "SELECT id FROM heap_graph_object WHERE reachable = 0");
        assert_int_equal(step_to_integer(cursors[i]), 0);
    }
    heapsql_cursor_close(cursors[1]);
    for (int row = 1; row < ROWS; row++)
        for (int i = 0; i < CURSORS; i++)
            if (i != 1)
                assert_int_equal(step_to_integer(cursors[i]), row);
    heapsql_close(h);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_handle_without_input_has_empty_tables),
        CASE(options_are_read_only_as_far_as_their_size_says),
        CASE(calls_out_of_order_are_refused_and_do_no_harm),
        CASE(null_handles_and_cursors_are_refused_or_ignored),
        CASE(a_failed_load_is_final),
        CASE(progress_rises_to_its_total),
        CASE(a_load_can_be_cancelled_at_every_report_of_progress),
        CASE(another_thread_can_cancel_a_load_from_a_silent_pipe),
        CASE(another_thread_can_cancel_an_endless_query),
        CASE(cancel_stops_every_query_under_way_and_no_later_one),
        CASE(a_script_runs_one_statement_at_a_time),
        CASE(a_failed_statement_ends_its_script_and_says_where_it_is),
        CASE(complete_statements_are_told_from_open_ones),
        CASE(bound_values_are_copied_and_come_back_with_their_types),
        CASE(cursors_on_one_table_do_not_disturb_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
