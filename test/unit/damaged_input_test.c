/* What a user sees of cut, damaged, foreign and empty input. framer_test.c tries many more kinds of damage.
 */
#include <unistd.h>

#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "random_profile.h"
#include "testing.h"

static const char warnings[] = "SELECT stat_name, byte_offset FROM trace_warning";

static struct test_trace small_trace(uint64_t seed)
{
    random_seed(seed);
    struct test_trace trace = new_trace();
    add_random_profile(&trace, (struct profile_shape){.frames = 2, .stacks = 2, .dumps = 2});
    add_random_graphs(&trace,
                      (struct graph_shape){.dumps = 1, .objects = 6, .objects_per_packet = 3, .roots = 2});
    return trace;
}

static const char *data_of(struct hs_bytes input)
{
    heapsql *h = load_bytes(input);
    const char *data = dump_data(h);
    heapsql_close(h);
    return data;
}

static void assert_refused(struct hs_bytes input, heapsql_status status, const char *message)
{
    heapsql *h = open_handle(0);
    assert_int_equal(try_load(h, input), status);
    assert_string_equal(heapsql_message(h), message);
    heapsql_close(h);
}

TEST(a_cut_at_any_byte_keeps_the_whole_packets_and_is_reported)
{
    static const char row_counts[] =
        "SELECT count(*) FROM heap_profile_allocation UNION ALL SELECT count(*) FROM stack_profile_symbol "
        "UNION ALL SELECT count(type_id) FROM heap_graph_object";
    struct test_trace trace = small_trace(1);
    struct hs_bytes bytes = bytes_of(&trace.bytes);
    for (uint32_t size = 1; size < packet_start(&trace, 1); size++)
        assert_refused(hs_head(bytes, size), HEAPSQL_FORMAT,
                       "not a Perfetto trace, or cut off before its first packet ends");
    for (uint32_t packet = 1; packet < trace.packet_ends.count; packet++) {
        uint32_t start = packet_start(&trace, packet);
        heapsql *whole = load_bytes(hs_head(bytes, start));
        const char *expected = query_rows(whole, row_counts);
        heapsql_close(whole);
        for (uint32_t size = start; size < packet_start(&trace, packet + 1); size++) {
            heapsql *h = load_bytes(hs_head(bytes, size));
            assert_rows(h, row_counts, expected);
            assert_rows(h, warnings, size > start ? format_text("'truncated_input'|%u\n", start) : "");
            assert_int_equal(query_integer(h, "SELECT value FROM stats WHERE name = 'truncated_input'"),
                             size > start);
            heapsql_close(h);
        }
    }
}

/* Puts `damage` in the place of a packet, for each packet but the first and the last. */
static void check_damage(struct hs_bytes (*damage)(struct hs_bytes record))
{
    struct test_trace trace = small_trace(2);
    uint32_t count = trace.packet_ends.count;
    for (uint32_t packet = 1; packet + 1 < count; packet++) {
        struct hs_bytes before = packets_between(&trace, 0, packet);
        struct hs_bytes after = packets_between(&trace, packet + 1, count);
        struct hs_bytes remains = damage(packets_between(&trace, packet, packet + 1));
        heapsql *h = load_bytes(join_bytes(join_bytes(before, remains), after));
        assert_same_lines(dump_data(h), data_of(join_bytes(before, after)), "the damaged trace");
        assert_rows(h, "SELECT stat_name, byte_offset, message FROM trace_warning",
                    format_text("'damaged_input'|%zu|'the trace is damaged; %zu bytes are skipped'\n",
                                before.size, remains.size));
        assert_int_equal(query_integer(h, "SELECT value FROM stats WHERE name = 'damaged_input'"), 1);
        heapsql_close(h);
    }
}

static struct hs_bytes zero_out(struct hs_bytes record)
{
    return hs_bytes_at(scratch_array(record.size, 1), record.size);
}

static struct hs_bytes lengthen(struct hs_bytes record)
{
    return join_bytes(hs_text("\n\xff\xff"), hs_skip(record, 1));
}

static struct hs_bytes drop_last_byte(struct hs_bytes record)
{
    return hs_head(record, record.size - 1);
}

TEST(a_damaged_packet_is_skipped_and_reported)
{
    check_damage(zero_out);
    check_damage(lengthen);
    check_damage(drop_last_byte);
}

TEST(a_cut_compressed_file_keeps_its_whole_blocks)
{
    struct test_trace trace = small_trace(3);
    struct hs_bytes plain = bytes_of(&trace.bytes);
    uint32_t kept = packet_start(&trace, trace.packet_ends.count - 1);
    for (enum hs_codec codec = HS_CODEC_DEFLATE; codec <= HS_CODEC_ZSTD; codec++) {
        struct hs_bytes packed = compress_bytes(codec, plain, kept);
        heapsql *h = load_bytes(hs_head(packed, packed.size - 30));
        assert_same_lines(dump_data(h), data_of(hs_head(plain, kept)), "the cut file");
        assert_rows(h, "SELECT DISTINCT stat_name FROM trace_warning", "'truncated_input'\n");
        assert_int_equal(query_integer(h, "SELECT min(byte_offset) FROM trace_warning"), kept);
        heapsql_close(h);
    }
}

/* The sanitizers are the judges of this one. */
TEST(flipped_bytes_give_tables_that_can_be_read)
{
    for (uint64_t seed = 0; seed < 150; seed++) {
        struct test_trace trace = small_trace(seed);
        hs_u8_array *bytes = &trace.bytes.bytes;
        uint32_t first = packet_start(&trace, 1);
        for (uint32_t left = 1 + random_below(12); left > 0; left--) {
            uint32_t at = first + random_below(bytes->count - first);
            bytes->at[at] ^= one_in(2) ? 1U << random_below(8) : random_below(256);
        }
        heapsql *h = load_bytes(bytes_of(&trace.bytes));
        dump_data(h);
        assert_rows(h,
                    "SELECT id FROM heap_graph_object o "
                    "WHERE root_distance + 1 != (SELECT count(*) FROM heap_graph_root_path(o.id))",
                    "");
        heapsql_close(h);
        clear_scratch(NULL);
    }
}

TEST(foreign_input_is_named)
{
    static const char *const inputs[][2] = {
        {"SELECT 1;\n", "this is not a trace, heap dump or profile in a format that heapsql knows"},
        {"\nText that starts with a blank line.\n",
         "this is not a trace, heap dump or profile in a format that heapsql knows"},
        {"\x1f\x8b\x08", "the compressed data is cut off at its start"},
        {"\x1f\x8b\x09\x01", "the compressed data is corrupt (unknown compression method)"},
    };
    for (size_t i = 0; i < HS_COUNT(inputs); i++)
        assert_refused(hs_text(inputs[i][0]), HEAPSQL_FORMAT, inputs[i][1]);
    assert_refused(compress_bytes(HS_CODEC_ZSTD, hs_text("SELECT 1;\n"), 100), HEAPSQL_FORMAT,
                   "the compressed data is not a trace, heap dump or profile in a format that heapsql knows");
}

TEST(empty_input_is_refused)
{
    assert_refused(hs_text(""), HEAPSQL_FORMAT, "the file is empty");
    assert_refused(compress_bytes(HS_CODEC_DEFLATE, hs_text(""), 1), HEAPSQL_FORMAT,
                   "the compressed data is empty");
    int fd = open_temporary_file(hs_text(""));
    heapsql *h = open_handle(0);
    assert_int_equal(heapsql_load_fd(h, fd), HEAPSQL_FORMAT);
    assert_string_equal(heapsql_message(h), "the file is empty");
    heapsql_close(h);
    close(fd);
}

TEST(compression_goes_three_layers_deep)
{
    struct test_trace trace = small_trace(4);
    struct hs_bytes packed = bytes_of(&trace.bytes);
    for (int layer = 0; layer < 3; layer++)
        packed = compress_bytes(HS_CODEC_DEFLATE, packed, packed.size);
    assert_same_lines(data_of(packed), data_of(bytes_of(&trace.bytes)), "the packed trace");
    assert_refused(compress_bytes(HS_CODEC_DEFLATE, packed, packed.size), HEAPSQL_LIMIT,
                   "compressed more than 3 times over");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_cut_at_any_byte_keeps_the_whole_packets_and_is_reported),
        CASE(a_damaged_packet_is_skipped_and_reported),
        CASE(a_cut_compressed_file_keeps_its_whole_blocks),
        CASE(flipped_bytes_give_tables_that_can_be_read),
        CASE(foreign_input_is_named),
        CASE(empty_input_is_refused),
        CASE(compression_goes_three_layers_deep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
