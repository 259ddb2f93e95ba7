/* Loads a trace, or runs a script on it, once for each allocation that this takes, and fails that one. The
 * call has to say so or to do without, and the work has to succeed when it is tried again.
 *
 *   fail_allocations STRIDE TRACE [SQL] */
#include "injection.h"
#include "tables/schema.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A hash of the rows so far. Reading a value as its own type allocates nothing. */
static uint64_t add_row(uint64_t hash, const heapsql_cursor *cursor)
{
    for (int i = 0; i < heapsql_column_count(cursor); i++) {
        heapsql_type type = heapsql_column_type(cursor, i);
        double number = type < HEAPSQL_TEXT ? heapsql_column_real(cursor, i) : 0;
        size_t size = sizeof number;
        const void *data = type < HEAPSQL_TEXT ? &number : heapsql_column_blob(cursor, i, &size);
        hash = XXH3_64bits_withSeed(data, size, hash + type);
    }
    return hash;
}

/* Leaves *sql at the statement that failed, and *hash as it was before that. */
static heapsql_status run_statements(heapsql *h, const char **sql, uint64_t *hash)
{
    const char *start = *sql;
    heapsql_cursor *cursor;
    heapsql_status status = heapsql_query(h, start, &cursor);
    while (status == HEAPSQL_OK) {
        uint64_t with_rows = *hash;
        while ((status = heapsql_step(cursor)) == HEAPSQL_ROW)
            with_rows = add_row(with_rows, cursor);
        if (status != HEAPSQL_DONE)
            break;
        *hash = with_rows;
        *sql = start + heapsql_statement_end(cursor);
        status = heapsql_next_statement(cursor);
    }
    heapsql_cursor_close(cursor);
    return status;
}

/* A script may end in an error of its own, which is part of its outcome. */
static uint64_t run_script(heapsql *h, const char *sql, uint64_t hash)
{
    heapsql_status status = run_statements(h, &sql, &hash);
    if (has_run_out(status, h))
        status = run_statements(h, &sql, &hash);
    return hash + status;
}

static heapsql *load(const char *path)
{
    heapsql *h;
    heapsql_status status = heapsql_open(NULL, &h);
    if (status == HEAPSQL_OK && (status = heapsql_load_path(h, path)) == HEAPSQL_OK)
        status = heapsql_finish(h);
    if (!has_run_out(status, h))
        return h;
    heapsql_close(h);
    return NULL;
}

static uint64_t hash_tables(heapsql *h)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < hs_store_table_count; i++) {
        char sql[200];
        snprintf(sql, sizeof sql, "SELECT * FROM %s", hs_store_tables[i]->name);
        hash = run_script(h, sql, hash);
    }
    return hash;
}

static uint64_t take_turn(char **arguments, uint64_t expected)
{
    const char *path = arguments[0];
    const char *sql = arguments[1];
    fault.is_armed = !sql;
    heapsql *h = load(path);
    fault.is_armed = sql;
    uint64_t outcome = !h ? expected : sql ? run_script(h, sql, 0) : hash_tables(h);
    fault.is_armed = false;
    require(!expected || outcome == expected, "the outcome changes", h);
    heapsql_close(h);
    return outcome;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    fail_each_allocation(argv[1], take_turn, argv + 2);
    return EXIT_SUCCESS;
}
