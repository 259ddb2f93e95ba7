/* CREATE PERFETTO VIEW: a view of SQLite's that is checked when it is made.
 *
 * Preparing a view's query expands all the views below it, so a long chain would cost the cube of its length.
 * A view that lies deep in one is therefore replaced, in that check, by a stand-in that has only its columns.
 */
#include "sql/dialect/views.h"

#include "sql/dialect/fields.h"
#include "sql/dialect/names.h"

enum { DEEP = 16 };

struct view {
    uint64_t era;     /* The dialect's `views_era` when it was made. */
    uint64_t used_by; /* The number of the last view whose query named it. */
    unsigned depth;
    const char *stand_in; /* As a table of a WITH. */
};

void hs_notice_changed_views(struct hs_statement *statement)
{
    static const char *const changes[] = {
        "DROP",  "ALTER", "ROLLBACK", "DETACH", "CREATE TEMP", "CREATE TEMPORARY", "CREATE OR REPLACE",
        "PRAGMA"};
    struct hs_lexer lexer = statement->lexer;
    for (size_t i = 0; i < HS_COUNT(changes); i++)
        statement->dialect->views_era += hs_lexer_take(&lexer, changes[i]);
}

/* Adds a stand-in for each deep view that the query names, and gives the depth of the deepest view. */
static unsigned add_stand_ins(struct hs_statement *statement, struct hs_buffer *sql)
{
    struct hs_dialect *dialect = statement->dialect;
    unsigned deepest = 0;
    dialect->views_checked++;
    for (struct hs_lexer lexer = statement->lexer; lexer.kind != HS_TOKEN_END; hs_lexer_advance(&lexer)) {
        struct view *view = hs_registry_get(&dialect->views, lexer.token);
        if (!view || view->era != dialect->views_era || view->used_by == dialect->views_checked)
            continue;
        view->used_by = dialect->views_checked;
        deepest = HS_MAX(deepest, view->depth);
        if (view->depth >= DEEP)
            hs_buffer_format(sql, "%s %s", sql->bytes.count ? "," : "WITH", view->stand_in);
    }
    return deepest;
}

/* Leaves *select NULL if there are none, and after an error, which the real query explains better. */
static unsigned prepare_with_stand_ins(struct hs_statement *statement, sqlite3_stmt **select)
{
    struct hs_buffer sql = hs_buffer_new(&statement->pool);
    unsigned depth = add_stand_ins(statement, &sql);
    if (!sql.bytes.count)
        return depth;
    struct hs_lexer query = statement->lexer;
    bool has_with = hs_lexer_take(&query, "WITH");
    hs_lexer_take(&query, "RECURSIVE"); /* SQLite does not need the word. */
    hs_buffer_format(&sql, "%s %.*s", has_with ? "," : "", HS_SHOWN(hs_lexer_rest(&query)));
    const char *text = hs_buffer_string(&sql);
    if (sql.status == HS_OK)
        sqlite3_prepare_v2(hs_statement_db(statement), text, -1, select, NULL);
    return depth;
}

/* The view exists by now, so a lack of memory is no failure. It only makes later checks slower. */
static void keep_view(struct hs_statement *statement, sqlite3_stmt *select, unsigned depth)
{
    struct hs_dialect *dialect = statement->dialect;
    void **slot = hs_registry_slot(dialect, &dialect->views, hs_text(statement->name));
    if (!slot || (!*slot && !(*slot = hs_alloc(dialect->pool, 1, sizeof(struct view)))))
        return;
    const char *stand_in = NULL;
    if (depth >= DEEP) {
        sqlite3_str *text = sqlite3_str_new(NULL);
        sqlite3_str_appendf(text, "\"%w\" AS (SELECT", statement->name);
        for (int i = 0; i < sqlite3_column_count(select); i++)
            sqlite3_str_appendf(text, "%s NULL AS \"%w\"", i ? "," : "", sqlite3_column_name(select, i));
        sqlite3_str_appendall(text, ")");
        char *made = sqlite3_str_finish(text);
        stand_in = made ? hs_dialect_keep(dialect, hs_text(made)) : NULL;
        sqlite3_free(made);
    }
    *(struct view *)*slot =
        (struct view){dialect->views_era, 0, stand_in ? depth : HS_MIN(depth, DEEP - 1), stand_in};
}

static hs_status define_view(struct hs_statement *statement, sqlite3_stmt *select,
                             const struct hs_sql_fields *declared, unsigned depth)
{
    if (declared->list.count)
        HS_TRY(hs_check_columns(statement, select, declared));
    HS_TRY(
        hs_define(statement, sqlite3_mprintf("CREATE VIEW %s.\"%w\" AS %.*s", statement->dialect->schema,
                                             statement->name, HS_SHOWN(hs_lexer_rest(&statement->lexer)))));
    /* A host's statements, and a transaction that fails, change views unseen. */
    bool is_lasting =
        !statement->dialect->database->is_hosted && sqlite3_get_autocommit(hs_statement_db(statement));
    if (is_lasting)
        keep_view(statement, select, depth);
    return HS_OK;
}

hs_status hs_create_view(struct hs_statement *statement)
{
    struct hs_sql_fields declared = {0};
    sqlite3_stmt *select = NULL;
    HS_TRY(hs_expect_new_name(statement));
    HS_TRY(hs_check_name_is_free(statement));
    if (hs_lexer_is(&statement->lexer, "("))
        HS_TRY(hs_expect_fields(statement, HS_FIELDS_OF_RESULT, &declared));
    HS_TRY(hs_expect(statement, "AS"));
    unsigned depth = 1 + prepare_with_stand_ins(statement, &select);
    if (!select)
        HS_TRY(hs_prepare_select(statement, &select));
    hs_status status = define_view(statement, select, &declared, depth);
    sqlite3_finalize(select);
    return status;
}
