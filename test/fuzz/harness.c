#include "harness.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS_PER_CHECK = 100, CHECKS_ALLOWED = 2000, LONGEST_VALUE = 256 << 10 };

static char sample_bytes[64 << 10];
static struct hs_bytes sample;
static int checks_left;

void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "finding: %s\n", what);
    abort();
}

void renew_sql_budget(void)
{
    checks_left = CHECKS_ALLOWED;
}

static int is_budget_spent(void *unused)
{
    (void)unused;
    return --checks_left < 0;
}

/* The library sets its own progress handler after it opens a connection, so ours waits for a statement. */
static int begin_statement(unsigned event, void *db, void *statement, void *sql)
{
    (void)event, (void)statement, (void)sql;
    sqlite3_progress_handler(db, STEPS_PER_CHECK, is_budget_spent, NULL);
    return 0;
}

static int limit_connection(sqlite3 *db, char **error, const void *api)
{
    (void)error, (void)api;
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
    return sqlite3_trace_v2(db, SQLITE_TRACE_STMT, begin_statement, db);
}

static void read_sample(const char *program)
{
    char *path;
    int folder_size = (int)(strlen(program) - hs_after_last(hs_text(program), '/').size);
    require(asprintf(&path, "%.*ssample.pftrace", folder_size, program) > 0, "out of memory");
    FILE *file = fopen(path, "rbe");
    require(file, "sample.pftrace is not beside the program");
    sample = hs_bytes_at(sample_bytes, fread(sample_bytes, 1, sizeof sample_bytes, file));
    require(feof(file), "sample.pftrace is too big");
    fclose(file);
    free(path);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc;
    read_sample((*argv)[0]);
    sqlite3_hard_heap_limit64(FUZZ_MEMORY_LIMIT);
    sqlite3_auto_extension((void (*)(void))limit_connection);
    return 0;
}

heapsql *open_handle(void)
{
    struct heapsql_options options = {
        .size = sizeof options, .memory_limit = FUZZ_MEMORY_LIMIT, .forbid_files = true};
    heapsql *handle;
    require(heapsql_open(&options, &handle) == HEAPSQL_OK, "no handle opens");
    renew_sql_budget();
    return handle;
}

heapsql *load_sample(struct hs_bytes more)
{
    heapsql *handle = open_handle();
    heapsql_feed(handle, sample.data, sample.size);
    heapsql_feed(handle, more.data, more.size);
    heapsql_status status = heapsql_finish(handle);
    require(status == HEAPSQL_OK, heapsql_message(handle));
    return handle;
}

static void read_row(const heapsql_cursor *row)
{
    for (int column = 0; column < heapsql_column_count(row); column++) {
        if (heapsql_column_type(row, column) != HEAPSQL_TEXT)
            continue;
        size_t size;
        const char *text = heapsql_column_text(row, column, &size);
        require(!text || !text[size], "a text does not end with a NUL");
    }
}

heapsql_status run_script(heapsql *handle, const char *sql)
{
    renew_sql_budget();
    heapsql_cursor *cursor;
    heapsql_status status = heapsql_query(handle, sql, &cursor);
    while (status == HEAPSQL_OK) {
        while ((status = heapsql_step(cursor)) == HEAPSQL_ROW)
            read_row(cursor);
        if (status == HEAPSQL_DONE)
            status = heapsql_next_statement(cursor);
    }
    require(status == HEAPSQL_DONE || *heapsql_message(handle), "a script fails without a message");
    heapsql_cursor_close(cursor);
    return status;
}
