/* The exports, through their public calls. */
#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "heapsql.h"
#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "random_profile.h"
#include "testing.h"

#define STACKS "main 4\nmain;work 2.5\n"

struct gathered {
    struct hs_buffer bytes, names, warnings; /* The bytes are those of the last file. */
    int error;                               /* What writing gives. */
    heapsql *cancelled;                      /* By the first write. */
    int writes;
    struct heapsql_output output;
};

static int gather_bytes(void *context, const void *data, size_t size)
{
    struct gathered *gathered = context;
    gathered->writes++;
    heapsql_cancel(gathered->cancelled);
    hs_buffer_add(&gathered->bytes, hs_bytes_at(data, size));
    return gathered->error;
}

static int gather_name(void *context, const char *name)
{
    struct gathered *gathered = context;
    hs_buffer_reset(&gathered->bytes);
    hs_buffer_format(&gathered->names, "%s\n", name);
    return 0;
}

static void gather_warning(void *context, const char *message)
{
    hs_buffer_format(&((struct gathered *)context)->warnings, "%s\n", message);
}

static struct gathered *gather(void)
{
    struct gathered *gathered = scratch_array(1, sizeof *gathered);
    gathered->bytes = gathered->names = gathered->warnings = new_buffer();
    gathered->output =
        (struct heapsql_output){sizeof gathered->output, gathered, gather_bytes, gather_name, gather_warning};
    return gathered;
}

#define OPTIONS(...) (&(struct heapsql_export_options){sizeof(struct heapsql_export_options), __VA_ARGS__})

static const char *collapsed(heapsql *h, const struct heapsql_export_options *options)
{
    struct gathered *out = gather();
    assert_ok(heapsql_export_collapsed(h, options, &out->output));
    return sorted_lines(text_of(&out->bytes));
}

static heapsql *load_both_kinds(void)
{
    random_seed(1);
    struct test_trace trace = new_trace();
    add_random_profile(&trace, (struct profile_shape){.frames = 10, .stacks = 10, .dumps = 3});
    add_random_graphs(&trace,
                      (struct graph_shape){.dumps = 1, .objects = 200, .objects_per_packet = 50, .roots = 9});
    return load_bytes(bytes_of(&trace.bytes));
}

/* Loads an export again, and gives the answer to `sql`. */
static int64_t ask_export(struct hs_bytes exported, const char *sql)
{
    heapsql *h = load_bytes(exported);
    int64_t answer = query_integer(h, sql);
    heapsql_close(h);
    return answer;
}

static void assert_fails(heapsql *h, heapsql_status status, heapsql_status expected, const char *message)
{
    assert_int_equal(status, expected);
    assert_string_equal(heapsql_message(h), message);
}

/* The name of a file that does not exist. */
static const char *unused_path(void)
{
    const char *folder = getenv("TMPDIR");
    char *path = (char *)format_text("%s/heapsql-export-XXXXXX", folder ? folder : "/tmp");
    assert_ok(close(mkstemp(path)));
    assert_ok(unlink(path));
    return path;
}

static const char *file_of(const char *text)
{
    const char *path = unused_path();
    FILE *file = fopen(path, "wx");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return path;
}

static const char *const stats[] = {"java_heap_stats"};

TEST(collapsed_stacks_come_back_as_they_were)
{
    heapsql *h = load_bytes(hs_text(STACKS));
    assert_string_equal(collapsed(h, NULL), STACKS);
    heapsql_close(h);
}

TEST(collapsed_stacks_add_up_to_what_is_chosen)
{
    static const char sum[] = "SELECT CAST(sum(value) AS INTEGER) FROM aggregate_sample";
    heapsql *h = load_both_kinds();
    assert_int_equal(ask_export(hs_text(collapsed(h, OPTIONS(HEAPSQL_DUMPS_JAVA_HEAP, .count = 1))), sum),
                     query_integer(h, "SELECT count(type_id) FROM heap_graph_object WHERE reachable"));
    int64_t first = query_integer(h, "SELECT min(ts) FROM heap_profile_allocation");
    const char *by_number = collapsed(h, OPTIONS(HEAPSQL_DUMPS_ALLOC, .dump = 1, .total = 1));
    assert_int_equal(
        ask_export(hs_text(by_number), sum),
        query_integer(h, format_text("SELECT sum(max(size, 0)) FROM heap_profile_allocation WHERE ts = %lld",
                                     (long long)first)));
    assert_string_equal(by_number, collapsed(h, OPTIONS(HEAPSQL_DUMPS_ALLOC, .timestamps = &first,
                                                        .timestamp_count = 1, .total = 1)));
    heapsql_close(h);
}

TEST(each_dump_is_a_profile_however_often_it_is_exported)
{
    static const char unreleased[] = "SELECT sum(size) FROM heap_profile_allocation";
    heapsql *h = load_both_kinds();
    for (int round = 0; round < 2; round++) {
        struct gathered *out = gather();
        assert_ok(heapsql_export_pprof(h, OPTIONS(HEAPSQL_DUMPS_ALLOC), &out->output));
        assert_true(hs_starts_with(bytes_of(&out->names), "heap_dump.1."));
        assert_true(hs_contains(bytes_of(&out->names), ".pb\nheap_dump.3."));
        assert_int_equal(ask_export(bytes_of(&out->bytes), unreleased), query_integer(h, unreleased));
    }
    heapsql_close(h);
}

TEST(a_heap_dumps_profile_has_its_paths)
{
    heapsql *h = load_both_kinds();
    struct gathered *out = gather();
    assert_ok(heapsql_export_pprof(h, OPTIONS(HEAPSQL_DUMPS_JAVA_HEAP), &out->output));
    assert_string_equal(
        text_of(&out->names),
        format_text("java_heap_dump.1.%d.pb\n",
                    (int)query_integer(h, "SELECT pid FROM heap_graph JOIN process USING (upid)")));
    heapsql *profile = load_bytes(bytes_of(&out->bytes));
    assert_string_equal(collapsed(profile, NULL), collapsed(h, OPTIONS(HEAPSQL_DUMPS_JAVA_HEAP)));
    heapsql_close(profile);
    heapsql_close(h);
}

TEST(warnings_are_handed_back)
{
    heapsql *h = load_bytes(hs_text("heap profile: 0: 0 [5: 1000] @ heapprofile\n0: 0 [5: 1000] @ 0x1011\n"));
    struct gathered *out = gather();
    assert_ok(heapsql_export_pprof(h, OPTIONS(.pid = 9), &out->output));
    assert_ok(heapsql_export_collapsed(h, NULL, &out->output));
    assert_string_equal(text_of(&out->warnings),
                        "no dump matches, so nothing is written\n"
                        "no stack has a value above 0; --total also counts what was freed\n");
    assert_int_equal(out->writes + out->names.bytes.count, 0);
    out->output.warn = NULL;
    assert_ok(heapsql_export_collapsed(h, NULL, &out->output));
    heapsql_close(h);
}

TEST(metrics_come_in_each_encoding)
{
    static const char *const twice[] = {"java_heap_stats", "unsymbolized_frames", "java_heap_stats"};
    const struct hs_bytes expected[] = {
        [HEAPSQL_METRICS_BINARY] = hs_bytes_at("\x8a\x01\0\x7a\0", 5),
        [HEAPSQL_METRICS_TEXT] = hs_text("java_heap_stats {\n}\nunsymbolized_frames {\n}"),
        [HEAPSQL_METRICS_JSON] = hs_text("{\n  \"java_heap_stats\": {},\n  \"unsymbolized_frames\": {}\n}"),
    };
    heapsql *h = load_bytes(hs_text(STACKS));
    for (size_t i = 0; i < HS_COUNT(expected); i++) {
        struct gathered *out = gather();
        assert_ok(
            heapsql_export_metrics(h, twice, HS_COUNT(twice), (heapsql_metrics_encoding)i, &out->output));
        assert_true(hs_equal(bytes_of(&out->bytes), expected[i]));
    }
    heapsql_close(h);
}

TEST(the_names_of_metrics_can_be_checked_before_a_load)
{
    heapsql *h = open_handle(0);
    assert_ok(heapsql_export_metrics(h, stats, 1, HEAPSQL_METRICS_TEXT, NULL));
    assert_int_equal(heapsql_export_metrics(h, (const char *[]){"cpu"}, 1, HEAPSQL_METRICS_TEXT, NULL),
                     HEAPSQL_MISUSE);
    assert_true(hs_starts_with(hs_text(heapsql_message(h)), "Unknown metric cpu; "));
    assert_ok(try_load(h, hs_text(STACKS)));
    heapsql_close(h);
}

static int64_t ask_database(const char *path, const char *sql)
{
    sqlite3 *db;
    sqlite3_stmt *row;
    assert_ok(sqlite3_open_v2(path, &db, SQLITE_OPEN_READONLY, NULL));
    assert_ok(sqlite3_prepare_v2(db, sql, -1, &row, NULL));
    assert_int_equal(sqlite3_step(row), SQLITE_ROW);
    int64_t answer = sqlite3_column_int64(row, 0);
    sqlite3_finalize(row);
    sqlite3_close(db);
    return answer;
}

TEST(a_database_is_private_and_replaces_nothing)
{
    static const char sum[] = "SELECT sum(self_size * id) FROM heap_graph_object";
    heapsql *h = load_both_kinds();
    const char *path = unused_path();
    assert_ok(heapsql_export_sqlite(h, path));
    assert_fails(h, heapsql_export_sqlite(h, path), HEAPSQL_IO,
                 "cannot write: it exists, and is not an empty file");
    struct stat file;
    assert_ok(stat(path, &file));
    assert_int_equal(file.st_mode & (S_IRWXG | S_IRWXO), 0);
    assert_int_equal(ask_database(path, sum), query_integer(h, sum));
    assert_int_equal(ask_database(path, "PRAGMA user_version"), 1);
    assert_ok(unlink(path));
    assert_fails(h, heapsql_export_sqlite(h, format_text("%s/db", path)), HEAPSQL_IO,
                 "cannot write: No such file or directory");
    heapsql_close(h);
}

TEST(a_bundle_holds_the_trace_and_its_packets)
{
    enum { BLOCK = 512 };
    heapsql *h = load_bytes(hs_text(STACKS));
    struct heapsql_bundle bundle = {sizeof bundle, file_of(STACKS), .mappings = "\n", .mappings_size = 2};
    struct gathered *out = gather();
    assert_ok(heapsql_export_bundle(h, &bundle, &out->output));
    const char *const blocks[] = {"trace.perfetto", STACKS, "deobfuscation.pb", "\n", "", ""};
    assert_int_equal(out->bytes.bytes.count, HS_COUNT(blocks) * BLOCK);
    for (size_t i = 0; i < HS_COUNT(blocks); i++)
        assert_string_equal((const char *)out->bytes.bytes.at + i * BLOCK, blocks[i]);
    out->error = ENOSPC;
    assert_fails(h, heapsql_export_bundle(h, &bundle, &out->output), HEAPSQL_IO,
                 "cannot write: No space left on device");
    assert_ok(unlink(bundle.trace_path));
    assert_fails(h, heapsql_export_bundle(h, &bundle, &gather()->output), HEAPSQL_IO,
                 "cannot read the trace: No such file or directory");
    heapsql_close(h);
}

TEST(the_callers_tables_and_cursors_are_left_alone)
{
    static const char schema[] =
        "SELECT name FROM sqlite_schema UNION ALL SELECT name FROM sqlite_temp_schema";
    heapsql *h = load_both_kinds();
    const char *expected = collapsed(h, OPTIONS(HEAPSQL_DUMPS_ALLOC));
    query_rows(h, "CREATE TABLE sums AS SELECT 5; CREATE TEMP VIEW heap_profile_allocation AS SELECT 1");
    const char *before = query_rows(h, schema);
    heapsql_cursor *cursor;
    assert_ok(heapsql_query(h, "SELECT * FROM sums", &cursor));
    assert_string_equal(collapsed(h, OPTIONS(HEAPSQL_DUMPS_ALLOC)), expected);
    assert_ok(heapsql_export_pprof(h, OPTIONS(HEAPSQL_DUMPS_ALLOC), &gather()->output));
    assert_ok(heapsql_export_metrics(h, stats, 1, HEAPSQL_METRICS_TEXT, &gather()->output));
    assert_int_equal(heapsql_step(cursor), HEAPSQL_ROW);
    assert_int_equal(heapsql_column_integer(cursor, 0), 5);
    assert_string_equal(query_rows(h, schema), before);
    heapsql_close(h);
}

TEST(a_failed_write_or_a_cancel_stops_only_that_export)
{
    heapsql *h = load_both_kinds();
    struct gathered *full = gather();
    full->error = ENOSPC;
    assert_fails(h, heapsql_export_pprof(h, OPTIONS(HEAPSQL_DUMPS_ALLOC), &full->output), HEAPSQL_IO,
                 "cannot write: No space left on device");
    assert_int_equal(full->writes, 1);
    struct gathered *impatient = gather();
    impatient->cancelled = h;
    assert_fails(h, heapsql_export_pprof(h, OPTIONS(HEAPSQL_DUMPS_ALLOC), &impatient->output),
                 HEAPSQL_CANCELLED, "cancelled");
    assert_int_equal(impatient->writes, 1);
    struct gathered *out = gather();
    assert_ok(heapsql_export_pprof(h, OPTIONS(HEAPSQL_DUMPS_ALLOC), &out->output));
    assert_int_equal(out->writes, 3);
    heapsql_close(h);
}

TEST(mistakes_are_refused)
{
    const struct heapsql_output *output = &gather()->output;
    const char *path = unused_path();
    heapsql *h = open_handle(0);
    assert_int_equal(heapsql_export_collapsed(h, NULL, output), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_export_sqlite(h, path), HEAPSQL_MISUSE);
    assert_int_not_equal(access(path, F_OK), 0);
    heapsql_close(h);

    h = load_both_kinds();
    assert_fails(h, heapsql_export_pprof(h, NULL, output), HEAPSQL_MISUSE,
                 "the trace has several kinds of data; choose --alloc or --java-heap");
    assert_fails(h, heapsql_export_pprof(h, OPTIONS(HEAPSQL_DUMPS_PERF), output), HEAPSQL_MISUSE,
                 "the trace has no CPU samples");
    assert_fails(h, heapsql_export_collapsed(h, OPTIONS(HEAPSQL_DUMPS_ALLOC, .heap = "' OR '"), output),
                 HEAPSQL_MISUSE, "no dump matches");
    const heapsql_status statuses[] = {
        heapsql_export_pprof(NULL, NULL, output),
        heapsql_export_pprof(h, OPTIONS(HEAPSQL_DUMPS_ALLOC), NULL),
        heapsql_export_pprof(h, OPTIONS(HEAPSQL_DUMPS_ALLOC),
                             &(struct heapsql_output){sizeof *output, .write = gather_bytes}),
        heapsql_export_pprof(h, &(struct heapsql_export_options){.kind = HEAPSQL_DUMPS_ALLOC}, output),
        heapsql_export_pprof(h, OPTIONS((heapsql_dump_kind)4), output),
        heapsql_export_pprof(h, OPTIONS(HEAPSQL_DUMPS_ALLOC, .timestamp_count = 1), output),
        heapsql_export_sqlite(h, NULL),
        heapsql_export_bundle(h, NULL, output),
        heapsql_export_metrics(h, NULL, 1, HEAPSQL_METRICS_TEXT, output),
        heapsql_export_metrics(h, stats, 1, (heapsql_metrics_encoding)3, output),
    };
    for (size_t i = 0; i < HS_COUNT(statuses); i++)
        assert_int_equal(statuses[i], HEAPSQL_MISUSE);
    heapsql_close(h);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(collapsed_stacks_come_back_as_they_were),
        CASE(collapsed_stacks_add_up_to_what_is_chosen),
        CASE(each_dump_is_a_profile_however_often_it_is_exported),
        CASE(a_heap_dumps_profile_has_its_paths),
        CASE(warnings_are_handed_back),
        CASE(metrics_come_in_each_encoding),
        CASE(the_names_of_metrics_can_be_checked_before_a_load),
        CASE(a_database_is_private_and_replaces_nothing),
        CASE(a_bundle_holds_the_trace_and_its_packets),
        CASE(the_callers_tables_and_cursors_are_left_alone),
        CASE(a_failed_write_or_a_cancel_stops_only_that_export),
        CASE(mistakes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
