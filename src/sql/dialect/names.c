#include "sql/dialect/names.h"

static hs_status find_in(struct hs_statement *statement, const char *schema, const char *name,
                         const char **definition)
{
    return hs_statement_run(
        statement, definition,
        "SELECT sql FROM %s.sqlite_master WHERE name = %Q COLLATE NOCASE AND type IN ('table', 'view')",
        schema, name);
}

hs_status hs_find_definition(struct hs_statement *statement, const char *name, const char **definition)
{
    return find_in(statement, statement->dialect->schema, name, definition);
}

static const char *kind_of(const char *definition)
{
    return hs_starts_with(hs_text(definition), "CREATE VIEW") ? "view" : "table";
}

hs_status hs_check_name_is_free(struct hs_statement *statement)
{
    const char *definition = NULL;
    if (statement->dialect->database->is_hosted)
        HS_TRY(find_in(statement, "main", statement->name, &definition));
    if (definition)
        return hs_statement_fail(statement, statement->name_at,
                                 "%s would hide the database's own %s of that name", statement->name,
                                 kind_of(definition));
    if (!statement->replaces)
        HS_TRY(hs_find_definition(statement, statement->name, &definition));
    return definition ? hs_statement_fail(statement, statement->name_at, "%s %s already exists",
                                          kind_of(definition), statement->name)
                      : HS_OK;
}

static hs_status swap(struct hs_statement *statement, const char *old_definition, const char *sql)
{
    const char *schema = statement->dialect->schema;
    HS_TRY(hs_statement_run(statement, NULL, "DROP %s %s.\"%w\"", kind_of(old_definition), schema,
                            statement->name));
    HS_TRY(hs_statement_run(statement, NULL, "%s", sql));
    if (strcmp(kind_of(sql), "view") == 0) /* One that read the old name now reads itself. */
        HS_TRY(hs_statement_run(statement, NULL, "PRAGMA %s.table_info(%Q)", schema, statement->name));
    return hs_statement_run(statement, NULL, "RELEASE heapsql_replace");
}

hs_status hs_undo_failed_replace(struct hs_dialect *dialect)
{
    static const char undo[] = "ROLLBACK TO heapsql_replace; RELEASE heapsql_replace";
    bool has_failed = dialect->must_undo_replace &&
                      sqlite3_exec(dialect->database->db, undo, NULL, NULL, NULL) == SQLITE_NOMEM;
    /* A host may write before our next statement, and then undoing would lose that. */
    dialect->must_undo_replace = has_failed && !dialect->database->is_hosted;
    return has_failed ? HS_NOMEM : HS_OK;
}

static hs_status define(struct hs_statement *statement, const char *sql)
{
    const char *old_definition = NULL;
    if (statement->replaces)
        HS_TRY(hs_find_definition(statement, statement->name, &old_definition));
    if (!old_definition)
        return hs_statement_run(statement, NULL, "%s", sql);
    HS_TRY(hs_statement_run(statement, NULL, "SAVEPOINT heapsql_replace"));
    hs_status status = swap(statement, old_definition, sql);
    statement->dialect->must_undo_replace = status != HS_OK;
    hs_undo_failed_replace(statement->dialect);
    return status;
}

hs_status hs_define(struct hs_statement *statement, char *sql)
{
    hs_status status = sql ? define(statement, sql) : HS_NOMEM;
    sqlite3_free(sql);
    return status;
}

hs_status hs_drops_nothing(struct hs_statement *statement, bool *drops_nothing)
{
    struct hs_lexer start = statement->lexer;
    struct hs_lexer *lexer = &statement->lexer;
    const char *name = NULL;
    const char *built_in = NULL;
    if (hs_lexer_take(lexer, "DROP TABLE IF EXISTS") || hs_lexer_take(lexer, "DROP VIEW IF EXISTS"))
        HS_TRY(hs_expect_name(statement, &name));
    if (name && lexer->kind == HS_TOKEN_END)
        HS_TRY(hs_statement_run(
            statement, &built_in,
            "SELECT 1 FROM pragma_module_list WHERE name = %Q COLLATE NOCASE AND name COLLATE NOCASE NOT IN "
            "(SELECT name FROM main.sqlite_master UNION ALL SELECT name FROM temp.sqlite_master)",
            name));
    *drops_nothing = built_in != NULL;
    *lexer = start;
    return HS_OK;
}
