#include "shell/prompt/listings.h"

#include "base/text.h"
#include "host/catalog.h"
#include "host/console.h"
#include "host/words.h"

#include <unistd.h>

enum { INDENT = 2, TYPE_WIDTH = 9 };

/* Ends a listing of the tables that match `pattern`. */
static void print_listing(struct lookup *tables, struct hs_buffer *listing, const char *pattern)
{
    if (lookup_finish(tables) && listing->bytes.count == 0)
        console_report("no table matches '%s'; .tables lists them all", pattern);
    console_print_and_free(listing);
}

void print_tables(heapsql *handle, const char *pattern)
{
    struct words names = {.prefix = ""};
    struct lookup tables = catalog_tables(handle, pattern);
    while (lookup_next(&tables))
        words_offer(&names, lookup_text(&tables, CATALOG_TABLE_NAME));
    struct hs_buffer listing = new_buffer();
    words_append_columns(&listing, &names, console_width(STDOUT_FILENO));
    words_free(&names);
    print_listing(&tables, &listing, pattern);
}

static void append_folded(struct hs_buffer *out, const struct lookup *row, int column, size_t indent)
{
    struct hs_buffer text = new_buffer();
    lookup_append(&text, row, column);
    hs_text_add_folded(out, hs_buffer_bytes(&text), indent, console_width(STDOUT_FILENO));
    free_buffer(&text);
}

static void append_arguments(struct hs_buffer *out, heapsql *handle, const char *table)
{
    struct lookup columns = catalog_columns(handle, table);
    bool has_any = false;
    while (lookup_next(&columns)) {
        if (!heapsql_column_integer(columns.cursor, CATALOG_COLUMN_IS_ARGUMENT))
            continue;
        hs_buffer_add_text(out, has_any ? ", " : "(");
        lookup_append(out, &columns, CATALOG_COLUMN_NAME);
        has_any = true;
    }
    hs_buffer_add_text(out, has_any ? ")\n" : "\n");
    lookup_finish(&columns);
}

static void append_described(struct hs_buffer *out, const struct lookup *table)
{
    lookup_append(out, table, CATALOG_TABLE_NAME);
    append_arguments(out, table->handle, lookup_text(table, CATALOG_TABLE_NAME));
    hs_buffer_add_repeated(out, ' ', INDENT);
    append_folded(out, table, CATALOG_TABLE_DESCRIPTION, INDENT);

    struct lookup columns = catalog_columns(table->handle, lookup_text(table, CATALOG_TABLE_NAME));
    while (lookup_next(&columns)) {
        size_t line_start = out->bytes.count;
        int name_width = (int)heapsql_column_integer(columns.cursor, CATALOG_LONGEST_NAME);
        struct hs_buffer name = new_buffer();
        lookup_append(&name, &columns, CATALOG_COLUMN_NAME);
        hs_buffer_format(out, "%*s%-*s  %-*s", 2 * INDENT, "", name_width, hs_buffer_string(&name),
                         TYPE_WIDTH, lookup_text(&columns, CATALOG_COLUMN_TYPE));
        while (!*lookup_text(&columns, CATALOG_COLUMN_DESCRIPTION) &&
               out->bytes.at[out->bytes.count - 1] == ' ')
            out->bytes.count--;
        append_folded(out, &columns, CATALOG_COLUMN_DESCRIPTION, out->bytes.count - line_start);
        free_buffer(&name);
    }
    lookup_finish(&columns);
}

static void append_definition(struct hs_buffer *out, const char *sql)
{
    for (const char *end; *(end = strchrnul(sql, '\n')); sql = end + 1) {
        hs_text_add_visible(out, hs_bytes_at(sql, (size_t)(end - sql)));
        hs_buffer_add_char(out, '\n');
    }
    hs_text_add_visible(out, hs_text(sql));
    hs_buffer_add_text(out, ";\n");
}

void print_schema(heapsql *handle, const char *pattern)
{
    struct hs_buffer listing = new_buffer();
    struct lookup tables = catalog_tables(handle, pattern);
    while (lookup_next(&tables)) {
        if (listing.bytes.count)
            hs_buffer_add_char(&listing, '\n');
        if (*lookup_text(&tables, CATALOG_TABLE_DEFINITION))
            append_definition(&listing, lookup_text(&tables, CATALOG_TABLE_DEFINITION));
        else
            append_described(&listing, &tables);
    }
    print_listing(&tables, &listing, pattern);
}
