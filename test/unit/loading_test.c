/* However an input is packed and however it arrives, it gives the same tables and the same warnings. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "random_profile.h"
#include "testing.h"

/* What a test compares. Big traces have too many rows for dump_data. */
typedef const char *summary_fn(heapsql *h);

static const char *summarize_graphs(heapsql *h)
{
    return query_rows(
        h, "SELECT count(*), sum(id * (self_size + type_id + root_distance)) FROM heap_graph_object;"
           "SELECT count(*), sum(id * (owned_id - owner_id)) FROM heap_graph_reference");
}

static heapsql_status feed_in_pieces(heapsql *h, struct hs_bytes input)
{
    size_t largest = 2 + (input.size >> (2 * random_below(6)));
    heapsql_status status = HEAPSQL_OK;
    while (input.size && status == HEAPSQL_OK) {
        /* Each piece has its own block, so that the sanitizer sees any use of it after the call. */
        struct hs_bytes piece = join_bytes(HS_ABSENT, hs_head(input, 1 + random_below(largest)));
        status = heapsql_feed(h, piece.data, piece.size);
        input = hs_skip(input, piece.size);
        hs_free(scratch(), (void *)piece.data);
    }
    return status;
}

static heapsql_status load_by_path(heapsql *h, struct hs_bytes input)
{
    int fd = open_temporary_file(input);
    heapsql_status status = heapsql_load_path(h, format_text("/dev/fd/%d", fd));
    close(fd);
    return status;
}

static heapsql_status load_from_inside_a_file(heapsql *h, struct hs_bytes input)
{
    struct hs_bytes skipped = hs_text("not part of the input");
    int fd = open_temporary_file(join_bytes(skipped, input));
    assert_int_equal(lseek(fd, (off_t)skipped.size, SEEK_SET), skipped.size);
    heapsql_status status = heapsql_load_fd(h, fd);
    assert_ok(close(fd));
    return status;
}

struct pipe_writer {
    int fd;
    struct hs_bytes input;
};

static void *fill_pipe(void *context)
{
    struct pipe_writer *writer = context;
    for (ssize_t size = 0; writer->input.size && size >= 0;) {
        size = write(writer->fd, writer->input.data, writer->input.size);
        writer->input = hs_skip(writer->input, (size_t)size);
    }
    close(writer->fd);
    return NULL;
}

static heapsql_status load_from_pipe(heapsql *h, struct hs_bytes input)
{
    int ends[2];
    assert_ok(pipe(ends));
    struct pipe_writer writer = {ends[1], input};
    pthread_t thread;
    assert_ok(pthread_create(&thread, NULL, fill_pipe, &writer));
    heapsql_status status = heapsql_load_fd(h, ends[0]);
    close(ends[0]);
    pthread_join(thread, NULL);
    return status;
}

static heapsql_status feed_whole(heapsql *h, struct hs_bytes input)
{
    return heapsql_feed(h, input.data, input.size);
}

static const struct way {
    const char *name;
    heapsql_status (*load)(heapsql *h, struct hs_bytes input);
} ways[] = {
    {"the input fed whole", feed_whole},
    {"the input fed in pieces", feed_in_pieces},
    {"the input loaded by path", load_by_path},
    {"the input loaded from inside a file", load_from_inside_a_file},
    {"the input loaded from a pipe", load_from_pipe},
};

struct outcome {
    const char *data; /* Or the message of a failure. */
    const char *problems, *warnings;
};

static struct outcome load_one_way(const struct way *way, struct hs_bytes input, uint64_t memory_limit,
                                   summary_fn *summarize)
{
    heapsql *h = open_handle(memory_limit);
    struct outcome outcome = {NULL, "", ""};
    if (way->load(h, input) == HEAPSQL_OK && heapsql_finish(h) == HEAPSQL_OK)
        outcome =
            (struct outcome){summarize(h), dump_problems(h), query_rows(h, "SELECT * FROM trace_warning")};
    else
        outcome.data = format_text("%s", heapsql_message(h));
    heapsql_close(h);
    return outcome;
}

static struct outcome load_every_way(struct hs_bytes input, uint64_t memory_limit, summary_fn *summarize)
{
    struct outcome whole = load_one_way(&ways[0], input, memory_limit, summarize);
    for (const struct way *way = &ways[1]; way < ways + HS_COUNT(ways); way++) {
        struct outcome other = load_one_way(way, input, memory_limit, summarize);
        assert_same_lines(other.data, whole.data, way->name);
        assert_same_lines(other.problems, whole.problems, way->name);
        assert_same_lines(other.warnings, whole.warnings, way->name);
    }
    return whole;
}

enum packing { PLAIN, GZIP, ZSTD, DEFLATE_PACKETS, ZSTD_PACKETS, ZSTD_IN_GZIP, PACKINGS };

/* Members end anywhere, also inside a packet. */
static struct hs_bytes compress_in_members(enum hs_codec codec, struct hs_bytes content)
{
    struct hs_buffer out = new_buffer();
    for (size_t largest = content.size; content.size;) {
        struct hs_bytes member = hs_head(content, 1 + random_below(largest));
        hs_buffer_add(&out, compress_bytes(codec, member, 200 + random_below(largest)));
        content = hs_skip(content, member.size);
    }
    return bytes_of(&out);
}

static struct hs_bytes compress_packets(enum hs_codec codec, const struct test_trace *trace)
{
    struct hs_buffer out = new_buffer();
    for (uint32_t first = 0, end; first < trace->packet_ends.count; first = end) {
        end = first + 1 + random_below(trace->packet_ends.count - first);
        uint32_t packet = begin_message(&out, HS_TRACE_PACKET);
        put_bytes(&out, codec == HS_CODEC_ZSTD ? HS_PACKET_ZSTD_PACKETS : HS_PACKET_DEFLATE_PACKETS,
                  compress_bytes(codec, packets_between(trace, first, end), 1 << 20));
        end_message(&out, packet);
    }
    return bytes_of(&out);
}

static struct hs_bytes pack(enum packing packing, const struct test_trace *trace)
{
    struct hs_bytes plain = bytes_of(&trace->bytes);
    if (packing == GZIP || packing == ZSTD)
        return compress_in_members(packing == ZSTD ? HS_CODEC_ZSTD : HS_CODEC_DEFLATE, plain);
    if (packing == DEFLATE_PACKETS || packing == ZSTD_PACKETS)
        return compress_packets(packing == ZSTD_PACKETS ? HS_CODEC_ZSTD : HS_CODEC_DEFLATE, trace);
    return packing == PLAIN
               ? plain
               : compress_in_members(HS_CODEC_DEFLATE, compress_in_members(HS_CODEC_ZSTD, plain));
}

static struct test_trace small_trace(uint64_t seed)
{
    random_seed(seed);
    struct test_trace trace = new_trace();
    add_random_profile(&trace, (struct profile_shape){.frames = 8, .stacks = 8, .dumps = 3});
    add_random_graphs(&trace,
                      (struct graph_shape){.dumps = 2, .objects = 25, .objects_per_packet = 8, .roots = 3});
    return trace;
}

static void assert_loads_as(struct hs_bytes input, uint64_t memory_limit, summary_fn *summarize,
                            const struct test_trace *trace)
{
    heapsql *h = load_bytes(bytes_of(&trace->bytes));
    struct outcome outcome = load_every_way(input, memory_limit, summarize);
    assert_same_lines(outcome.data, summarize(h), "the packed trace");
    assert_string_equal(outcome.problems, "");
    assert_string_equal(outcome.warnings, "");
    heapsql_close(h);
}

TEST(every_packing_gives_the_tables_of_the_plain_trace)
{
    for (uint64_t seed = 0; seed < 2 * PACKINGS; seed++) {
        struct test_trace trace = small_trace(seed);
        assert_loads_as(pack(seed % PACKINGS, &trace), 0, dump_data, &trace);
    }
}

TEST(cut_and_damaged_inputs_load_alike_every_way)
{
    for (uint64_t seed = 0; seed < 10 * PACKINGS; seed++) {
        struct test_trace trace = small_trace(seed);
        struct hs_bytes input = pack(seed % PACKINGS, &trace);
        struct hs_bytes start = hs_head(input, 1 + random_below(input.size));
        if (one_in(3)) {
            input = start;
        } else {
            struct hs_bytes rest = hs_skip(input, start.size + random_below(3));
            input = join_bytes(join_bytes(start, random_bytes(random_below(3))), rest);
        }
        load_every_way(input, 0, summarize_graphs);
        clear_scratch(NULL);
    }
}

/* Its packets are of all sizes up to about 300 KiB. Those over 64 KiB are decoded on a second thread. */
static struct test_trace big_trace(uint32_t padding)
{
    enum { UNKNOWN_FIELD = 1000 };
    random_seed(1);
    struct test_trace trace = new_trace();
    add_random_graphs(
        &trace, (struct graph_shape){.dumps = 2, .objects = 12000, .objects_per_packet = 12000, .roots = 50});
    unsigned big_packets = 0;
    for (uint32_t packet = 0; packet < trace.packet_ends.count; packet++)
        big_packets += packets_between(&trace, packet, packet + 1).size > 65 << 10;
    assert_true(big_packets >= 3);

    struct hs_buffer filler = new_buffer();
    put_bytes(&filler, UNKNOWN_FIELD, hs_bytes_at(scratch_array(padding, 1), padding));
    for (int i = 0; padding && i < 10; i++)
        add_payload(&trace, ++trace.sequences, HS_PACKET_PROCESS_TREE, bytes_of(&filler));
    add_random_graphs(&trace, (struct graph_shape){.dumps = 1, .objects = 50, .objects_per_packet = 9});
    return trace;
}

TEST(big_packets_load_alike_every_way)
{
    struct test_trace trace = big_trace(0);
    assert_loads_as(pack(PLAIN, &trace), 0, summarize_graphs, &trace);
    assert_loads_as(pack(ZSTD_PACKETS, &trace), 0, summarize_graphs, &trace);
}

/* An eighth of the limit may wait in memory, and the trace is several times that. */
enum { SMALL_LIMIT = 12 << 20, PADDING = 300 << 10 };

TEST(a_small_memory_limit_spools_to_a_temporary_file)
{
    struct test_trace trace = big_trace(PADDING);
    assert_loads_as(pack(PLAIN, &trace), SMALL_LIMIT, summarize_graphs, &trace);
}

TEST(only_a_stream_needs_the_temporary_file)
{
    struct test_trace trace = big_trace(PADDING);
    const char *directory = format_text("%s", getenv("TMPDIR") ? getenv("TMPDIR") : "");
    setenv("TMPDIR", "/dev/null", true);
    heapsql *fed = open_handle(SMALL_LIMIT);
    heapsql *loaded = open_handle(SMALL_LIMIT);
    heapsql_status fed_status = feed_whole(fed, bytes_of(&trace.bytes));
    heapsql_status loaded_status = load_by_path(loaded, bytes_of(&trace.bytes));
    setenv("TMPDIR", directory, true);
    assert_int_equal(fed_status, HEAPSQL_IO);
    assert_non_null(strstr(heapsql_message(fed), "TMPDIR"));
    assert_ok(loaded_status);
    assert_ok(heapsql_finish(loaded));
    heapsql_close(fed);
    heapsql_close(loaded);
}

TEST(a_file_that_shrinks_during_the_load_is_an_error)
{
    struct test_trace trace = big_trace(0);
    int fd = open_temporary_file(bytes_of(&trace.bytes));
    heapsql *h = open_handle(0);
    assert_ok(heapsql_load_fd(h, fd));
    assert_ok(ftruncate(fd, trace.bytes.bytes.count / 2));
    assert_int_equal(heapsql_finish(h), HEAPSQL_IO);
    assert_string_equal(heapsql_message(h), "the file shrank while it was being read");
    heapsql_close(h);
    close(fd);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN); /* A load that fails stops reading its pipe. */
    const struct CMUnitTest tests[] = {
        CASE(every_packing_gives_the_tables_of_the_plain_trace),
        CASE(cut_and_damaged_inputs_load_alike_every_way),
        CASE(big_packets_load_alike_every_way),
        CASE(a_small_memory_limit_spools_to_a_temporary_file),
        CASE(only_a_stream_needs_the_temporary_file),
        CASE(a_file_that_shrinks_during_the_load_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
