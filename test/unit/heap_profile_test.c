/* Random heap profiles against their models. */
#include <inttypes.h>

#include "base/pipeline.h"
#include "queries.h"
#include "random.h"
#include "random_profile.h"
#include "testing.h"

static const char totals_by_stack[] =
    "WITH RECURSIVE stack(id, frames) AS ("
    "  SELECT NULL, '' UNION ALL"
    "  SELECT c.id, frames || '/' || rel_pc FROM stack"
    "  JOIN stack_profile_callsite c ON parent_id IS stack.id JOIN stack_profile_frame f ON f.id = frame_id) "
    "SELECT frames, sum(max(size, 0)), sum(size), sum(count) "
    "FROM heap_profile_allocation JOIN stack ON stack.id = callsite_id GROUP BY callsite_id ORDER BY 1";

static const char *expected_totals(heapsql *h, const struct model_stack *stacks, uint32_t count)
{
    struct hs_buffer sql = new_buffer();
    hs_buffer_add_text(&sql, "SELECT column1, sum(column2), sum(column3), sum(column4) FROM (VALUES ");
    for (const struct model_stack *stack = stacks; stack < stacks + count; stack++) {
        hs_buffer_add_text(&sql, stack == stacks ? "('" : ", ('");
        for (uint32_t i = 0; i < stack->depth; i++)
            hs_buffer_format(&sql, "/%" PRIu64, stack->frames[i] * MODEL_FRAME_SIZE);
        hs_buffer_format(&sql, "', %" PRId64 ", %" PRId64 ", %" PRId64 ")", stack->allocated_bytes,
                         stack->allocated_bytes - stack->freed_bytes,
                         stack->allocated_count - stack->freed_count);
    }
    hs_buffer_add_text(&sql, ") GROUP BY 1 ORDER BY 1");
    return query_rows(h, text_of(&sql));
}

TEST(allocations_of_a_stack_add_up_to_its_last_totals)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        random_seed(seed);
        struct profile_shape shape = {.frames = 1 + seed,
                                      .stacks = 1 + random_below(80),
                                      .dumps = 1 + seed % 5,
                                      .has_huge_sizes = true};
        struct test_trace trace = new_trace();
        const struct model_stack *stacks = add_random_profile(&trace, shape);
        heapsql *h = load_bytes(bytes_of(&trace.bytes));
        assert_string_equal(dump_problems(h), "");
        assert_int_equal(query_integer(h, "SELECT count(*) FROM heap_profile"), shape.dumps);
        assert_rows(h, totals_by_stack, expected_totals(h, stacks, shape.stacks));
        heapsql_close(h);
    }
}

/* Packets over 64 KiB are decoded on a second thread, and these are more than it has slots for. */
TEST(big_dumps_add_up_too)
{
    random_seed(1);
    struct profile_shape shape = {.frames = 30, .stacks = 10000, .dumps = HS_MOST_PIPELINE_SLOTS + 4};
    struct test_trace trace = new_trace();
    const struct model_stack *stacks = add_random_profile(&trace, shape);
    unsigned big_packets = 0;
    for (uint32_t packet = 0; packet < trace.packet_ends.count; packet++)
        big_packets += packets_between(&trace, packet, packet + 1).size > 65 << 10;
    assert_true(big_packets >= shape.dumps);
    heapsql *h = load_bytes(bytes_of(&trace.bytes));
    assert_string_equal(dump_problems(h), "");
    assert_rows(h, totals_by_stack, expected_totals(h, stacks, shape.stacks));
    heapsql_close(h);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(allocations_of_a_stack_add_up_to_its_last_totals),
                                       CASE(big_dumps_add_up_too)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
