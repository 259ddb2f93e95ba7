/* What can be queried: the built-in tables and table functions, and the user's own tables and views. */
#ifndef HOST_CATALOG_H
#define HOST_CATALOG_H

#include "host/lookup.h"

/* A table has either a description or a definition. */
enum { CATALOG_TABLE_NAME, CATALOG_TABLE_DESCRIPTION, CATALOG_TABLE_DEFINITION };

/* A pattern is a name in which * or % stands for any text; "" matches all. */
struct lookup catalog_tables(heapsql *handle, const char *pattern);

/* Only the names, of the tables that `statement` mentions. */
struct lookup catalog_tables_in(heapsql *handle, const char *statement);

enum {
    CATALOG_COLUMN_NAME,
    CATALOG_COLUMN_TYPE,
    CATALOG_COLUMN_DESCRIPTION,
    CATALOG_COLUMN_IS_ARGUMENT,
    CATALOG_LONGEST_NAME
};

struct lookup catalog_columns(heapsql *handle, const char *table);

#endif
