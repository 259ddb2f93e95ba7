/* Sessions share a trace and what is worked out from it, and nothing else. `make sanitize` runs this under
 * ThreadSanitizer too. */
#include <pthread.h>
#include <semaphore.h>
#include <zlib.h>

#include "analysis/derived.h"
#include "api/handle.h"
#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "random_profile.h"
#include "small_hprof.h"
#include "tables/trace.h"
#include "testing.h"

enum { THREADS = 8, STRINGS = 400, CANCELS = 60 };

static heapsql *load_mixed_trace(uint64_t memory_limit)
{
    random_seed(1);
    struct test_trace trace = new_trace();
    for (uint32_t heap = 0; heap < 2; heap++)
        add_random_profile(&trace,
                           (struct profile_shape){.frames = 20, .stacks = 40, .dumps = 4, .heap = heap});
    add_random_graphs(
        &trace, (struct graph_shape){.dumps = 2, .objects = 500, .objects_per_packet = 200, .roots = 8});
    const struct hs_bytes files[] = {bytes_of(&trace.bytes), small_hprof(STRINGS)};
    heapsql *h = open_handle(memory_limit);
    for (size_t i = 0; i < HS_COUNT(files); i++) {
        assert_ok(heapsql_begin_file(h, "file", 0));
        assert_ok(heapsql_feed(h, files[i].data, files[i].size));
    }
    assert_ok(heapsql_finish(h));
    return h;
}

static heapsql *open_session(heapsql *h)
{
    heapsql *session;
    assert_ok(heapsql_open_session(h, &session));
    return session;
}

static const char *const scripts[] = {
    "SELECT id, reachable, root_distance FROM heap_graph_object",
    "SELECT * FROM heap_graph_retained_object",
    "SELECT * FROM heap_graph_retained_class",
    ("INCLUDE PERFETTO MODULE android.memory.heap_graph.dominator_tree; SELECT * FROM "
     "heap_graph_dominator_tree"),
    "INCLUDE PERFETTO MODULE android.memory.heap_graph.class_tree; SELECT * FROM _heap_graph_class_tree",
    "SELECT p.* FROM heap_graph_object o, heap_graph_root_path(o.id) p WHERE o.id % 7 = 0",
    "SELECT p.* FROM heap_graph_object o, heap_graph_object_path(o.id) p WHERE o.id % 5 = 0",
    "SELECT * FROM heap_graph_path_tree",
    "SELECT * FROM heap_graph_class_paths('App$$Lambda')",
    "SELECT f.* FROM heap_graph g, experimental_flamegraph('graph', g.ts, NULL, g.upid, NULL, NULL) f",
    "SELECT * FROM heap_graph_object_data",
    "SELECT * FROM heap_graph_primitive",
    "SELECT * FROM heap_graph_duplicate_string",
    "SELECT * FROM heap_graph_field_waste",
    ("SELECT count(*) FROM heap_graph_duplicate_string CROSS JOIN heap_graph_object_data ON value_string = "
     "value"),
    "SELECT count(*) FROM heap_graph_object o CROSS JOIN heap_graph_reference r ON owned_id = o.id",
    "SELECT id FROM heap_graph_class ORDER BY name, id",
    "SELECT * FROM heap_profile_flame_tree",
    "SELECT * FROM heap_profile_function WHERE is_last_dump = 1",
    "SELECT * FROM heap_profile_library",
    "SELECT * FROM heapsql_column",
    ("CREATE OR REPLACE PERFETTO TABLE names AS SELECT 'App$$Lambda' AS name UNION ALL SELECT 'table'"
     "  UNION ALL SELECT 'name ' || id FROM heap_graph_class;"
     "SELECT count(*) FROM names CROSS JOIN heap_graph_retained_class ON class_name = name;"
     "SELECT count(*) FROM heapsql_table CROSS JOIN names ON names.name = kind"),
};

enum { SCRIPTS = HS_COUNT(scripts) };

/* The support code is for one thread, so this keeps to the public calls. HEAPSQL_DONE is success. */
static heapsql_status hash_rows(heapsql *h, const char *sql, uint64_t *hash)
{
    *hash = HS_FNV_START;
    heapsql_cursor *cursor;
    heapsql_status status = heapsql_query(h, sql, &cursor);
    while (status == HEAPSQL_OK) {
        while (heapsql_step(cursor) == HEAPSQL_ROW)
            for (int i = 0; i < heapsql_column_count(cursor); i++)
                *hash = hs_fnv(*hash + 1, hs_text(heapsql_column_text(cursor, i, NULL)));
        status = heapsql_next_statement(cursor);
    }
    heapsql_cursor_close(cursor);
    return status;
}

struct worker {
    heapsql *session;
    size_t first_script;
    pthread_t thread;
    heapsql_status statuses[SCRIPTS];
    uint64_t answers[SCRIPTS];
};

static void *run_scripts(void *data)
{
    struct worker *worker = data;
    for (size_t turn = 0; turn < SCRIPTS; turn++) {
        size_t i = (worker->first_script + turn) % SCRIPTS;
        do
            worker->statuses[i] = hash_rows(worker->session, scripts[i], &worker->answers[i]);
        while (worker->statuses[i] == HEAPSQL_CANCELLED);
    }
    return NULL;
}

static void check_threads(uint64_t memory_limit, const uint64_t *expected)
{
    heapsql *h = load_mixed_trace(memory_limit);
    struct worker workers[THREADS];
    for (size_t i = 0; i < THREADS; i++) /* Pairs start at one script, and so want its parts at once. */
        workers[i] =
            (struct worker){.session = open_session(h), .first_script = i / 2 * 2 * SCRIPTS / THREADS};
    for (size_t i = 0; i < THREADS; i++)
        assert_ok(pthread_create(&workers[i].thread, NULL, run_scripts, &workers[i]));
    heapsql_close(h);
    for (size_t i = 0; i < CANCELS; i++) {
        heapsql_cancel(workers[2 * i % THREADS].session);
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        heapsql_close(workers[i].session);
    }
    for (size_t i = 0; i < THREADS; i++)
        for (size_t script = 0; script < SCRIPTS; script++)
            if (workers[i].statuses[script] != HEAPSQL_DONE || workers[i].answers[script] != expected[script])
                fail_msg("thread %zu differs, with status %d, in %s", i, workers[i].statuses[script],
                         scripts[script]);
}

TEST(eight_threads_get_the_answers_of_one)
{
    heapsql *h = load_mixed_trace(0);
    uint64_t expected[SCRIPTS];
    for (size_t i = 0; i < SCRIPTS; i++)
        if (hash_rows(h, scripts[i], &expected[i]) != HEAPSQL_DONE || expected[i] == HS_FNV_START)
            fail_msg("no rows: %s\n%s", scripts[i], heapsql_message(h));
    heapsql_close(h);
    check_threads(0, expected);
    check_threads(1 << 30, expected);
}

/* A part whose first builder stops until it is told how to end. */
static struct {
    sem_t has_begun, may_end;
    hs_status outcome;
    int builds;
} gate;

static hs_status build_at_gate(struct hs_derivation derivation, void *result)
{
    (void)derivation;
    *(int *)result = ++gate.builds;
    if (gate.builds > 1)
        return HS_OK;
    sem_post(&gate.has_begun);
    sem_wait(&gate.may_end);
    return gate.outcome;
}

struct asker {
    heapsql *session;
    pthread_t thread;
    hs_status status;
    const int *build;
};

static void *ask(void *data)
{
    static const struct hs_derived_kind kind = {sizeof(int), build_at_gate, "gate"};
    struct asker *asker = data;
    asker->status = hs_derive(&asker->session->store, &kind, &asker->build);
    return NULL;
}

static void check_waiting(hs_status outcome)
{
    enum { BUILDER, CANCELLED, PATIENT, ASKERS };
    gate.outcome = outcome;
    gate.builds = 0;
    sem_init(&gate.has_begun, 0, 0);
    sem_init(&gate.may_end, 0, 0);
    heapsql *h = load_bytes(small_hprof(1));
    struct asker askers[ASKERS];
    for (size_t i = 0; i < ASKERS; i++) {
        askers[i] = (struct asker){open_session(h)};
        assert_ok(pthread_create(&askers[i].thread, NULL, ask, &askers[i]));
        if (i == BUILDER)
            sem_wait(&gate.has_begun);
    }
    heapsql_cancel(askers[CANCELLED].session);
    pthread_join(askers[CANCELLED].thread, NULL);
    assert_int_equal(askers[CANCELLED].status, HS_CANCELLED);
    sem_post(&gate.may_end);
    pthread_join(askers[BUILDER].thread, NULL);
    pthread_join(askers[PATIENT].thread, NULL);
    assert_int_equal(askers[BUILDER].status, outcome);
    assert_ok(askers[PATIENT].status);
    assert_int_equal(*askers[PATIENT].build, outcome == HS_OK ? 1 : 2);
    for (size_t i = 0; i < ASKERS; i++)
        heapsql_close(askers[i].session);
    heapsql_close(h);
}

TEST(a_part_is_built_once_unless_that_fails_and_waiting_can_be_cancelled)
{
    check_waiting(HS_OK);
    check_waiting(HS_CANCELLED);
    check_waiting(HS_NOMEM);
}

TEST(parts_outlast_the_session_that_built_them_and_nothing_else_does)
{
    heapsql *h = load_mixed_trace(0);
    uint32_t strings = h->store.strings.entries.count;
    uint64_t with_parts = 0;
    for (int turn = 0; turn < 2; turn++) {
        heapsql *session = open_session(h);
        for (size_t i = 0; i < SCRIPTS; i++)
            query_rows(session, scripts[i]);
        query_rows(
            session,
            format_text("CREATE PERFETTO TABLE t AS SELECT 'turn %d ' || id AS a FROM heap_graph_object",
                        turn));
        heapsql_close(session);
        with_parts = turn ? with_parts : hs_memory_used(&h->env);
        assert_int_equal(hs_memory_used(&h->env), with_parts);
    }
    assert_int_equal(h->store.strings.entries.count, strings);
    assert_non_null(hs_trace_finished_part(&h->store, "strong_dominators"));
    assert_non_null(hs_trace_finished_part(&h->store, "heap_graph_reference.owned_id"));
    assert_rows(h, "SELECT count FROM heap_graph_duplicate_string WHERE value = 'text 7'", "8\n");
    heapsql_close(h);
}

TEST(a_session_knows_how_its_input_was_packed)
{
    struct hs_bytes dump = small_hprof(1);
    uint8_t packed[1 << 16];
    z_stream stream = {.next_in = (Bytef *)dump.data,
                       .avail_in = (uInt)dump.size,
                       .next_out = packed,
                       .avail_out = sizeof packed};
    enum { GZIP_WINDOW = MAX_WBITS + 16 };
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, GZIP_WINDOW, 1, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    heapsql *h = open_handle(0);
    assert_ok(heapsql_feed(h, packed, stream.total_out));
    deflateEnd(&stream);
    assert_ok(heapsql_finish(h));
    heapsql *session = open_session(h);
    heapsql_close(h);
    assert_int_equal(heapsql_input_packing(session), HEAPSQL_COMPRESSED);
    heapsql_close(session);
}

TEST(annotating_needs_the_only_session_and_strands_no_memory)
{
    heapsql *first = load_mixed_trace(0);
    uint64_t used = hs_memory_used(&first->env);
    heapsql *h = open_session(first);
    assert_int_equal(heapsql_annotate(h, NULL, 0), HEAPSQL_MISUSE);
    assert_string_equal(heapsql_message(h), "close the trace's other sessions first");
    heapsql_close(first);
    for (int turn = 0; turn < 2; turn++) {
        for (size_t i = 0; i < SCRIPTS; i++)
            query_rows(h, scripts[i]);
        assert_ok(heapsql_annotate(h, NULL, 0));
        assert_int_equal(hs_memory_used(&h->env), used);
    }
    heapsql_close(h);
}

TEST(a_text_is_found_whether_a_session_or_a_part_had_it_first)
{
    static const char table[] = "CREATE PERFETTO TABLE t AS SELECT 'App$$Lambda' AS name";
    static const char part[] =
        "SELECT self_count FROM heap_graph_path_tree WHERE class_name = 'App$$Lambda';"
        "SELECT self_count FROM heap_graph_path_tree WHERE field_name = 'App$$Lambda.arg$1'";
    for (int is_table_first = 0; is_table_first < 2; is_table_first++) {
        heapsql *h = load_bytes(small_hprof(3));
        assert_rows(h, format_text("%s; %s", is_table_first ? table : part, is_table_first ? part : table),
                    "3\n3\n");
        assert_rows(h,
                    "CREATE PERFETTO TABLE u AS SELECT name FROM t UNION ALL SELECT class_name FROM "
                    "heap_graph_path_tree;"
                    "SELECT count(*) FROM u WHERE name = 'App$$Lambda'",
                    "2\n");
        heapsql_close(h);
    }
}

TEST(sessions_count_against_one_memory_limit_with_what_sqlite_holds)
{
    static const char fill[] =
        "CREATE TABLE t AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 20000)"
        "SELECT zeroblob(1000) FROM n";
    heapsql *h = load_mixed_trace(28 << 20);
    heapsql *session = open_session(h);
    const char *rows;
    assert_ok(try_query(session, fill, &rows));
    assert_int_equal(try_query(h, fill, &rows), HEAPSQL_NOMEM);
    assert_string_equal(heapsql_message(h), "the memory limit of 28 MiB is not enough");
    assert_string_equal(heapsql_message(session), "");
    heapsql_close(session);
    assert_ok(try_query(h, fill, &rows));

    h->env.memory_limit = hs_memory_used(&h->env);
    assert_int_equal(heapsql_open_session(h, &session), HEAPSQL_NOMEM);
    assert_null(session);
    assert_non_null(strstr(heapsql_message(h), "the memory limit of"));
    heapsql_close(h);
}

static heapsql *load_with_additions(void)
{
    heapsql *h = load_bytes(small_hprof(1));
    assert_ok(heapsql_attach(h, "b", load_bytes(small_hprof(2))));
    assert_ok(heapsql_attach(h, "c", load_bytes(small_hprof(3))));
    assert_ok(heapsql_add_sql_package(h, "own", (const char *[]){"one"},
                                      (const char *[]){"CREATE PERFETTO TABLE one AS SELECT 1 AS a"}, 1, 0));
    query_rows(h, "CREATE TABLE t(a)");
    return h;
}

#define COUNT_STRINGS(prefix) "SELECT count(value_string) FROM " prefix "heap_graph_object_data;"

TEST(a_session_starts_with_the_packages_and_attachments_but_not_the_tables)
{
    heapsql *h = load_with_additions();
    heapsql *session = open_session(h);
    heapsql_close(h);
    assert_rows(session, COUNT_STRINGS("") COUNT_STRINGS("b_") COUNT_STRINGS("c_"), "1\n2\n3\n");
    assert_rows(session, "INCLUDE PERFETTO MODULE own.one; SELECT a FROM one; CREATE TABLE t(a)", "1\n");
    heapsql_close(session);

    h = open_handle(0);
    assert_int_equal(heapsql_open_session(h, &session), HEAPSQL_MISUSE);
    heapsql_close(h);
}

TEST(a_private_session_has_no_additions_and_is_cancelled_with_its_caller)
{
    heapsql *h = load_with_additions();
    heapsql *session;
    heapsql *before;
    const char *rows;
    assert_null(hs_handle_find_attached(h, "d"));
    assert_null(hs_handle_find_attached(hs_handle_find_attached(h, "c"), "b"));
    assert_ok(hs_handle_open_private(h, h, &session));
    assert_ok(hs_handle_open_private(hs_handle_find_attached(h, "C"), h, &before));
    assert_ok(heapsql_attach(session, "b", before));
    assert_rows(session, COUNT_STRINGS("") COUNT_STRINGS("b_"), "1\n3\n");
    assert_int_equal(try_query(session, "INCLUDE PERFETTO MODULE own.one", &rows), HEAPSQL_SQL);
    heapsql_cancel(h);
    assert_int_equal(try_query(session, "SELECT 1", &rows), HEAPSQL_CANCELLED);
    hs_handle_begin_work(h);
    assert_rows(session, "SELECT 1", "1\n");
    heapsql_close(session);
    heapsql_close(h);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(eight_threads_get_the_answers_of_one),
        CASE(a_part_is_built_once_unless_that_fails_and_waiting_can_be_cancelled),
        CASE(parts_outlast_the_session_that_built_them_and_nothing_else_does),
        CASE(a_session_knows_how_its_input_was_packed),
        CASE(annotating_needs_the_only_session_and_strands_no_memory),
        CASE(a_text_is_found_whether_a_session_or_a_part_had_it_first),
        CASE(sessions_count_against_one_memory_limit_with_what_sqlite_holds),
        CASE(a_session_starts_with_the_packages_and_attachments_but_not_the_tables),
        CASE(a_private_session_has_no_additions_and_is_cancelled_with_its_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
