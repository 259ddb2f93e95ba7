#include "sql/dialect/statement.h"

#include <stdarg.h>

#include "sql/dialect/absent.h"

enum { SHOWN_TOKEN_BYTES = 60 };

hs_status hs_statement_fail(struct hs_statement *statement, const uint8_t *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (!cause)
        return HS_NOMEM;
    hs_traceback(statement->message, &statement->sql, at ? at : hs_sql_text(&statement->sql).data,
                 hs_text(cause));
    sqlite3_free(cause);
    return statement->message->status == HS_OK ? HS_SQL : HS_NOMEM;
}

/* SQLite gives no offset for a missing table. */
static const uint8_t *find_word(const struct hs_statement *statement, const char *word)
{
    struct hs_lexer lexer = hs_lexer_start(hs_sql_text(&statement->sql));
    while (lexer.kind != HS_TOKEN_END && !hs_lexer_is(&lexer, word))
        hs_lexer_advance(&lexer);
    return lexer.kind == HS_TOKEN_END ? NULL : lexer.token.data;
}

static hs_status check_at(struct hs_statement *statement, int result, const uint8_t *at)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return HS_OK;
    HS_TRY(hs_budget_explain(&statement->dialect->database->budget, result));
    const char *cause = sqlite3_errmsg(hs_statement_db(statement));
    if (!hs_starts_with(hs_text(cause), "no such table: "))
        return hs_statement_fail(statement, at, "%s", cause);
    const char *table = (const char *)hs_after_last(hs_after(hs_text(cause), ": "), '.').data;
    return hs_statement_fail(statement, find_word(statement, table), "%s%s", cause,
                             hs_is_absent_table(table) ? HS_ABSENT_NOTE : "");
}

hs_status hs_statement_check(struct hs_statement *statement, int result)
{
    return check_at(statement, result, NULL);
}

hs_status hs_expected(struct hs_statement *statement, const char *what)
{
    struct hs_bytes token = statement->lexer.token;
    if (!token.size)
        return hs_statement_fail(statement, token.data, "syntax error at the end: expected %s", what);
    return hs_statement_fail(statement, token.data, "syntax error near '%.*s': expected %s",
                             HS_SHOWN(hs_head(token, SHOWN_TOKEN_BYTES)), what);
}

hs_status hs_expect(struct hs_statement *statement, const char *words)
{
    return hs_lexer_take(&statement->lexer, words) ? HS_OK : hs_expected(statement, words);
}

hs_status hs_expect_end(struct hs_statement *statement)
{
    return statement->lexer.kind == HS_TOKEN_END ? HS_OK : hs_expected(statement, "a semicolon");
}

static void remove_quotes(char *name, size_t size)
{
    char quote = name[0];
    char *to = name;
    for (size_t from = 1; from + 1 < size; from++) {
        *to++ = name[from];
        from += name[from] == quote && quote != '[';
    }
    *to = '\0';
}

hs_status hs_expect_name(struct hs_statement *statement, const char **name)
{
    struct hs_lexer *lexer = &statement->lexer;
    *name = "";
    if (lexer->kind != HS_TOKEN_WORD && lexer->kind != HS_TOKEN_QUOTED)
        return hs_expected(statement, "a name");
    char *copy = hs_arena_copy(&statement->pool, &statement->arena, lexer->token);
    if (!copy)
        return HS_NOMEM;
    if (lexer->kind == HS_TOKEN_QUOTED)
        remove_quotes(copy, lexer->token.size);
    *name = copy;
    hs_lexer_advance(lexer);
    return HS_OK;
}

hs_status hs_expect_new_name(struct hs_statement *statement)
{
    struct hs_lexer ahead = statement->lexer;
    statement->name_at = ahead.token.data;
    if (hs_lexer_take(&ahead, "IF NOT EXISTS"))
        return hs_expected(statement, "a name; write CREATE OR REPLACE in place of IF NOT EXISTS");
    return hs_expect_name(statement, &statement->name);
}

hs_status hs_prepare_rest(struct hs_statement *statement, sqlite3_stmt **out)
{
    sqlite3 *db = hs_statement_db(statement);
    struct hs_bytes text = hs_lexer_rest(&statement->lexer);
    const char *tail;
    *out = NULL;
    if (text.size > (size_t)sqlite3_limit(db, SQLITE_LIMIT_SQL_LENGTH, -1))
        return hs_statement_fail(statement, NULL, "the statement is too long");
    int result = sqlite3_prepare_v2(db, (const char *)text.data, (int)text.size, out, &tail);
    if (result != SQLITE_OK) {
        /* An error inside a view has an offset into the view's text. */
        size_t offset = (size_t)HS_MAX(sqlite3_error_offset(db), 0);
        return check_at(statement, result, text.data + (offset < text.size ? offset : 0));
    }
    if (tail == (const char *)text.data + text.size && *out)
        return HS_OK;
    sqlite3_finalize(*out);
    *out = NULL;
    return hs_statement_fail(statement, (const uint8_t *)tail, "syntax error: expected one statement");
}

hs_status hs_prepare_select(struct hs_statement *statement, sqlite3_stmt **out)
{
    const struct hs_lexer *lexer = &statement->lexer;
    *out = NULL;
    if (hs_lexer_is(lexer, "SELECT") || hs_lexer_is(lexer, "WITH") || hs_lexer_is(lexer, "VALUES"))
        HS_TRY(hs_prepare_rest(statement, out));
    if (*out && sqlite3_stmt_readonly(*out))
        return HS_OK;
    sqlite3_finalize(*out);
    *out = NULL;
    return hs_expected(statement, "a SELECT");
}

hs_status hs_statement_run(struct hs_statement *statement, const char **answer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    sqlite3_stmt *prepared = NULL;
    int result =
        sql ? sqlite3_prepare_v2(hs_statement_db(statement), sql, -1, &prepared, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    if (result == SQLITE_OK)
        result = sqlite3_step(prepared);
    hs_status status = hs_statement_check(statement, result);
    if (answer) {
        bool has_value = result == SQLITE_ROW && sqlite3_column_type(prepared, 0) != SQLITE_NULL;
        const char *text = has_value ? (const char *)sqlite3_column_text(prepared, 0) : NULL;
        *answer = text ? hs_arena_copy(&statement->pool, &statement->arena, hs_text(text)) : NULL;
        status = has_value && !*answer ? HS_NOMEM : status;
    }
    sqlite3_finalize(prepared);
    return status;
}
