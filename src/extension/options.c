#include "extension/options.h"

/* SQLite ends a JSON string at an escaped NUL, so those are looked for in the source. */
static const char is_sound_sql[] = "SELECT CASE WHEN json_valid(?1) THEN json_type(?1) = 'object' "
                                   "AND NOT instr(replace(?1, '\\\\', ''), '\\u0000') END";
static const char items_sql[] =
    "SELECT option.key, iif(option.type = 'object', item.key, NULL), ifnull(option.atom, item.atom) "
    "FROM json_each(?1) option "
    "JOIN json_each(iif(option.atom IS NULL, option.value, '[0]')) item WHERE item.type != 'null'";

static int begin(sqlite3 *db, const char *sql, sqlite3_value *json, sqlite3_stmt **statement)
{
    int result = sqlite3_prepare_v2(db, sql, -1, statement, NULL);
    if (result == SQLITE_OK)
        result = sqlite3_bind_value(*statement, 1, json);
    return result == SQLITE_OK ? sqlite3_step(*statement) : result;
}

static bool fail(sqlite3_context *context, const char *function, sqlite3 *db)
{
    hs_fail_call(context, sqlite3_errcode(db) == SQLITE_NOMEM ? HEAPSQL_NOMEM : HEAPSQL_SQL, "%s: %s",
                 function, sqlite3_errmsg(db));
    return false;
}

static bool check_form(sqlite3_context *context, const char *function, sqlite3 *db, sqlite3_value *json)
{
    sqlite3_stmt *statement = NULL;
    bool is_sound = begin(db, is_sound_sql, json, &statement) == SQLITE_ROW || fail(context, function, db);
    if (is_sound && (sqlite3_value_type(json) != SQLITE_TEXT || !sqlite3_column_int(statement, 0))) {
        hs_fail_call(context, HEAPSQL_MISUSE, "%s: the options must be a JSON object, without NULs",
                     function);
        is_sound = false;
    }
    sqlite3_finalize(statement);
    return is_sound;
}

static bool read_item(sqlite3_context *context, const char *function, sqlite3_stmt *items,
                      struct hs_option *option)
{
    const char *texts[3];
    for (int i = 0; i < (int)HS_COUNT(texts); i++) {
        bool is_null = sqlite3_column_type(items, i) == SQLITE_NULL;
        texts[i] = (const char *)sqlite3_column_text(items, i);
        if (!texts[i] && !is_null) {
            sqlite3_result_error_nomem(context);
            return false;
        }
    }
    *option = (struct hs_option){texts[0], texts[1], texts[2]};
    if (!option->value)
        hs_fail_call(context, HEAPSQL_MISUSE, "%s: the items of '%s' must be text or numbers", function,
                     option->name);
    return option->value != NULL;
}

bool hs_read_options(sqlite3_context *context, const char *function, sqlite3_value *json,
                     hs_option_taker *take, void *data)
{
    if (sqlite3_value_type(json) == SQLITE_NULL)
        return true;
    /* On the host's connection, a table of an untrusted file could stand in for json_each. */
    sqlite3 *db;
    bool is_sound = sqlite3_open(":memory:", &db) == SQLITE_OK ? check_form(context, function, db, json)
                                                               : fail(context, function, db);
    sqlite3_stmt *items = NULL;
    int result = is_sound ? begin(db, items_sql, json, &items) : SQLITE_DONE;
    for (struct hs_option option; is_sound && result == SQLITE_ROW; result = sqlite3_step(items))
        is_sound = read_item(context, function, items, &option) && take(context, option, data);
    if (is_sound && result != SQLITE_DONE)
        is_sound = fail(context, function, db);
    sqlite3_finalize(items);
    sqlite3_close(db);
    return is_sound;
}
