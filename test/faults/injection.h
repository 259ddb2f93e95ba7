/* Makes one allocation fail, for a program that is linked as make/faults.mk says. Most of SQLite's
 * allocations are its parser's and fail alike, so only one in a stride has a turn. Leaks outside SQLite are
 * left to the sanitizer. */
#ifndef TEST_FAULTS_INJECTION_H
#define TEST_FAULTS_INJECTION_H

#include <errno.h>
#include <heapsql.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static struct {
    bool is_armed;
    bool is_lasting; /* All later allocations fail too, until the failure is reported. */
    long turn, stride, sqlite_calls;
    long skipped; /* Allocations between two that have a turn, for work that repeats itself. */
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
__typeof__(malloc) __real_malloc, __wrap_malloc;
__typeof__(calloc) __real_calloc, __wrap_calloc;
__typeof__(realloc) __real_realloc, __wrap_realloc;
__typeof__(mmap) __real_mmap64, __wrap_mmap64;

/* The compiler makes this of a realloc of NULL. */
void *__wrap_malloc(size_t size)
{
    return must_fail() ? NULL : __real_malloc(size);
}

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
    if (!must_fail())
        return __real_mmap64(at, size, access, flags, fd, offset);
    errno = ENOMEM;
    return MAP_FAILED;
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

/* Sets fault.is_armed while allocations may fail, and gives a hash of its outcome. An `expected` of 0 is not
 * known yet. */
typedef uint64_t turn_fn(char **arguments, uint64_t expected);

static uint64_t check_turn(turn_fn *take_turn, char **arguments, uint64_t expected)
{
    fault.calls = fault.sqlite_calls = 0;
    uint64_t outcome = take_turn(arguments, expected);
    require(sqlite3_memory_used() == 0, "SQLite's memory leaks", NULL);
    return outcome;
}

/* Takes a turn without a fault, then two for each allocation in that. Prints the number of allocations. */
static void fail_each_allocation(const char *stride, turn_fn *take_turn, char **arguments)
{
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &fault.sqlite);
    sqlite3_mem_methods failing = fault.sqlite;
    failing.xMalloc = sqlite_malloc;
    failing.xRealloc = sqlite_realloc;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &failing);
    sqlite3_initialize();

    fault.stride = strtol(stride, NULL, 10);
    fault.turn = -1;
    uint64_t expected = check_turn(take_turn, arguments, 0);
    long turns = fault.calls;
    for (fault.turn = 1; fault.turn <= turns; fault.turn += fault.skipped + 1) {
        fault.is_lasting = false;
        check_turn(take_turn, arguments, expected);
        fault.is_lasting = true;
        check_turn(take_turn, arguments, expected);
    }
    printf("%ld\n", turns);
}

#endif
