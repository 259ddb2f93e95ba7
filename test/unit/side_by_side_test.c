/* Analyses give the same on any number of threads, with an index being saved beside them, and in memory that
 * is backed by files. `make sanitize` runs this under ThreadSanitizer too. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/handle.h"
#include "base/file.h"
#include "base/mappings.h"
#include "base/parallel.h"
#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "small_hprof.h"
#include "testing.h"

/* Enough for three chunks of rows. */
enum { OBJECTS = 2 * HS_CHUNK_ROWS + 5000 };

static const char *report_of(heapsql *h, const char *command)
{
    heapsql_request *request;
    heapsql_report *report;
    const char *text;
    assert_ok(heapsql_request_new(command, &request));
    if (strcmp(command, "why") == 0)
        assert_ok(heapsql_request_set(request, "target", "*"));
    assert_ok(heapsql_make_report(h, NULL, request, &report));
    assert_ok(heapsql_render(report, HEAPSQL_FORM_JSON, NULL, &text, NULL));
    text = format_text("%s", text);
    heapsql_report_free(report);
    heapsql_request_free(request);
    return text;
}

static const char *answers(const char *path, unsigned threads, const char *cache)
{
    heapsql *h;
    assert_ok(heapsql_open(
        &(struct heapsql_options){.size = sizeof(struct heapsql_options), .cache = cache, .threads = threads},
        &h));
    h->cache.least_input = h->cache.least_content = 0;
    assert_ok(heapsql_load_path(h, path));
    assert_ok(heapsql_finish(h));
    const char *report = report_of(h, "report");
    const char *text = format_text(
        "%s%s%s", report, report_of(h, "why"),
        query_rows(h, "SELECT * FROM heap_graph_retained_class; SELECT * FROM heap_graph_duplicate_string;"
                      "SELECT * FROM heap_graph_retained_object WHERE id % 97 = 0"));
    heapsql_close(h);
    return text;
}

static void assert_same_everywhere(struct hs_bytes input)
{
    char folder[] = "/tmp/heapsql-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    const char *path = format_text("%s/input", folder);
    FILE *file = fopen(path, "wb");
    assert_int_equal(fwrite(input.data, 1, input.size, file), input.size);
    assert_ok(fclose(file));

    const char *alone = answers(path, 1, NULL);
    assert_same_lines(answers(path, 2, folder), alone, "two threads, saving");
    assert_same_lines(answers(path, 7, folder), alone, "seven threads, reopened");
    hs_set_anonymous_budget(0);
    assert_same_lines(answers(path, 7, NULL), alone, "seven threads, in files");
    hs_set_anonymous_budget(UINT64_MAX);

    assert_ok(heapsql_cache_clear(folder, NULL, NULL));
    assert_ok(unlink(path));
    assert_ok(rmdir(folder));
}

TEST(a_random_graph_is_the_same_everywhere)
{
    random_seed(1);
    struct test_trace trace = new_trace();
    add_random_graphs(&trace, (struct graph_shape){.dumps = 1,
                                                   .objects = OBJECTS,
                                                   .objects_per_packet = 5000,
                                                   .roots = 50,
                                                   .longest_array = 20,
                                                   .has_native_sizes = true});
    assert_same_everywhere(bytes_of(&trace.bytes));
}

TEST(an_hprof_dump_is_the_same_everywhere)
{
    assert_same_everywhere(small_hprof(OBJECTS / 3));
}

TEST(a_trace_that_cannot_fit_is_refused_before_it_is_built)
{
    struct hs_env env;
    hs_env_init(&env, 0);
    hs_set_anonymous_budget(0);
    assert_ok(hs_require_room(&env, 1));
    assert_int_equal(hs_require_room(&env, 2 * hs_free_disk(hs_scratch_folder())), HS_NOMEM);
    assert_non_null(strstr(hs_env_explain(&env, HS_NOMEM), "MiB free (set TMPDIR)"));
    hs_set_anonymous_budget(UINT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(a_random_graph_is_the_same_everywhere),
                                       CASE(an_hprof_dump_is_the_same_everywhere),
                                       CASE(a_trace_that_cannot_fit_is_refused_before_it_is_built)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
