/* The built-in tables describe themselves in heapsql_table and heapsql_column; the user's are in SQLite's
 * schema tables. Both are read afresh each time, since any statement may add to them. */
#include "shell/prompt/catalog.h"

#include "host/console.h"
#include "host/lookup.h"
#include "host/text.h"

#include <unistd.h>

enum { INDENT = 2, TYPE_WIDTH = 9 };

#define USER_TABLES                                                                                          \
    " (SELECT name, sql FROM (SELECT * FROM sqlite_master UNION ALL SELECT * FROM sqlite_temp_master)"       \
    "  WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*')"

/* The user's table hides a built-in one of the same name. */
#define IS_NOT_HIDDEN " COLLATE NOCASE NOT IN (SELECT name FROM" USER_TABLES ")"

/* A table has either a description or a definition. SQLite's definition of a Perfetto table says nothing. */
#define FROM_ALL_TABLES                                                                                      \
    " FROM (SELECT name, description, NULL AS definition FROM heapsql_table WHERE name" IS_NOT_HIDDEN        \
    "  UNION ALL SELECT name, kind, iif(kind IS NULL, sql, NULL) FROM (SELECT *, CASE"                       \
    "    WHEN sql GLOB 'CREATE VIRTUAL * USING perfetto_table(*)' THEN 'A Perfetto table.'"                  \
    "    WHEN sql GLOB 'CREATE VIRTUAL * USING perfetto_function(*)' THEN 'A Perfetto table function.'"      \
    "  END AS kind FROM" USER_TABLES "))"

/* The columns of table ?1. */
#define FROM_COLUMNS                                                                                         \
    " FROM (SELECT name, type, description, position, is_argument FROM heapsql_column"                       \
    "  WHERE table_name = ?1 AND table_name" IS_NOT_HIDDEN                                                   \
    "  UNION ALL SELECT name, type, '', cid, hidden = 1"                                                     \
    "  FROM pragma_table_xinfo((SELECT name FROM" USER_TABLES " WHERE name = ?1))"                           \
    "  WHERE hidden <> 1 OR name GLOB 'in_*')"

static struct lookup find_tables(heapsql *handle, const char *pattern)
{
    static const char sql[] = "SELECT name, description, definition" FROM_ALL_TABLES
                              " WHERE ?1 = '' OR name LIKE replace(?1, '*', '%') ORDER BY name";
    return lookup_start(handle, sql, pattern);
}

/* Ends a listing of the tables that match `pattern`. */
static void print_listing(struct lookup *tables, struct buffer *listing, const char *pattern)
{
    if (lookup_finish(tables) && listing->size == 0)
        console_report("no table matches '%s'; .tables lists them all", pattern);
    console_write(listing);
    buffer_free(listing);
}

void catalog_print_tables(heapsql *handle, const char *pattern)
{
    struct words names = {.prefix = ""};
    struct lookup tables = find_tables(handle, pattern);
    while (lookup_next(&tables))
        words_offer(&names, lookup_text(&tables, 0));
    struct buffer listing = {0};
    words_append_columns(&listing, &names, console_width(STDOUT_FILENO));
    words_free(&names);
    print_listing(&tables, &listing, pattern);
}

static void append_folded(struct buffer *out, const struct lookup *row, int column, size_t indent)
{
    struct buffer text = {0};
    lookup_append(&text, row, column);
    text_append_folded(out, buffer_string(&text), text.size, indent, console_width(STDOUT_FILENO));
    buffer_free(&text);
}

static void append_arguments(struct buffer *out, heapsql *handle, const char *table)
{
    static const char sql[] = "SELECT name" FROM_COLUMNS " WHERE is_argument ORDER BY position";
    struct lookup arguments = lookup_start(handle, sql, table);
    bool has_any = false;
    for (; lookup_next(&arguments); has_any = true) {
        buffer_append_string(out, has_any ? ", " : "(");
        lookup_append(out, &arguments, 0);
    }
    buffer_append_string(out, has_any ? ")\n" : "\n");
    lookup_finish(&arguments);
}

static void append_described(struct buffer *out, const struct lookup *table)
{
    static const char sql[] = "SELECT name, type, trim(iif(is_argument, 'Argument. ', '') || description), "
                              "max(length(name)) OVER ()" FROM_COLUMNS " ORDER BY position";
    lookup_append(out, table, 0);
    append_arguments(out, table->handle, lookup_text(table, 0));
    buffer_append_repeated(out, ' ', INDENT);
    append_folded(out, table, 1, INDENT);

    struct lookup columns = lookup_start(table->handle, sql, lookup_text(table, 0));
    while (lookup_next(&columns)) {
        size_t line_start = out->size;
        int name_width = (int)heapsql_column_integer(columns.cursor, 3);
        struct buffer name = {0};
        lookup_append(&name, &columns, 0);
        buffer_printf(out, "%*s%-*s  %-*s", 2 * INDENT, "", name_width, buffer_string(&name), TYPE_WIDTH,
                      lookup_text(&columns, 1));
        while (!*lookup_text(&columns, 2) && out->data[out->size - 1] == ' ')
            out->size--;
        append_folded(out, &columns, 2, out->size - line_start);
        buffer_free(&name);
    }
    lookup_finish(&columns);
}

static void append_definition(struct buffer *out, const char *sql)
{
    for (const char *end; *(end = strchrnul(sql, '\n')); sql = end + 1) {
        text_append_visible(out, sql, (size_t)(end - sql));
        buffer_append_char(out, '\n');
    }
    text_append_visible(out, sql, strlen(sql));
    buffer_append_string(out, ";\n");
}

void catalog_print_schema(heapsql *handle, const char *pattern)
{
    struct buffer listing = {0};
    struct lookup tables = find_tables(handle, pattern);
    while (lookup_next(&tables)) {
        if (listing.size)
            buffer_append_char(&listing, '\n');
        if (*lookup_text(&tables, 2))
            append_definition(&listing, lookup_text(&tables, 2));
        else
            append_described(&listing, &tables);
    }
    print_listing(&tables, &listing, pattern);
}

/* Failures are not reported: a view of a dropped table has no columns, and the user is in mid-line. */
static void offer_rows(struct lookup rows, struct words *words)
{
    while (lookup_next(&rows))
        words_offer(words, lookup_text(&rows, 0));
    heapsql_cursor_close(rows.cursor);
}

void catalog_offer_tables(heapsql *handle, struct words *words)
{
    offer_rows(find_tables(handle, ""), words);
}

/* Returns whether there were any tables. */
static bool offer_columns_of(struct lookup tables, struct words *words)
{
    bool has_any = false;
    for (; lookup_next(&tables); has_any = true)
        offer_rows(lookup_start(tables.handle, "SELECT name" FROM_COLUMNS, lookup_text(&tables, 0)), words);
    heapsql_cursor_close(tables.cursor);
    return has_any;
}

void catalog_offer_columns(heapsql *handle, const char *statement, struct words *words)
{
    static const char sql[] =
        "SELECT name" FROM_ALL_TABLES
        " WHERE lower(' ' || ?1 || ' ') GLOB '*[^a-z0-9_]' || lower(name) || '[^a-z0-9_]*'";
    if (!offer_columns_of(lookup_start(handle, sql, statement), words))
        offer_columns_of(find_tables(handle, ""), words);
}
