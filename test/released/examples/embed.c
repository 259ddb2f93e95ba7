/* Loads a trace, runs SQL on it, and prints each result with tabs between the columns.
 *
 *   cc embed.c $(pkg-config --cflags --libs heapsql) -o embed
 *   ./embed TRACE SQL */
#include <heapsql.h>
#include <stdio.h>

/* Text comes from the trace, so it must not reach a terminal as control characters. */
static void print_value(const heapsql_cursor *cursor, int column)
{
    heapsql_type type = heapsql_column_type(cursor, column);
    size_t size;
    const unsigned char *bytes = (const unsigned char *)heapsql_column_blob(cursor, column, &size);
    if (type == HEAPSQL_NULL)
        fputs("NULL", stdout);
    for (size_t i = 0; i < size; i++)
        if (bytes[i] < ' ' || bytes[i] > '~' || type == HEAPSQL_BLOB)
            printf("\\x%02x", bytes[i]);
        else
            putchar(bytes[i]);
}

/* Runs the cursor's current statement. HEAPSQL_DONE is success. */
static heapsql_status print_rows(heapsql_cursor *cursor)
{
    int count = heapsql_column_count(cursor);
    for (int i = 0; i < count; i++)
        printf("%s%c", heapsql_column_name(cursor, i), i + 1 < count ? '\t' : '\n');
    heapsql_status status;
    while ((status = heapsql_step(cursor)) == HEAPSQL_ROW)
        for (int i = 0; i < count; i++) {
            print_value(cursor, i);
            putchar(i + 1 < count ? '\t' : '\n');
        }
    return status;
}

/* HEAPSQL_DONE is success. */
static heapsql_status run_script(heapsql *trace, const char *sql)
{
    heapsql_cursor *cursor;
    heapsql_status status = heapsql_query(trace, sql, &cursor);
    while (status == HEAPSQL_OK && (status = print_rows(cursor)) == HEAPSQL_DONE)
        status = heapsql_next_statement(cursor);
    heapsql_cursor_close(cursor);
    return status;
}

int main(int argc, char **argv)
{
    heapsql *trace;
    if (argc != 3) {
        fputs("usage: embed TRACE SQL\n", stderr);
        return 1;
    }
    if (heapsql_open(NULL, &trace) != HEAPSQL_OK) {
        fputs("embed: out of memory\n", stderr);
        return 1;
    }
    int exit_code = 1;
    if (heapsql_load_path(trace, argv[1]) != HEAPSQL_OK || heapsql_finish(trace) != HEAPSQL_OK)
        fprintf(stderr, "embed: %s: %s\n", argv[1], heapsql_message(trace));
    else if (run_script(trace, argv[2]) != HEAPSQL_DONE)
        fprintf(stderr, "embed: %s\n", heapsql_message(trace));
    else if (fflush(stdout) != 0 || ferror(stdout))
        perror("embed: standard output");
    else
        exit_code = 0;
    heapsql_close(trace);
    return exit_code;
}
