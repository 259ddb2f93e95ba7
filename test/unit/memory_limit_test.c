/* Running into the memory limit is a clean failure wherever it happens. */
#include <inttypes.h>

#include "api/handle.h"
#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "random_profile.h"
#include "testing.h"

static void assert_short_of_memory(const heapsql *h, heapsql_status status, uint64_t limit)
{
    assert_int_equal(status, HEAPSQL_NOMEM);
    assert_string_equal(heapsql_message(h),
                        format_text("the memory limit of %" PRIu64 " bytes is not enough", limit));
}

/* Raises the limit until the load succeeds. */
static void check_rising_limit(struct hs_bytes input, uint64_t step)
{
    heapsql *unlimited = load_bytes(input);
    for (uint64_t limit = 1;; limit += step) {
        heapsql *h = open_handle(limit);
        heapsql_status status = try_load(h, input);
        if (status == HEAPSQL_OK) {
            assert_true(limit > 10 * step);
            h->env.memory_limit = 0;
            assert_same_lines(dump_problems(h), dump_problems(unlimited), "the first load that fits");
            assert_same_lines(dump_data(h), dump_data(unlimited), "the first load that fits");
            heapsql_close(h);
            break;
        }
        assert_short_of_memory(h, status, limit);
        assert_short_of_memory(h, heapsql_finish(h), limit);
        assert_int_equal(hs_memory_used(&h->env), 0);
        heapsql_close(h);
    }
    heapsql_close(unlimited);
}

static struct test_trace random_trace(uint32_t size)
{
    random_seed(1);
    struct test_trace trace = new_trace();
    add_random_profile(&trace, (struct profile_shape){.frames = 10, .stacks = 10, .dumps = 2});
    struct graph_shape shape = {.dumps = 2, .roots = 3, .has_odd_sizes = true};
    shape.objects = shape.objects_per_packet = size;
    add_random_graphs(&trace, shape);
    return trace;
}

TEST(a_load_fails_cleanly_at_every_limit)
{
    struct test_trace trace = random_trace(30);
    check_rising_limit(bytes_of(&trace.bytes), 128);
}

TEST(a_compressed_load_fails_cleanly_at_every_limit)
{
    struct test_trace trace = random_trace(30);
    struct test_trace outer = new_trace();
    add_payload(&outer, 1, HS_PACKET_ZSTD_PACKETS,
                compress_bytes(HS_CODEC_ZSTD, bytes_of(&trace.bytes), 500));
    check_rising_limit(compress_bytes(HS_CODEC_DEFLATE, bytes_of(&outer.bytes), 500), 2000);
}

TEST(a_load_on_two_threads_fails_cleanly_at_every_limit)
{
    struct test_trace trace = random_trace(6000);
    check_rising_limit(bytes_of(&trace.bytes), 100000);
}

/* A limit that a load fits in has room to spare afterwards, so this lowers it behind the API's back. */
TEST(a_query_fails_cleanly_at_every_limit_and_can_be_tried_again)
{
    static const char *const queries[] = {
        "SELECT id FROM heap_graph_object ORDER BY self_size, id",
        "SELECT id FROM heap_graph_reference ORDER BY field_name DESC, id",
        "SELECT o.id, count(*) FROM heap_graph_object o CROSS JOIN heap_graph_reference ON owned_id = o.id "
        "GROUP BY 1",
        "SELECT o.id, p.* FROM heap_graph_object o, heap_graph_root_path(o.id) p",
    };
    struct test_trace trace = random_trace(100);
    for (size_t i = 0; i < HS_COUNT(queries); i++) {
        heapsql *unlimited = load_bytes(bytes_of(&trace.bytes));
        heapsql *h = load_bytes(bytes_of(&trace.bytes));
        const char *rows;
        heapsql_status status;
        unsigned failures = 0;
        h->env.memory_limit = hs_memory_used(&h->env);
        for (; (status = try_query(h, queries[i], &rows)) != HEAPSQL_OK; h->env.memory_limit += 32) {
            assert_short_of_memory(h, status, h->env.memory_limit);
            failures++;
        }
        assert_true(failures > 0);
        assert_rows(unlimited, queries[i], rows);
        assert_int_equal(hs_memory_used(&h->env), hs_memory_used(&unlimited->env));
        heapsql_close(h);
        heapsql_close(unlimited);
    }
}

TEST(scattered_ids_need_memory_only_for_their_number)
{
    enum { BYTES_AT_LEAST = 300 << 10, BYTES_PER_OBJECT = 400 };
    for (uint32_t objects = 10; objects <= 10000; objects *= 10) {
        random_seed(objects);
        struct test_trace trace = new_trace();
        add_random_graphs(
            &trace,
            (struct graph_shape){
                .dumps = 1, .objects = objects, .objects_per_packet = 500, .roots = 5, .scatters_ids = true});
        heapsql *h = open_handle(BYTES_AT_LEAST + objects * BYTES_PER_OBJECT);
        assert_ok(try_load(h, bytes_of(&trace.bytes)));
        assert_int_equal(query_integer(h, "SELECT count(*) FROM heap_graph_object"), trace.object_rows);
        heapsql_close(h);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_load_fails_cleanly_at_every_limit),
        CASE(a_compressed_load_fails_cleanly_at_every_limit),
        CASE(a_load_on_two_threads_fails_cleanly_at_every_limit),
        CASE(a_query_fails_cleanly_at_every_limit_and_can_be_tried_again),
        CASE(scattered_ids_need_memory_only_for_their_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
