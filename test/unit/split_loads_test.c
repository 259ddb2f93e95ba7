/* A load gives the same tables however its input is split, and among however many threads. `make sanitize`
 * runs this under ThreadSanitizer too. */
#include "api/handle.h"
#include "base/parallel.h"
#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "random_hprof.h"
#include "small_hprof.h"
#include "testing.h"
#include "trace_builder.h"

static const unsigned thread_counts[] = {1, 2, 7};

static heapsql *open_split(unsigned threads, uint32_t split_size)
{
    heapsql *h;
    assert_ok(heapsql_open(
        &(struct heapsql_options){.size = sizeof(struct heapsql_options), .threads = threads}, &h));
    h->input.importers.split_size = split_size;
    return h;
}

static const char *load_split(struct hs_bytes input, unsigned threads, uint32_t split_size)
{
    heapsql *h = open_split(threads, split_size);
    if (try_load(h, input) != HEAPSQL_OK)
        fail_msg("%s", heapsql_message(h));
    const char *rows = format_text(
        "%s%s", dump_data(h),
        query_rows(h, "SELECT name, value FROM stats WHERE value; SELECT * FROM trace_warning;"
                      "SELECT * FROM heap_graph_object_data; SELECT * FROM heap_graph_primitive"));
    heapsql_close(h);
    return rows;
}

static void assert_splits_change_nothing(struct hs_bytes input, uint64_t seed)
{
    const char *whole = load_split(input, 1, HS_SPLIT_SIZE * 16);
    for (size_t i = 0; i < HS_COUNT(thread_counts); i++) {
        const uint32_t split_size = 16 + random_below(one_in(2) ? 200 : 3000);
        assert_same_lines(
            load_split(input, thread_counts[i], split_size), whole,
            format_text("seed %d, %u threads, split at %u", (int)seed, thread_counts[i], split_size));
    }
}

TEST(dumps_sound_and_odd)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        clear_scratch(NULL);
        random_seed(seed);
        struct hs_bytes input = random_hprof(500, seed % 4);
        assert_splits_change_nothing(one_in(4) ? join_bytes(input, random_hprof(100, true)) : input, seed);
    }
}

TEST(more_objects_than_a_chunk_under_one_array)
{
    enum { STRINGS = HS_CHUNK_ROWS * 2 / 3 + 100 };
    const struct hs_bytes input = small_hprof(STRINGS);
    for (size_t i = 0; i < HS_COUNT(thread_counts); i++) {
        heapsql *h = open_split(thread_counts[i], 4096);
        assert_ok(try_load(h, input));
        assert_int_equal(query_integer(h, "SELECT sum(reachable) FROM heap_graph_object WHERE id > 4"),
                         1 + 3 * STRINGS);
        assert_int_equal(query_integer(h, "SELECT count(*) FROM heap_graph_reference WHERE owner_id = 5"
                                          " AND field_name = '[' || ((owned_id - 6) / 3) || ']'"),
                         STRINGS);
        heapsql_close(h);
    }
}

TEST(a_trace_whose_packets_are_decoded_ahead)
{
    random_seed(1);
    struct test_trace trace = new_trace();
    add_random_graphs(
        &trace, (struct graph_shape){.dumps = 4, .objects = 6000, .objects_per_packet = 12000, .roots = 3});
    const char *alone = load_split(bytes_of(&trace.bytes), 1, HS_SPLIT_SIZE);
    assert_same_lines(load_split(bytes_of(&trace.bytes), 2, HS_SPLIT_SIZE), alone, "2 threads");
    assert_same_lines(load_split(bytes_of(&trace.bytes), 7, HS_SPLIT_SIZE), alone, "7 threads");
}

static hs_status log_content(void *log, struct hs_bytes bytes)
{
    hs_buffer_add(log, bytes);
    return HS_OK;
}

static hs_status log_corruption(void *log, const char *why, bool is_checksum)
{
    hs_buffer_format(log, "<%s %d>", why, is_checksum);
    return HS_OK;
}

/* The content, with each corruption in its place. No threads stands for the streaming decompressor alone. */
static struct hs_bytes inflate(struct hs_bytes input, unsigned threads, uint32_t part_size)
{
    struct hs_env env;
    hs_env_init(&env, 0);
    env.thread_count = threads;
    struct hs_pool pool = hs_pool_new(&env);
    struct hs_buffer log = new_buffer();
    struct hs_decompressor_sink sink = {log_content, log_corruption, &log};
    struct hs_decompressor *stream;
    struct hs_gzip_members *members;
    assert_ok(hs_decompressor_open(&pool, HS_CODEC_DEFLATE, sink, &stream));
    assert_ok(hs_gzip_members_open(&pool, stream, sink, part_size, &members));
    for (size_t size; input.size; input = hs_skip(input, size)) {
        size = 1 + random_below(5000);
        assert_ok(threads ? hs_gzip_members_feed(members, hs_head(input, size))
                          : hs_decompress(stream, hs_head(input, size)));
    }
    assert_ok(hs_gzip_members_end(members));
    hs_buffer_add_text(&log, hs_decompressor_end(stream) ? "<cut>" : "");
    hs_pool_clear(&pool);
    return bytes_of(&log);
}

/* Bytes that do not compress are stored as they are, and so is a member among them. */
static struct hs_bytes random_member(void)
{
    struct hs_buffer content = new_buffer();
    if (one_in(5)) {
        hs_buffer_add(&content, random_bytes(100));
        hs_buffer_add(&content, compress_bytes(HS_CODEC_DEFLATE, random_bytes(300), 1000));
        hs_buffer_add(&content, random_bytes(100));
    } else {
        for (uint32_t size = random_below(one_in(20) ? 9000 : 600); content.bytes.count < size;)
            hs_buffer_add_text(&content, random_name());
    }
    return compress_bytes(HS_CODEC_DEFLATE, bytes_of(&content), 10000);
}

TEST(gzip_members_sound_and_damaged)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        clear_scratch(NULL);
        random_seed(seed);
        struct hs_buffer file = new_buffer();
        for (unsigned i = 0; i < 100; i++) {
            const struct hs_bytes member = random_member();
            const bool is_damaged = seed % 3 && one_in(10);
            hs_buffer_add(&file,
                          is_damaged && one_in(4) ? hs_head(member, 1 + random_below(member.size)) : member);
            if (is_damaged && one_in(2)) {
                const uint32_t from_end = 1 + random_below(HS_MIN(member.size, file.bytes.count));
                file.bytes.at[file.bytes.count - from_end] ^= 1 << random_below(8);
            } else if (is_damaged) {
                hs_buffer_add(&file, one_in(2) ? random_bytes(5) : hs_bytes_at("\0\0", 2));
            }
        }
        const struct hs_bytes input =
            hs_head(bytes_of(&file), file.bytes.count - (seed % 2) * random_below(50));
        const struct hs_bytes streamed = inflate(input, 0, 1);
        for (size_t i = 0; i < HS_COUNT(thread_counts); i++)
            if (!hs_equal(inflate(input, thread_counts[i], 64 + random_below(500)), streamed))
                fail_msg("seed %d, %u threads", (int)seed, thread_counts[i]);
    }
}

TEST(a_dump_in_gzip_members)
{
    random_seed(1);
    struct hs_buffer file = new_buffer();
    for (struct hs_bytes rest = random_hprof(1500, false); rest.size; rest = hs_skip(rest, 400))
        hs_buffer_add(&file, compress_bytes(HS_CODEC_DEFLATE, hs_head(rest, 400), 400));
    assert_splits_change_nothing(bytes_of(&file), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(dumps_sound_and_odd),
        CASE(more_objects_than_a_chunk_under_one_array),
        CASE(a_trace_whose_packets_are_decoded_ahead),
        CASE(gzip_members_sound_and_damaged),
        CASE(a_dump_in_gzip_members),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
