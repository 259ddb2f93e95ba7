/* The extension's entry point. */
#include "extension/extension.h"

#include <stdlib.h>

#define OWNER "__heapsql_traces"

enum { OLDEST_SQLITE = 3040000 };

SQLITE_EXTENSION_INIT1

const char *hs_text_argument(sqlite3_context *context, sqlite3_value *value, const char *refusal)
{
    const char *text =
        sqlite3_value_type(value) == SQLITE_TEXT ? (const char *)sqlite3_value_text(value) : NULL;
    if (text && strlen(text) == (size_t)sqlite3_value_bytes(value))
        return text;
    sqlite3_result_error(context, refusal, -1);
    return NULL;
}

void hs_fail_call(sqlite3_context *context, heapsql_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (status == HEAPSQL_CANCELLED)
        sqlite3_result_error_code(context, SQLITE_INTERRUPT);
    else if (status == HEAPSQL_NOMEM || !message)
        sqlite3_result_error_nomem(context);
    else
        sqlite3_result_error(context, message, -1);
    sqlite3_free(message);
}

static void do_nothing(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)context, (void)count, (void)arguments;
}

/* A closing connection drops its functions after its statements and tables. */
static void close_traces(void *data)
{
    struct hs_loaded_traces *loaded = data;
    heapsql_close(loaded->trace ? loaded->trace : loaded->named);
    free(loaded);
}

static int add_functions(sqlite3 *db)
{
    static const struct {
        const char *name;
        int count;
        void (*call)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {
        {"heapsql_load", 1, hs_call_load},     {"heapsql_load", 2, hs_call_load},
        {"heapsql_load", 3, hs_call_load},     {"heapsql_exec", 1, hs_call_exec},
        {"heapsql_report", 1, hs_call_report}, {"heapsql_report", 2, hs_call_report},
        {"heapsql_report", 3, hs_call_report},
    };
    const int flags = SQLITE_UTF8 | HS_DIRECT_ONLY;
    struct hs_loaded_traces *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return SQLITE_NOMEM;
    /* The owner is a function of its own, so that the host is free to remove the public ones. */
    int result =
        sqlite3_create_function_v2(db, OWNER, 0, flags, loaded, do_nothing, NULL, NULL, close_traces);
    for (size_t i = 0; i < HS_COUNT(functions) && result == SQLITE_OK; i++)
        result = sqlite3_create_function(db, functions[i].name, functions[i].count, flags, loaded,
                                         functions[i].call, NULL, NULL);
    return result;
}

HEAPSQL_API int sqlite3_heapsql_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

int sqlite3_heapsql_init(sqlite3 *db, char **error, const sqlite3_api_routines *api)
{
    static const sqlite3_api_routines *_Atomic first_api;
    const sqlite3_api_routines *earlier = NULL;
    const char *refusal = NULL;
    if (api->libversion_number() < OLDEST_SQLITE)
        refusal = "heapsql needs SQLite 3.40 or later";
    else if (!atomic_compare_exchange_strong(&first_api, &earlier, api) && earlier != api)
        refusal = "heapsql is in use by another copy of SQLite in this process; load a copy of heapsql.so";
    if (refusal) {
        *error = api->mprintf("%s", refusal);
        return SQLITE_ERROR;
    }
    SQLITE_EXTENSION_INIT2(api)
    bool is_loaded = hs_host_has_function(&(struct hs_database){.db = db, .is_hosted = true}, OWNER, 0);
    return is_loaded ? SQLITE_OK : add_functions(db);
}
