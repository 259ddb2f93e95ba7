/* Loads a trace, or runs a script on it, once for each allocation that this takes, and fails that one. The
 * call has to say so or to do without, and the work has to succeed when it is tried again.
 *
 *   fail_allocations STRIDE TRACE [SQL]
 *
 * Most of SQLite's allocations are its parser's and fail alike, so only one in STRIDE has a turn. Prints the
 * number of turns. Leaks outside SQLite are left to the sanitizer. */
#include <heapsql.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "tables/schema.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static struct {
    bool is_armed;
    bool is_lasting; /* All later allocations fail too, until the failure is reported. */
    long turn, stride, sqlite_calls;
    atomic_long calls;
    sqlite3_mem_methods sqlite;
} fault;

static bool must_fail(void)
{
    long call = fault.is_armed ? ++fault.calls : 0;
    return call == fault.turn || (fault.is_lasting && call > fault.turn);
}

static bool sqlite_must_fail(void)
{
    bool has_begun = fault.is_lasting && fault.calls >= fault.turn;
    return fault.is_armed && (has_begun || ++fault.sqlite_calls % fault.stride == 0) && must_fail();
}

/* The linker sends the library's calls here; see make/faults.mk. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(calloc) __real_calloc, __wrap_calloc;
__typeof__(realloc) __real_realloc, __wrap_realloc;
__typeof__(mmap) __real_mmap64, __wrap_mmap64;

void *__wrap_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *data, size_t size)
{
    return must_fail() ? NULL : __real_realloc(data, size);
}

void *__wrap_mmap64(void *at, size_t size, int access, int flags, int fd, off_t offset)
{
    return must_fail() ? MAP_FAILED : __real_mmap64(at, size, access, flags, fd, offset);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void *sqlite_malloc(int size)
{
    return sqlite_must_fail() ? NULL : fault.sqlite.xMalloc(size);
}

static void *sqlite_realloc(void *data, int size)
{
    return sqlite_must_fail() ? NULL : fault.sqlite.xRealloc(data, size);
}

static void require(bool holds, const char *what, const heapsql *h)
{
    if (holds)
        return;
    fprintf(stderr, "with allocation %ld failed%s, %s: %s\n", fault.turn,
            fault.is_lasting ? " and all later ones" : "", what, heapsql_message(h));
    abort();
}

/* Whether the call failed for the fault, which is then over. */
static bool has_run_out(heapsql_status status, const heapsql *h)
{
    if (status != HEAPSQL_NOMEM)
        return false;
    require(fault.is_armed && fault.calls >= fault.turn, "memory runs out with no cause", h);
    require(!h || strstr(heapsql_message(h), "out of memory"), "the message is unclear", h);
    fault.is_armed = false;
    return true;
}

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

/* An `expected` of 0 is not known yet. */
static uint64_t take_turn(const char *path, const char *sql, uint64_t expected)
{
    fault.calls = fault.sqlite_calls = 0;
    fault.is_armed = !sql;
    heapsql *h = load(path);
    fault.is_armed = sql;
    uint64_t outcome = !h ? expected : sql ? run_script(h, sql, 0) : hash_tables(h);
    fault.is_armed = false;
    require(!expected || outcome == expected, "the outcome changes", h);
    heapsql_close(h);
    require(sqlite3_memory_used() == 0, "SQLite's memory leaks", NULL);
    return outcome;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &fault.sqlite);
    sqlite3_mem_methods failing = fault.sqlite;
    failing.xMalloc = sqlite_malloc;
    failing.xRealloc = sqlite_realloc;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &failing);
    sqlite3_initialize();

    fault.stride = strtol(argv[1], NULL, 10);
    fault.turn = -1;
    uint64_t expected = take_turn(argv[2], argv[3], 0);
    long turns = fault.calls;
    for (fault.turn = 1; fault.turn <= turns; fault.turn++) {
        fault.is_lasting = false;
        take_turn(argv[2], argv[3], expected);
        fault.is_lasting = true;
        take_turn(argv[2], argv[3], expected);
    }
    printf("%ld\n", turns);
    return EXIT_SUCCESS;
}
