/* Opens a session on a trace that has a package and an attached trace, once for each allocation that this
 * takes, and fails that one. A failure has to leave the trace as it was, and a second try has to work.
 *
 *   fail_sessions STRIDE TRACE */
#include "api/handle.h"
#include "injection.h"

static heapsql *load(const char *path)
{
    heapsql *h = NULL;
    require(!heapsql_open(NULL, &h) && !heapsql_load_path(h, path) && !heapsql_finish(h), "the load fails",
            h);
    return h;
}

static uint64_t take_turn(char **arguments, uint64_t expected)
{
    const char *module = "CREATE PERFETTO TABLE total AS SELECT count(*) AS n FROM heap_graph_object_data "
                         "JOIN b_heap_graph_object_data USING (value_string)";
    heapsql *h = load(arguments[0]);
    require(!heapsql_attach(h, "b", load(arguments[0])) &&
                !heapsql_add_sql_package(h, "own", &(const char *){"total"}, &module, 1, 0),
            "the additions fail", h);
    uint64_t used = hs_memory_used(&h->env);
    heapsql *session;
    fault.is_armed = true;
    heapsql_status status = heapsql_open_session(h, &session);
    if (has_run_out(status, h)) {
        require(!session && hs_memory_used(&h->env) == used, "something is left", h);
        require(!heapsql_annotate(h, NULL, 0), "the trace still counts the session", h);
        status = heapsql_open_session(h, &session);
    }
    fault.is_armed = false;
    require(status == HEAPSQL_OK, "no session opens", h);
    heapsql_close(h);

    heapsql_cursor *cursor;
    require(!heapsql_query(session, "INCLUDE PERFETTO MODULE own.total; SELECT * FROM total", &cursor) &&
                !heapsql_next_statement(cursor) && heapsql_step(cursor) == HEAPSQL_ROW,
            "the session cannot query", session);
    uint64_t outcome = (uint64_t)heapsql_column_integer(cursor, 0);
    require(outcome && (!expected || outcome == expected), "the outcome changes", session);
    heapsql_close(session);
    return outcome;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    fail_each_allocation(argv[1], take_turn, argv + 2);
    return EXIT_SUCCESS;
}
