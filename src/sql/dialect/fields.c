#include "sql/dialect/fields.h"

enum { MAX_FIELDS = 1000 };

/* The first of each storage class is its name in messages. */
static const struct {
    const char *name;
    int storage;
} types[] = {
    {"LONG", SQLITE_INTEGER},     {"INT", SQLITE_INTEGER},       {"UINT", SQLITE_INTEGER},
    {"BOOL", SQLITE_INTEGER},     {"TIMESTAMP", SQLITE_INTEGER}, {"DURATION", SQLITE_INTEGER},
    {"ARGSETID", SQLITE_INTEGER}, {"ID", SQLITE_INTEGER},        {"JOINID", SQLITE_INTEGER},
    {"DOUBLE", SQLITE_FLOAT},     {"FLOAT", SQLITE_FLOAT},       {"STRING", SQLITE_TEXT},
    {"BYTES", SQLITE_BLOB},       {"PROTO", SQLITE_BLOB},        {"ANY", HS_ANY_STORAGE},
};

static const char *const macro_kinds[] = {
    "Expr",     "TableOrSubquery", "ColumnName",          "ColumnNameList",
    "ExprList", "UnparenExprList", "_ProjectionFragment", "_TableNameList",
};

const char *hs_storage_name(int storage)
{
    size_t i = 0;
    while (types[i].storage != storage)
        i++;
    return types[i].name;
}

/* The (table.column) of an id, which is only documentation. */
static hs_status skip_reference(struct hs_statement *statement)
{
    if (!hs_lexer_take(&statement->lexer, "("))
        return HS_OK;
    hs_lexer_take_item(&statement->lexer);
    return hs_expect(statement, ")");
}

static hs_status expect_type(struct hs_statement *statement, enum hs_field_role role, const char *use,
                             int *storage)
{
    struct hs_lexer *lexer = &statement->lexer;
    if (lexer->kind != HS_TOKEN_WORD)
        return hs_expected(statement, "a type");
    for (size_t i = 0; role == HS_FIELDS_OF_MACRO && i < HS_COUNT(macro_kinds); i++)
        if (hs_lexer_take(lexer, macro_kinds[i]))
            return HS_OK;
    bool is_id = hs_lexer_is(lexer, "ID") || hs_lexer_is(lexer, "JOINID");
    for (size_t i = 0; role != HS_FIELDS_OF_MACRO && i < HS_COUNT(types); i++) {
        *storage = types[i].storage;
        if (hs_lexer_take(lexer, types[i].name))
            return is_id ? skip_reference(statement) : HS_OK;
    }
    return hs_statement_fail(statement, lexer->token.data, "Unknown %s type '%.*s'; the usual ones are %s",
                             use, HS_SHOWN(lexer->token),
                             role == HS_FIELDS_OF_MACRO ? "Expr, TableOrSubquery and ColumnName"
                                                        : "LONG, DOUBLE, STRING and BOOL");
}

hs_status hs_expect_return_type(struct hs_statement *statement, enum hs_field_role role)
{
    int storage;
    return expect_type(statement, role, "return", &storage);
}

const struct hs_sql_field *hs_find_sql_field(const struct hs_sql_fields *fields, struct hs_bytes name)
{
    for (uint32_t i = 0; i < fields->list.count; i++)
        if (hs_equal(hs_text(fields->list.at[i].name), name))
            return &fields->list.at[i];
    return NULL;
}

static hs_status expect_field(struct hs_statement *statement, enum hs_field_role role,
                              struct hs_sql_fields *fields)
{
    struct hs_sql_field field = {.at = statement->lexer.token.data};
    if (fields->list.count == MAX_FIELDS)
        return hs_statement_fail(statement, field.at, "a list has at most %d names", MAX_FIELDS);
    HS_TRY(hs_expect_name(statement, &field.name));
    if (hs_find_sql_field(fields, hs_text(field.name)))
        return hs_statement_fail(statement, field.at, "'%s' is in the list twice", field.name);
    HS_TRY(expect_type(statement, role, "argument", &field.storage));
    fields->is_variadic = role == HS_FIELDS_OF_FUNCTION && hs_lexer_take(&statement->lexer, ". . .");
    return HS_PUSH(&statement->pool, &fields->list, field);
}

hs_status hs_expect_fields(struct hs_statement *statement, enum hs_field_role role,
                           struct hs_sql_fields *fields)
{
    *fields = (struct hs_sql_fields){0};
    HS_TRY(hs_expect(statement, "("));
    if (role != HS_FIELDS_OF_RESULT && hs_lexer_take(&statement->lexer, ")"))
        return HS_OK;
    do
        HS_TRY(expect_field(statement, role, fields));
    while (!fields->is_variadic && hs_lexer_take(&statement->lexer, ","));
    return hs_expect(statement, ")");
}

static bool is_plain_name(const char *name)
{
    return sqlite3_strglob("[A-Za-z_]*", name) == 0 && sqlite3_strglob("*[^A-Za-z0-9_]*", name) != 0;
}

static hs_status check_column(struct hs_statement *statement, sqlite3_stmt *select, int column,
                              const struct hs_sql_fields *declared)
{
    const uint8_t *at = statement->lexer.token.data;
    const char *name = sqlite3_column_name(select, column);
    if (!name)
        return HS_NOMEM;
    if (!is_plain_name(name))
        return hs_statement_fail(statement, at,
                                 "column %d is named '%s'; give it a name of letters, digits and _ with AS",
                                 column + 1, name);
    for (int earlier = 0; earlier < column; earlier++)
        if (sqlite3_stricmp(name, sqlite3_column_name(select, earlier)) == 0)
            return hs_statement_fail(statement, at, "multiple columns are named '%s'", name);
    if (declared->list.count && !hs_find_sql_field(declared, hs_text(name)))
        return hs_statement_fail(statement, at, "column '%s' is missing from the schema", name);
    return HS_OK;
}

hs_status hs_check_columns(struct hs_statement *statement, sqlite3_stmt *select,
                           const struct hs_sql_fields *declared)
{
    int count = sqlite3_column_count(select);
    for (int column = 0; column < count; column++)
        HS_TRY(check_column(statement, select, column, declared));
    for (uint32_t i = 0; i < declared->list.count; i++) {
        const struct hs_sql_field *field = &declared->list.at[i];
        int column = 0;
        while (column < count && strcmp(field->name, sqlite3_column_name(select, column)) != 0)
            column++;
        if (column == count)
            return hs_statement_fail(statement, field->at,
                                     "columns such as '%s' are declared in the schema, but do not exist",
                                     field->name);
    }
    return HS_OK;
}

hs_status hs_expect_query(struct hs_statement *statement, struct hs_sql_fields *declared,
                          sqlite3_stmt **select)
{
    *declared = (struct hs_sql_fields){0};
    if (hs_lexer_is(&statement->lexer, "("))
        HS_TRY(hs_expect_fields(statement, HS_FIELDS_OF_RESULT, declared));
    HS_TRY(hs_expect(statement, "AS"));
    return hs_prepare_select(statement, select);
}
