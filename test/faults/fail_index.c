/* Saves the index of a trace and opens it again, once for each allocation that this takes, and fails that
 * one. Whatever is left in the cache, the answer has to be the same.
 *
 *   fail_index STRIDE TRACE */
#include "api/handle.h"
#include "injection.h"

static heapsql_status try_answer(const char *path, heapsql **h, uint64_t *answer)
{
    struct heapsql_options options = {.size = sizeof options, .cache = "cache", .threads = 1};
    heapsql_status status = heapsql_open(&options, h);
    if (status != HEAPSQL_OK)
        return status;
    (*h)->cache.least_input = (*h)->cache.least_content = 0;
    heapsql_load_path(*h, path);
    heapsql_cursor *cursor = NULL;
    status = heapsql_finish(*h);
    if (status == HEAPSQL_OK)
        status = heapsql_query(*h,
                               "SELECT sum(retained_size) + (SELECT count(*) FROM heap_graph_field_waste) "
                               "FROM heap_graph_retained_class",
                               &cursor);
    if (status == HEAPSQL_OK)
        status = heapsql_step(cursor);
    *answer = (uint64_t)heapsql_column_integer(cursor, 0);
    return status;
}

static uint64_t take_turn(char **arguments, uint64_t expected)
{
    uint64_t answer = 0;
    require(!heapsql_cache_clear("cache", NULL, NULL), "the cache cannot be cleared", NULL);
    fault.is_armed = true;
    for (int answered = 0; answered < 2;) {
        heapsql *h;
        heapsql_status status = try_answer(arguments[0], &h, &answer);
        if (!has_run_out(status, h)) {
            require(status == HEAPSQL_ROW && answer && (!expected || answer == expected),
                    "the answer changes", h);
            answered++;
        }
        heapsql_close(h);
    }
    fault.is_armed = false;
    return answer;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    fail_each_allocation(argv[1], take_turn, argv + 2);
    return EXIT_SUCCESS;
}
