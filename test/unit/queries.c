#include "queries.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tables/schema.h"
#include "testing.h"

heapsql *open_handle(uint64_t memory_limit)
{
    heapsql *h;
    struct heapsql_options options = {.size = sizeof options, .memory_limit = memory_limit};
    assert_ok(heapsql_open(&options, &h));
    return h;
}

heapsql_status try_load(heapsql *h, struct hs_bytes input)
{
    heapsql_status status = heapsql_feed(h, input.data, input.size);
    return status == HEAPSQL_OK ? heapsql_finish(h) : status;
}

heapsql *load_bytes(struct hs_bytes input)
{
    heapsql *h = open_handle(0);
    if (try_load(h, input) != HEAPSQL_OK)
        fail_msg("cannot load %zu bytes: %s", input.size, heapsql_message(h));
    return h;
}

static void print_text(struct hs_buffer *out, const heapsql_cursor *cursor, int column)
{
    size_t size;
    const char *text = heapsql_column_text(cursor, column, &size);
    hs_buffer_add_text(out, "'");
    for (size_t i = 0; i < size; i++) {
        if (text[i] >= ' ' && text[i] <= '~')
            hs_buffer_add(out, hs_bytes_at(&text[i], 1));
        else
            hs_buffer_format(out, "\\x%02x", (uint8_t)text[i]);
    }
    hs_buffer_add_text(out, "'");
}

static void print_value(struct hs_buffer *out, const heapsql_cursor *cursor, int column)
{
    heapsql_type type = heapsql_column_type(cursor, column);
    if (type == HEAPSQL_TEXT) {
        print_text(out, cursor, column);
    } else if (type == HEAPSQL_BLOB) {
        struct hs_bytes blob;
        blob.data = heapsql_column_blob(cursor, column, &blob.size);
        hs_buffer_add_text(out, "x'");
        hs_buffer_add_hex(out, blob);
        hs_buffer_add_text(out, "'");
    } else {
        hs_buffer_add_text(out, type == HEAPSQL_NULL ? "NULL" : heapsql_column_text(cursor, column, NULL));
    }
}

heapsql_status try_query(heapsql *h, const char *sql, const char **rows)
{
    struct hs_buffer out = new_buffer();
    heapsql_cursor *cursor;
    heapsql_status status = heapsql_query(h, sql, &cursor);
    for (; status == HEAPSQL_OK; status = heapsql_next_statement(cursor)) {
        int columns = heapsql_column_count(cursor);
        while (heapsql_step(cursor) == HEAPSQL_ROW) {
            for (int column = 0; column < columns; column++) {
                print_value(&out, cursor, column);
                hs_buffer_add(&out, hs_bytes_at(column + 1 < columns ? "|" : "\n", 1));
            }
        }
    }
    heapsql_cursor_close(cursor);
    *rows = text_of(&out);
    return status == HEAPSQL_DONE ? HEAPSQL_OK : status;
}

const char *query_rows(heapsql *h, const char *sql)
{
    const char *rows;
    if (try_query(h, sql, &rows) != HEAPSQL_OK)
        fail_msg("%s\nin %s", heapsql_message(h), sql);
    return rows;
}

int64_t query_integer(heapsql *h, const char *sql)
{
    const char *rows = query_rows(h, sql);
    int64_t value = strtoll(rows, NULL, 10);
    assert_same_lines(rows, format_text("%" PRId64 "\n", value), sql);
    return value;
}

void assert_rows(heapsql *h, const char *sql, const char *expected)
{
    assert_same_lines(query_rows(h, sql), expected, sql);
}

static int compare_lines(const void *left, const void *right)
{
    return hs_compare(*(const struct hs_bytes *)left, *(const struct hs_bytes *)right);
}

const char *sorted_lines(const char *lines)
{
    HS_ARRAY(struct hs_bytes) list = {0};
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        assert_ok(HS_PUSH(scratch(), &list, hs_bytes_at(lines, (size_t)(end + 1 - lines))));
    if (list.count)
        qsort(list.at, list.count, sizeof *list.at, compare_lines);
    struct hs_buffer out = new_buffer();
    for (uint32_t i = 0; i < list.count; i++)
        hs_buffer_add(&out, list.at[i]);
    return text_of(&out);
}

const char *dump_data(heapsql *h)
{
    struct hs_buffer sql = new_buffer();
    for (size_t i = 0; i < hs_store_table_count; i++) {
        const struct hs_table *table = hs_store_tables[i];
        if (table != &hs_stats_table && table != &hs_warning_table && table != &hs_metadata_table &&
            !hs_starts_with(hs_text(table->name), "heapsql_"))
            hs_buffer_format(&sql, "SELECT %zu, * FROM %s;\n", i, table->name);
    }
    return query_rows(h, text_of(&sql));
}

const char *dump_problems(heapsql *h)
{
    return query_rows(h, "SELECT name, value FROM stats WHERE severity IN ('error', 'data_loss') AND value");
}

int open_temporary_file(struct hs_bytes content)
{
    FILE *file = tmpfile();
    assert_non_null(file);
    int fd = dup(fileno(file));
    fclose(file);
    assert_int_equal(pwrite(fd, content.data, content.size, 0), content.size);
    return fd;
}
