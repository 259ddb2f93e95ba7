/* The built-in tables describe themselves in heapsql_table and heapsql_column; the user's are in SQLite's
 * schema tables. Both are read afresh each time, since any statement may add to them. */
#include "host/catalog.h"

#define USER_TABLES                                                                                          \
    " (SELECT name, sql FROM (SELECT * FROM sqlite_master UNION ALL SELECT * FROM sqlite_temp_master)"       \
    "  WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*')"

/* The user's table hides a built-in one of the same name. */
#define IS_NOT_HIDDEN " COLLATE NOCASE NOT IN (SELECT name FROM" USER_TABLES ")"

/* SQLite's definition of a Perfetto table says nothing. */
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

struct lookup catalog_tables(heapsql *handle, const char *pattern)
{
    static const char sql[] = "SELECT name, description, definition" FROM_ALL_TABLES
                              " WHERE ?1 = '' OR name LIKE replace(?1, '*', '%') ORDER BY name";
    return lookup_start(handle, sql, pattern);
}

struct lookup catalog_tables_in(heapsql *handle, const char *statement)
{
    static const char sql[] =
        "SELECT name" FROM_ALL_TABLES
        " WHERE lower(' ' || ?1 || ' ') GLOB '*[^a-z0-9_]' || lower(name) || '[^a-z0-9_]*'";
    return lookup_start(handle, sql, statement);
}

struct lookup catalog_columns(heapsql *handle, const char *table)
{
    static const char sql[] = "SELECT name, type, trim(iif(is_argument, 'Argument. ', '') || description), "
                              "is_argument, max(length(name)) OVER ()" FROM_COLUMNS " ORDER BY position";
    return lookup_start(handle, sql, table);
}
