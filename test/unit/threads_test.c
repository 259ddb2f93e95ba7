/* Separate handles share nothing, and a pipeline hands its slots over safely. `make sanitize` runs this under
 * ThreadSanitizer too. */
#include <pthread.h>

#include "base/pipeline.h"
#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "random_profile.h"
#include "testing.h"

enum { THREADS = 4 };

static const char script[] =
    "INCLUDE PERFETTO MODULE *;"
    "CREATE PERFETTO FUNCTION twice(n LONG) RETURNS LONG AS SELECT 2 * $n;"
    "CREATE PERFETTO TABLE sums AS SELECT twice(sum(dominated_size_bytes)) AS n FROM "
    "heap_graph_dominator_tree "
    "UNION ALL SELECT sum(cumulative_size) FROM android_heap_graph_class_summary_tree "
    "UNION ALL SELECT sum(cumulative_size) FROM android_heap_profile_summary_tree "
    "UNION ALL SELECT count(*) FROM stack_profile_frame WHERE name REGEXP '[0-9]' "
    "UNION ALL SELECT length(demangle('_ZN3foo3barEv'));"
    "SELECT sum(n) FROM sums";

/* The support code is for one thread, so a session keeps to the public calls. */
struct session {
    struct hs_bytes input;
    heapsql_status status;
    int64_t answer;
};

static void *run_session(void *data)
{
    struct session *session = data;
    heapsql *h;
    heapsql_cursor *cursor;
    heapsql_open(NULL, &h);
    heapsql_feed(h, session->input.data, session->input.size);
    heapsql_finish(h);
    session->status = heapsql_query(h, script, &cursor);
    while (session->status == HEAPSQL_OK && !heapsql_is_last_statement(cursor))
        session->status = heapsql_next_statement(cursor);
    if (session->status == HEAPSQL_OK)
        session->status = heapsql_step(cursor);
    session->answer = heapsql_column_integer(cursor, 0);
    heapsql_close(h);
    return NULL;
}

/* Large enough for the load to start a thread of its own. */
static struct hs_bytes random_input(unsigned number)
{
    random_seed(number);
    struct test_trace trace = new_trace();
    add_random_profile(&trace, (struct profile_shape){.frames = 10, .stacks = 10, .dumps = 2});
    add_random_graphs(
        &trace, (struct graph_shape){.dumps = 2, .objects = 6000, .objects_per_packet = 6000, .roots = 3});
    return compress_bytes(number % 2 ? HS_CODEC_ZSTD : HS_CODEC_DEFLATE, bytes_of(&trace.bytes), 1 << 16);
}

TEST(handles_on_separate_threads_answer_as_they_do_alone)
{
    struct session sessions[THREADS];
    pthread_t threads[THREADS];
    for (unsigned i = 0; i < THREADS; i++)
        sessions[i] = (struct session){.input = random_input(i)};
    for (unsigned i = 0; i < THREADS; i++)
        assert_ok(pthread_create(&threads[i], NULL, run_session, &sessions[i]));
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (unsigned i = 0; i < THREADS; i++) {
        struct session alone = {.input = sessions[i].input};
        run_session(&alone);
        assert_int_equal(sessions[i].status, HEAPSQL_ROW);
        assert_int_equal(sessions[i].answer, alone.answer);
    }
}

enum { MOST_ITEMS = 40 };

struct squares {
    uint32_t slot_count;
    uint32_t slots[HS_MOST_PIPELINE_SLOTS];
    uint32_t times_prepared[MOST_ITEMS];
};

static void prepare_square(void *context, uint32_t item)
{
    struct squares *squares = context;
    squares->slots[item % squares->slot_count] = item * item;
    squares->times_prepared[item]++;
}

static void a_pipeline_prepares_each_item_once_and_stops_anywhere(void **state)
{
    (void)state;
    for (uint32_t count = 0; count <= MOST_ITEMS; count++) {
        for (uint32_t used = 0; used <= count; used++) {
            const uint32_t slots = 1 + (count + used) % HS_MOST_PIPELINE_SLOTS;
            struct squares squares = {.slot_count = slots};
            struct hs_pipeline pipeline;
            hs_pipeline_start(&pipeline, 1 + used % THREADS, count, slots, prepare_square, &squares);
            for (uint32_t item = 0; item < used; item++) {
                hs_pipeline_take(&pipeline, item);
                assert_int_equal(squares.slots[item % slots], item * item);
            }
            hs_pipeline_stop(&pipeline);
            for (uint32_t item = 0; item < MOST_ITEMS; item++)
                assert_in_range(squares.times_prepared[item], item < used,
                                item < HS_MIN(count, used + slots));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(handles_on_separate_threads_answer_as_they_do_alone),
                                       CASE(a_pipeline_prepares_each_item_once_and_stops_anywhere)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
