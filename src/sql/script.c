#include "sql/script.h"

#include "sql/dialect/macros.h"
#include "sql/dialect/names.h"
#include "sql/dialect/nesting.h"
#include "sql/dialect/objects.h"
#include "sql/dialect/old_forms.h"
#include "sql/dialect/ordered_aggregates.h"
#include "sql/dialect/row_values.h"
#include "sql/dialect/views.h"

void hs_script_open(struct hs_script *script, struct hs_database *database, struct hs_source source,
                    struct hs_buffer *message)
{
    *script = (struct hs_script){
        .lexer = hs_lexer_start(source.text),
        .current = {.dialect = database->dialect,
                    .message = message,
                    .source = source,
                    .pool = hs_pool_new(message->pool->env)},
    };
}

void hs_script_close(struct hs_script *script)
{
    sqlite3_finalize(script->prepared);
    script->prepared = NULL;
    script->action = NULL;
    script->has_statement = script->has_output = false;
    hs_pool_clear(&script->current.pool);
    hs_collect_objects(script->current.dialect);
}

static hs_status read_statement(struct hs_statement *statement, struct hs_bytes text)
{
    statement->arena = (struct hs_arena){0};
    statement->sql = hs_sql_new(&statement->pool);
    HS_TRY(hs_sql_add(&statement->sql, (struct hs_place){&statement->source, text.data, NULL}, text.size));
    struct hs_lexer ahead = hs_lexer_start(text);
    if (!hs_lexer_take(&ahead, "CREATE PERFETTO MACRO") &&
        !hs_lexer_take(&ahead, "CREATE OR REPLACE PERFETTO MACRO")) {
        HS_TRY(hs_expand_macros(statement));
        HS_TRY(hs_rewrite_ordered_aggregates(statement));
        HS_TRY(hs_check_nesting(statement));
        HS_TRY(hs_guard_row_values(statement));
    }
    statement->lexer = hs_lexer_start(hs_sql_text(&statement->sql));
    return HS_OK;
}

static bool has_output(const struct hs_script *script)
{
    int count = sqlite3_column_count(script->prepared);
    if (count != 1)
        return count > 1;
    return !hs_equal(hs_text(sqlite3_column_name(script->prepared, 0)), hs_text("suppress_query_output")) &&
           !hs_selects_old_form(script->current.lexer);
}

hs_status hs_script_advance(struct hs_script *script)
{
    struct hs_statement *statement = &script->current;
    hs_script_close(script);
    HS_TRY(hs_check_cancelled(statement->dialect->pool->env));
    HS_TRY(hs_undo_failed_replace(statement->dialect));
    struct hs_bytes text = hs_lexer_take_statement(&script->lexer);
    script->has_statement = text.size > 0;
    if (!script->has_statement)
        return HS_OK;
    HS_TRY(read_statement(statement, text));
    hs_notice_changed_views(statement);
    script->action = hs_take_action(statement);
    if (script->action)
        return HS_OK;
    bool drops_nothing;
    HS_TRY(hs_drops_nothing(statement, &drops_nothing));
    if (!drops_nothing)
        HS_TRY(hs_prepare_rest(statement, &script->prepared));
    script->has_output = has_output(script);
    return HS_OK;
}

hs_status hs_script_step(struct hs_script *script, bool *has_row)
{
    *has_row = false;
    if (!script->prepared)
        return script->action ? script->action(&script->current) : HS_OK;
    int result;
    do
        result = sqlite3_step(script->prepared);
    while (result == SQLITE_ROW && !script->has_output);
    *has_row = result == SQLITE_ROW;
    return *has_row ? HS_OK : hs_statement_check(&script->current, result);
}

bool hs_script_is_at_last(const struct hs_script *script)
{
    struct hs_lexer ahead = script->lexer;
    while (hs_lexer_is(&ahead, ";"))
        hs_lexer_advance(&ahead);
    return ahead.kind == HS_TOKEN_END;
}

static hs_status run_statements(struct hs_script *script, size_t *done)
{
    for (;;) {
        bool has_row;
        HS_TRY(hs_script_advance(script));
        if (!script->has_statement)
            return HS_OK;
        HS_TRY(hs_script_step(script, &has_row));
        if (has_row)
            return hs_statement_fail(&script->current, NULL, "INCLUDE: Included module returning values");
        *done = hs_script_offset(script);
    }
}

hs_status hs_script_run(struct hs_database *database, struct hs_source source, size_t *done,
                        struct hs_buffer *message)
{
    hs_status status = hs_dialect_enter(database->dialect);
    if (status != HS_OK) {
        hs_buffer_add_text(message, hs_env_explain(database->pool.env, status));
        return status;
    }
    struct hs_script script;
    hs_script_open(&script, database, source, message);
    script.lexer = hs_lexer_start(hs_skip(source.text, *done));
    status = run_statements(&script, done);
    hs_script_close(&script);
    hs_dialect_leave(database->dialect);
    return status;
}
