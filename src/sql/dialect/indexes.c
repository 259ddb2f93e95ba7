/* CREATE and DROP PERFETTO INDEX. Any column gets an index when queries need one, so these only keep the
 * names. An index is kept as the definition of its table, and so ends when that is dropped or replaced. */
#include "sql/dialect/names.h"

static const char built_in_table[] = "";

static hs_status index_exists(struct hs_statement *statement, bool *exists)
{
    const char *table = hs_registry_get(&statement->dialect->indexes, hs_text(statement->name));
    if (table && table != built_in_table)
        HS_TRY(hs_statement_run(statement, &table, "SELECT 1 FROM %s.sqlite_master WHERE sql = %Q",
                                statement->dialect->schema, table));
    *exists = table != NULL;
    return HS_OK;
}

static hs_status set_index(struct hs_statement *statement, const char *table)
{
    void **slot =
        hs_registry_slot(statement->dialect, &statement->dialect->indexes, hs_text(statement->name));
    if (!slot)
        return HS_NOMEM;
    *slot = (void *)table;
    return HS_OK;
}

static hs_status expect_columns(struct hs_statement *statement, const char *table)
{
    HS_TRY(hs_expect(statement, "("));
    do {
        const uint8_t *at = statement->lexer.token.data;
        const char *column;
        const char *found;
        HS_TRY(hs_expect_name(statement, &column));
        HS_TRY(hs_statement_run(statement, &found,
                                "SELECT 1 FROM pragma_table_xinfo(%Q) WHERE name = %Q COLLATE NOCASE", table,
                                column));
        if (!found)
            return hs_statement_fail(statement, at, "column '%s' not found in %s", column, table);
    } while (hs_lexer_take(&statement->lexer, ","));
    HS_TRY(hs_expect(statement, ")"));
    return hs_expect_end(statement);
}

hs_status hs_create_index(struct hs_statement *statement)
{
    const char *table;
    const char *definition;
    bool exists;
    HS_TRY(hs_expect_new_name(statement));
    HS_TRY(hs_expect(statement, "ON"));
    const uint8_t *table_at = statement->lexer.token.data;
    HS_TRY(hs_expect_name(statement, &table));
    HS_TRY(hs_statement_run(statement, NULL, "SELECT 1 FROM \"%w\" LIMIT 0", table));
    HS_TRY(hs_find_definition(statement, table, &definition));
    if (hs_starts_with(hs_text(definition), "CREATE TABLE"))
        return hs_statement_fail(statement, table_at, "%s is not a Perfetto table; use CREATE INDEX", table);
    HS_TRY(expect_columns(statement, table));
    HS_TRY(index_exists(statement, &exists));
    if (exists && !statement->replaces)
        return hs_statement_fail(statement, statement->name_at, "index %s already exists", statement->name);
    definition = definition ? hs_dialect_keep(statement->dialect, hs_text(definition)) : built_in_table;
    return definition ? set_index(statement, definition) : HS_NOMEM;
}

hs_status hs_drop_index(struct hs_statement *statement)
{
    const char *table;
    bool exists;
    HS_TRY(hs_expect(statement, "INDEX"));
    HS_TRY(hs_expect_new_name(statement));
    HS_TRY(hs_expect(statement, "ON"));
    HS_TRY(hs_expect_name(statement, &table));
    HS_TRY(hs_expect_end(statement));
    HS_TRY(index_exists(statement, &exists));
    return exists ? set_index(statement, NULL)
                  : hs_statement_fail(statement, statement->name_at, "index %s not found", statement->name);
}
