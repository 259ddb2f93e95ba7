/* Loops on several threads. `make sanitize` runs this under ThreadSanitizer too. */
#include <sched.h>

#include "base/machine.h"
#include "base/parallel.h"
#include "testing.h"

enum { ITEMS = 200, INNER_ITEMS = 20, FIRST_BAD_ITEM = 57 };

static const unsigned thread_counts[] = {1, 2, 7};

struct tally {
    unsigned threads;
    atomic_uint runs[ITEMS];
    atomic_bool has_bad_number;
};

static hs_status count_inner(void *context, uint32_t item, struct hs_worker *worker)
{
    (void)item, (void)worker;
    atomic_fetch_add((atomic_uint *)context, 1);
    sched_yield();
    return HS_OK;
}

static hs_status count_outer(void *context, uint32_t item, struct hs_worker *worker)
{
    struct tally *tally = context;
    if (worker->number >= tally->threads)
        tally->has_bad_number = true;
    if (!worker->state && !(worker->state = hs_alloc(&worker->pool, 1, 100)))
        return HS_NOMEM;
    return hs_parallel_for(&worker->pool, INNER_ITEMS, count_inner, &tally->runs[item]);
}

TEST(nested_loops_run_each_item_once_and_hand_their_memory_over)
{
    for (size_t i = 0; i < HS_COUNT(thread_counts); i++) {
        struct hs_env env;
        hs_env_init(&env, 0);
        struct hs_pool pool = hs_pool_new(&env);
        env.thread_count = thread_counts[i];
        struct tally tally = {thread_counts[i]};
        assert_ok(hs_parallel_for(&pool, ITEMS, count_outer, &tally));
        for (uint32_t item = 0; item < ITEMS; item++)
            assert_int_equal(tally.runs[item], INNER_ITEMS);
        assert_false(tally.has_bad_number);
        assert_int_equal(env.extra_threads, 0);
        assert_true(hs_memory_used(&env) > 0);
        hs_pool_clear(&pool);
        assert_int_equal(hs_memory_used(&env), 0);
    }
}

static hs_status fail_late(void *context, uint32_t item, struct hs_worker *worker)
{
    (void)context;
    sched_yield();
    return item < FIRST_BAD_ITEM ? HS_OK : hs_fail(&worker->env, HS_FORMAT, "item %u", item);
}

TEST(the_failure_is_that_of_the_lowest_item)
{
    for (size_t i = 0; i < HS_COUNT(thread_counts); i++) {
        struct hs_env env;
        hs_env_init(&env, 0);
        env.thread_count = thread_counts[i];
        struct hs_pool pool = hs_pool_new(&env);
        assert_int_equal(hs_parallel_for(&pool, ITEMS, fail_late, NULL), HS_FORMAT);
        assert_string_equal(env.message, "item 57");
        env.cancelled = true;
        assert_int_equal(hs_parallel_for(&pool, ITEMS, fail_late, NULL), HS_CANCELLED);
    }
}

TEST(the_usable_cores_follow_the_affinity)
{
    cpu_set_t all;
    cpu_set_t one;
    assert_ok(sched_getaffinity(0, sizeof all, &all));
    assert_in_range(hs_usable_cores(), 1, CPU_COUNT(&all));
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_ok(sched_setaffinity(0, sizeof one, &one));
    assert_int_equal(hs_usable_cores(), 1);
    assert_ok(sched_setaffinity(0, sizeof all, &all));
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(nested_loops_run_each_item_once_and_hand_their_memory_over),
                                       CASE(the_failure_is_that_of_the_lowest_item),
                                       CASE(the_usable_cores_follow_the_affinity)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
