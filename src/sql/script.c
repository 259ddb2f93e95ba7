#include "sql/script.h"

/* Bytes that start a character, which is as near to screen columns as is worth getting. */
static bool starts_character(uint8_t byte)
{
    return (byte & 0xc0) != 0x80;
}

/* The file, line and column of an offset, then that line with a caret under the place. */
static void describe_place(const struct hs_script *script, size_t offset, struct hs_buffer *message)
{
    struct hs_bytes before = hs_bytes_at(script->text, offset);
    struct hs_bytes lead = hs_after_last(before, '\n');
    size_t line = 1;
    size_t column = 1;
    for (size_t i = 0; i < before.size; i++)
        line += before.data[i] == '\n';
    for (size_t i = 0; i < lead.size; i++)
        column += starts_character(lead.data[i]);

    hs_buffer_format(message, "Traceback (most recent call last):\n  File \"%s\" line %zu col %zu\n    ",
                     script->name, line, column);
    hs_buffer_add(message, hs_bytes_at(lead.data, lead.size + strcspn(script->text + offset, "\r\n")));
    hs_buffer_add_text(message, "\n    ");
    for (size_t i = 0; i < lead.size; i++)
        if (starts_character(lead.data[i]))
            hs_buffer_add_text(message, lead.data[i] == '\t' ? "\t" : " ");
    hs_buffer_add_text(message, "^\n");
}

static hs_status fail(const struct hs_script *script, int result, size_t offset, struct hs_buffer *message)
{
    struct hs_env *env = script->database->pool.env;
    hs_buffer_reset(message);
    if (result == SQLITE_NOMEM || result == SQLITE_INTERRUPT) {
        hs_status status = result == SQLITE_NOMEM ? HS_NOMEM : HS_CANCELLED;
        hs_buffer_add_text(message, hs_env_explain(env, status));
        return status;
    }
    describe_place(script, offset, message);
    hs_buffer_add_text(message, sqlite3_errmsg(script->database->db));
    return HS_SQL;
}

/* Skips white space, comments and empty statements. */
static size_t statement_start(const char *text, size_t at)
{
    for (;;) {
        at += strspn(text + at, " \t\r\n\f;");
        bool is_block = strncmp(text + at, "/*", 2) == 0;
        if (!is_block && strncmp(text + at, "--", 2) != 0)
            return at;
        const char *closer = is_block ? "*/" : "\n";
        const char *end = strstr(text + at + 2, closer);
        at = end ? (size_t)(end - text) + strlen(closer) : at + strlen(text + at);
    }
}

hs_status hs_script_advance(struct hs_script *script, struct hs_buffer *message)
{
    sqlite3 *db = script->database->db;
    hs_script_close(script);
    while (!script->statement && script->text[script->start = statement_start(script->text, script->next)]) {
        const char *tail;
        int result = sqlite3_prepare_v2(db, script->text + script->start, -1, &script->statement, &tail);
        if (result != SQLITE_OK) {
            /* An error inside a view has an offset into the view's text. */
            size_t offset = (size_t)HS_MAX(sqlite3_error_offset(db), 0);
            return fail(script, result, script->start + HS_MIN(offset, strlen(script->text + script->start)),
                        message);
        }
        script->next = (size_t)(tail - script->text);
    }
    return HS_OK;
}

hs_status hs_script_step(struct hs_script *script, bool *has_row, struct hs_buffer *message)
{
    int result = sqlite3_step(script->statement);
    *has_row = result == SQLITE_ROW;
    return *has_row || result == SQLITE_DONE ? HS_OK : fail(script, result, script->start, message);
}

void hs_script_close(struct hs_script *script)
{
    sqlite3_finalize(script->statement);
    script->statement = NULL;
}
