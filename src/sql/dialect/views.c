/* CREATE PERFETTO VIEW: a view of SQLite's that is checked when it is made. */
#include "sql/dialect/fields.h"
#include "sql/dialect/names.h"

hs_status hs_create_view(struct hs_statement *statement)
{
    struct hs_sql_fields declared;
    sqlite3_stmt *select;
    HS_TRY(hs_expect_new_name(statement));
    HS_TRY(hs_check_name_is_free(statement));
    HS_TRY(hs_expect_query(statement, &declared, &select));
    hs_status status = declared.list.count ? hs_check_columns(statement, select, &declared) : HS_OK;
    sqlite3_finalize(select);
    HS_TRY(status);
    return hs_define(statement, sqlite3_mprintf("CREATE VIEW %s.\"%w\" AS %.*s", statement->dialect->schema,
                                                statement->name, HS_SHOWN(hs_lexer_rest(&statement->lexer))));
}
