/* Completion needs no parser: after FROM or JOIN it offers tables, after a dot columns, and elsewhere both,
 * with the common keywords. */
#include "host/sql_words.h"

#include "host/catalog.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static const char *const keywords[] = {
    "BETWEEN",  "CREATE",    "DESC",   "DISTINCT", "EXISTS", "EXPLAIN", "FROM",   "GLOB",  "GROUP",
    "HAVING",   "INCLUDE",   "JOIN",   "LEFT",     "LIKE",   "LIMIT",   "MODULE", "NULL",  "ORDER",
    "PERFETTO", "RECURSIVE", "SELECT", "TABLE",    "UNION",  "USING",   "VIEW",   "WHERE", "WITH"};

static bool is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

size_t start_of_name(const char *text, size_t end)
{
    while (end && is_name_byte(text[end - 1]))
        end--;
    return end;
}

static bool follows_keyword(const char *text, size_t end, const char *keyword)
{
    while (end && isspace((unsigned char)text[end - 1]))
        end--;
    size_t start = start_of_name(text, end);
    return end - start == strlen(keyword) && strncasecmp(text + start, keyword, end - start) == 0;
}

static void offer_keywords(struct words *words)
{
    bool is_lower = islower((unsigned char)words->prefix[0]);
    for (size_t i = 0; i < HS_COUNT(keywords); i++) {
        char *keyword = allocated(strdup(keywords[i]));
        for (char *letter = keyword; is_lower && *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        words_offer(words, keyword);
        free(keyword);
    }
}

/* Failures are not reported: a view of a dropped table has no columns, and the user is in mid-line. */
static void offer_rows(struct lookup rows, struct words *words)
{
    while (lookup_next(&rows))
        words_offer(words, lookup_text(&rows, 0));
    heapsql_cursor_close(rows.cursor);
}

void offer_table_names(heapsql *handle, struct words *words)
{
    offer_rows(catalog_tables(handle, ""), words);
}

/* Returns whether there were any tables. */
static bool offer_columns_of(struct lookup tables, struct words *words)
{
    bool has_any = false;
    for (; lookup_next(&tables); has_any = true)
        offer_rows(catalog_columns(tables.handle, lookup_text(&tables, CATALOG_TABLE_NAME)), words);
    heapsql_cursor_close(tables.cursor);
    return has_any;
}

/* Those of the tables that `statement` names, or of all tables if it names none. */
static void offer_columns(heapsql *handle, const char *statement, struct words *words)
{
    if (!offer_columns_of(catalog_tables_in(handle, statement), words))
        offer_columns_of(catalog_tables(handle, ""), words);
}

void offer_sql_words(heapsql *handle, const char *text, size_t cursor, struct words *words)
{
    size_t start = start_of_name(text, cursor);
    bool wants_table = follows_keyword(text, start, "FROM") || follows_keyword(text, start, "JOIN");
    bool wants_column = start && text[start - 1] == '.';
    if (!wants_table)
        offer_columns(handle, text, words);
    if (wants_table || (!wants_column && start < cursor))
        offer_table_names(handle, words);
    if (!wants_table && !wants_column && start < cursor)
        offer_keywords(words);
}
