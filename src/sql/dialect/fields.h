/* Lists of the form (name TYPE, ...): the columns of a result, or the parameters of a function or macro. */
#ifndef HS_SQL_DIALECT_FIELDS_H
#define HS_SQL_DIALECT_FIELDS_H

#include "sql/dialect/statement.h"
#include "tables/table.h"

enum { HS_ANY_STORAGE = 0 };

struct hs_sql_field {
    const char *name; /* In the statement's arena. */
    const uint8_t *at;
    int storage; /* SQLITE_INTEGER, SQLITE_FLOAT, SQLITE_TEXT, SQLITE_BLOB or HS_ANY_STORAGE. */
};

struct hs_sql_fields {
    HS_ARRAY(struct hs_sql_field) list;
    bool is_variadic; /* The last one is followed by "...". */
};

enum hs_field_role { HS_FIELDS_OF_RESULT, HS_FIELDS_OF_FUNCTION, HS_FIELDS_OF_MACRO };

hs_status hs_expect_fields(struct hs_statement *statement, enum hs_field_role role,
                           struct hs_sql_fields *fields);

/* Reads the type after RETURNS, which nothing enforces. */
hs_status hs_expect_return_type(struct hs_statement *statement, enum hs_field_role role);

/* The dialect's name for a storage class. */
const char *hs_storage_name(int storage);

static inline enum hs_type hs_type_of_storage(int storage)
{
    if (storage == SQLITE_TEXT || storage == SQLITE_BLOB)
        return HS_TYPE_TEXT;
    return storage == SQLITE_FLOAT ? HS_TYPE_REAL : HS_TYPE_INTEGER;
}

/* NULL if no field has exactly this name. */
const struct hs_sql_field *hs_find_sql_field(const struct hs_sql_fields *fields, struct hs_bytes name);

/* Checks that the query's columns have plain and different names and, unless `declared` is empty, that they
 * are those, in any order. */
hs_status hs_check_columns(struct hs_statement *statement, sqlite3_stmt *select,
                           const struct hs_sql_fields *declared);

/* Reads "[(fields)] AS" and prepares the query that follows. The lexer stays on its first token. */
hs_status hs_expect_query(struct hs_statement *statement, struct hs_sql_fields *declared,
                          sqlite3_stmt **select);

#endif
