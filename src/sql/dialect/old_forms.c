#include "sql/dialect/old_forms.h"

#include "sql/dialect/functions.h"
#include "sql/script.h"

enum { MAX_ARGUMENTS = 3 };

/* Each writes the statement that it stands for. */
static const struct form {
    const char *name;
    int argument_count;
    const char *before[MAX_ARGUMENTS]; /* Each argument. */
} forms[] = {
    {"import", 1, {"INCLUDE PERFETTO MODULE "}},
    {"create_function", 3, {"CREATE OR REPLACE PERFETTO FUNCTION ", "\nRETURNS ", "\nAS "}},
    {"create_view_function", 3, {"CREATE OR REPLACE PERFETTO FUNCTION ", "\nRETURNS TABLE(", "\n) AS "}},
};

struct binding {
    struct hs_dialect *dialect;
    const struct form *form;
};

static hs_status run_form(const struct binding *bound, sqlite3_value **arguments, struct hs_buffer *message)
{
    const struct form *form = bound->form;
    struct hs_buffer sql = hs_buffer_new(message->pool);
    for (int i = 0; i < form->argument_count; i++) {
        if (sqlite3_value_type(arguments[i]) != SQLITE_TEXT) {
            hs_buffer_format(message, "%s(): argument %d must be text", form->name, i + 1);
            return HS_SQL;
        }
        const char *text = (const char *)sqlite3_value_text(arguments[i]);
        if (!text)
            return HS_NOMEM;
        hs_buffer_add_text(&sql, form->before[i]);
        hs_buffer_add_text(&sql, text);
    }
    HS_TRY(sql.status);
    struct hs_lexer lexer = hs_lexer_start(hs_buffer_bytes(&sql));
    hs_lexer_take_statement(&lexer);
    if (hs_lexer_take_statement(&lexer).size) {
        hs_buffer_format(message, "%s(): the arguments hold more than one statement", form->name);
        return HS_SQL;
    }
    size_t done = 0;
    return hs_script_run(bound->dialect->database,
                         (struct hs_source){"Call of", form->name, hs_buffer_bytes(&sql)}, &done, message);
}

static void call_form(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    (void)argc;
    const struct binding *bound = sqlite3_user_data(context);
    struct hs_pool pool = hs_pool_new(bound->dialect->pool->env);
    struct hs_buffer message = hs_buffer_new(&pool);
    hs_status status = run_form(bound, argv, &message);
    hs_buffer_add(&message, hs_bytes_at("", 1));
    if (status == HS_SQL && message.status == HS_OK)
        hs_result_failure(context, SQLITE_ERROR, (const char *)message.bytes.at);
    else if (status != HS_OK)
        hs_result_failure(context, status == HS_CANCELLED ? SQLITE_INTERRUPT : SQLITE_NOMEM, NULL);
    hs_pool_clear(&pool);
}

hs_status hs_register_old_forms(struct hs_dialect *dialect)
{
    struct binding *bindings = hs_alloc(dialect->pool, HS_COUNT(forms), sizeof *bindings);
    if (!bindings)
        return HS_NOMEM;
    for (size_t i = 0; i < HS_COUNT(forms); i++) {
        bindings[i] = (struct binding){dialect, &forms[i]};
        if (!hs_host_has_function(dialect->database, forms[i].name, forms[i].argument_count) &&
            sqlite3_create_function(dialect->database->db, forms[i].name, forms[i].argument_count,
                                    SQLITE_UTF8 | SQLITE_DIRECTONLY | hs_direct_only_flag(dialect->database),
                                    &bindings[i], call_form, NULL, NULL) != SQLITE_OK)
            return HS_NOMEM;
    }
    return HS_OK;
}

static bool take_form_name(struct hs_lexer *lexer)
{
    for (size_t i = 0; i < HS_COUNT(forms); i++)
        if (hs_lexer_take(lexer, forms[i].name))
            return true;
    return false;
}

bool hs_selects_old_form(struct hs_lexer statement)
{
    if (!hs_lexer_take(&statement, "SELECT") || !take_form_name(&statement) ||
        !hs_lexer_take(&statement, "("))
        return false;
    do
        hs_lexer_take_item(&statement);
    while (hs_lexer_take(&statement, ","));
    return hs_lexer_take(&statement, ")") &&
           (statement.kind == HS_TOKEN_END || hs_lexer_is(&statement, "AS") ||
            hs_lexer_is(&statement, "FROM") || hs_lexer_is(&statement, "WHERE"));
}
