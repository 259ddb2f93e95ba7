/* Several files in one handle. */
#include <unistd.h>

#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "testing.h"

static const char warnings[] = "SELECT stat_name, message FROM trace_warning";
static const char objects[] = "SELECT count(*) FROM heap_graph_object";

static struct hs_bytes some_dump(uint32_t object_count)
{
    struct test_trace trace = new_trace();
    add_random_graphs(&trace,
                      (struct graph_shape){.dumps = 1, .objects = object_count, .objects_per_packet = 5000});
    return bytes_of(&trace.bytes);
}

static void add_file(heapsql *h, const char *name, struct hs_bytes bytes)
{
    assert_ok(heapsql_begin_file(h, name, bytes.size));
    assert_ok(heapsql_feed(h, bytes.data, bytes.size));
}

TEST(files_fed_or_read_from_descriptors_add_up)
{
    random_seed(1);
    heapsql *h = open_handle(0);
    int64_t expected = 0;
    for (uint32_t file = 0; file < 3; file++) {
        struct hs_bytes dump = some_dump(6000 + file);
        heapsql *alone = load_bytes(dump);
        expected += query_integer(alone, objects);
        heapsql_close(alone);
        if (file == 1) {
            add_file(h, "fed", dump);
            continue;
        }
        int fd = open_temporary_file(dump);
        assert_ok(heapsql_begin_file(h, "read", 0));
        assert_ok(heapsql_load_fd(h, fd));
        assert_int_equal(heapsql_load_fd(h, fd), HEAPSQL_MISUSE);
        close(fd);
    }
    assert_ok(heapsql_finish(h));
    assert_int_equal(query_integer(h, objects), expected);
    assert_string_equal(dump_problems(h), "");
    assert_rows(h, "SELECT trace_id FROM stats WHERE name = 'truncated_input'", "1\n2\n3\n");
    assert_int_equal(heapsql_begin_file(h, "late", 0), HEAPSQL_MISUSE);
    heapsql_close(h);
}

/* Process 2 has this oom_score_adj at this time. */
#define READING(ts, value) "\x0a\x0d\x40" ts "\x50\x01\x4a\x07\x0a\x05\x08\x02\x50" value "\x01"

TEST(files_share_their_processes_and_one_timeline)
{
    heapsql *h = open_handle(0);
    add_file(h, "a", hs_text(READING("\x0a", "\x81") READING("\x1e", "\x83")));
    add_file(h, "b", hs_text(READING("\x14", "\x82")));
    assert_ok(heapsql_finish(h));
    assert_rows(h, "SELECT ts FROM counter ORDER BY id", "10\n20\n30\n");
    assert_rows(h, "SELECT count(*) FROM process WHERE pid = 2", "1\n");
    heapsql_close(h);
}

TEST(a_file_short_of_its_size_is_cut_off)
{
    heapsql *h = open_handle(0);
    add_file(h, "whole", hs_text(READING("\x0a", "\x81")));
    assert_ok(heapsql_begin_file(h, "short", 30));
    assert_ok(try_load(h, hs_text(READING("\x14", "\x82"))));
    assert_rows(h, warnings, "'truncated_input'|'short: the file is cut off; it should have 30 bytes'\n");
    assert_rows(h, "SELECT trace_id FROM stats WHERE name = 'truncated_input' AND value", "2\n");
    heapsql_close(h);
}

TEST(a_cut_trace_needs_no_sequence_ids)
{
    heapsql *h = load_bytes(hs_text("\x0a\x0a\x40\x0a\x4a\x06\x0a\x04\x08\x02\x50\x01\x0a\x0a\x40\x14\x4a"));
    assert_rows(h, "SELECT ts FROM counter", "10\n");
    assert_string_equal(dump_problems(h), "'truncated_input'|1\n");
    heapsql_close(h);
}

TEST(a_warning_from_the_replay_names_its_file)
{
    heapsql *h = open_handle(0);
    add_file(h, "mapping", hs_text("\x0a\x06\x82\x04\x03\x0a\x01p"));
    add_file(h, "trace", hs_text(READING("\x0a", "\x81")));
    assert_ok(heapsql_finish(h));
    assert_rows(h, "SELECT message FROM trace_warning",
                "'mapping: the deobfuscation mapping for p matches nothing in the trace'\n");
    heapsql_close(h);
}

TEST(a_foreign_file_is_skipped_unless_all_are)
{
    static const char cause[] = "data: this is a perf.data file, which heapsql does not read; make collapsed "
                                "stacks with `perf script | stackcollapse-perf.pl`";
    heapsql *h = open_handle(0);
    add_file(h, "data", hs_text("PERFILE2"));
    assert_int_equal(heapsql_finish(h), HEAPSQL_FORMAT);
    assert_string_equal(heapsql_message(h), format_text("no file in it can be read; %s", cause));
    heapsql_close(h);

    h = open_handle(0);
    add_file(h, "data", hs_text("PERFILE2"));
    add_file(h, "trace", hs_text(READING("\x0a", "\x81")));
    assert_ok(heapsql_finish(h));
    assert_rows(h, warnings, format_text("NULL|'skipped %s'\n", cause));
    assert_string_equal(dump_problems(h), "");
    heapsql_close(h);
}

TEST(an_archive_among_several_files_is_lost)
{
    heapsql *h = open_handle(0);
    add_file(h, "zip", hs_text("PK\x03\x04"));
    add_file(h, "trace", hs_text(READING("\x0a", "\x81")));
    assert_ok(heapsql_finish(h));
    assert_string_equal(dump_problems(h), "'archive_member_skipped'|1\n");
    assert_int_equal(heapsql_input_packing(h), HEAPSQL_PLAIN);
    heapsql_close(h);
}

TEST(the_number_of_files_is_limited)
{
    heapsql *h = open_handle(0);
    for (int file = 0; file <= 4096; file++)
        add_file(h, "trace", hs_text(READING("\x0a", "\x81")));
    assert_int_equal(heapsql_finish(h), HEAPSQL_LIMIT);
    heapsql_close(h);
}

TEST(bad_arguments_are_misuse)
{
    heapsql *h;
    struct heapsql_options options = {.size = sizeof options, .jvm_references = 3};
    assert_int_equal(heapsql_open(&options, &h), HEAPSQL_MISUSE);
    options.size = offsetof(struct heapsql_options, jvm_references);
    assert_ok(heapsql_open(&options, &h));
    assert_int_equal(heapsql_begin_file(h, NULL, 0), HEAPSQL_MISUSE);
    assert_int_equal(heapsql_begin_file(NULL, "trace", 0), HEAPSQL_MISUSE);
    heapsql_close(h);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(files_fed_or_read_from_descriptors_add_up),
        CASE(files_share_their_processes_and_one_timeline),
        CASE(a_file_short_of_its_size_is_cut_off),
        CASE(a_cut_trace_needs_no_sequence_ids),
        CASE(a_warning_from_the_replay_names_its_file),
        CASE(a_foreign_file_is_skipped_unless_all_are),
        CASE(an_archive_among_several_files_is_lost),
        CASE(the_number_of_files_is_limited),
        CASE(bad_arguments_are_misuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
