#include "sql/dialect/attached_modules.h"

#include "sql/dialect/tokens.h"

#define EARLIER "before"

struct renaming {
    struct hs_dialect *dialect;
    struct hs_pool *pool;
    struct hs_bytes trace;
    struct hs_strings names; /* That get the prefix. */
};

static bool is_own(struct hs_bytes key)
{
    return hs_is_under(key, hs_text(HS_OWN_PACKAGE));
}

/* What follows `trace` and `joint` in a name. Absent if it does not start with them. */
static struct hs_bytes without_prefix(struct hs_bytes name, struct hs_bytes trace, uint8_t joint)
{
    bool has_prefix = name.size > trace.size && name.data[trace.size] == joint &&
                      hs_equal(hs_head(name, trace.size), trace);
    return has_prefix ? hs_skip(name, trace.size + 1) : HS_ABSENT;
}

/* Adds the tables that the connection has under the trace's name. There are none unless it is attached. */
static hs_status add_tables(struct renaming *renaming)
{
    sqlite3_stmt *list;
    if (sqlite3_prepare_v2(renaming->dialect->database->db, "PRAGMA module_list", -1, &list, NULL) !=
        SQLITE_OK)
        return HS_NOMEM;
    hs_status status = HS_OK;
    while (status == HS_OK && sqlite3_step(list) == SQLITE_ROW) {
        const char *name = (const char *)sqlite3_column_text(list, 0);
        hs_string id;
        status = name ? hs_strings_add(renaming->pool, &renaming->names,
                                       without_prefix(hs_text(name), renaming->trace, '_'), &id)
                      : HS_NOMEM;
    }
    int result = sqlite3_finalize(list);
    return result == SQLITE_OK ? status : result == SQLITE_INTERRUPT ? HS_CANCELLED : HS_NOMEM;
}

static hs_status add_definitions(struct renaming *renaming)
{
    for (const struct hs_module_text *module = hs_built_in_modules; module->name; module++) {
        struct hs_lexer lexer = hs_lexer_start(hs_text(is_own(hs_text(module->name)) ? module->sql : ""));
        for (; lexer.kind != HS_TOKEN_END; hs_lexer_advance(&lexer)) {
            if (!hs_lexer_take(&lexer, "CREATE PERFETTO"))
                continue;
            hs_lexer_advance(&lexer);
            hs_string id;
            HS_TRY(hs_strings_add(renaming->pool, &renaming->names, lexer.token, &id));
        }
    }
    return HS_OK;
}

static bool compares(const char *sql)
{
    return strstr(sql, "MODULE " EARLIER ".") != NULL;
}

static bool is_of_one_trace(struct hs_bytes key)
{
    const struct hs_module_text *module = hs_built_in_modules;
    while (module->name && !hs_equal(hs_text(module->name), key))
        module++;
    return module->name && !compares(module->sql);
}

/* With `adds` it puts the prefix in, and without takes it out. */
static hs_status rename_in(struct renaming *renaming, bool adds, const char **sql)
{
    struct hs_buffer out = hs_buffer_new(renaming->pool);
    const uint8_t *copied = (const uint8_t *)*sql;
    struct hs_lexer lexer = hs_lexer_start(hs_bytes_at(*sql, strlen(*sql)));
    for (; lexer.kind != HS_TOKEN_END; hs_lexer_advance(&lexer)) {
        bool is_key = hs_lexer_take(&lexer, "INCLUDE PERFETTO MODULE");
        struct hs_bytes name = adds ? lexer.token : without_prefix(lexer.token, renaming->trace, '_');
        if (adds && is_key ? !hs_lexer_is(&lexer, HS_OWN_PACKAGE) : !hs_strings_find(&renaming->names, name))
            continue;
        hs_buffer_add(&out, hs_between(copied, lexer.token.data));
        if (adds)
            hs_buffer_format(&out, "%.*s%c", HS_SHOWN(renaming->trace), is_key ? '.' : '_');
        copied = lexer.token.data + lexer.token.size - name.size;
    }
    hs_buffer_add(&out, hs_between(copied, lexer.end));
    HS_TRY(out.status);
    const char *renamed = hs_dialect_keep(renaming->dialect, hs_buffer_bytes(&out));
    *sql = renamed ? renamed : *sql;
    return renamed ? HS_OK : HS_NOMEM;
}

/* Makes a module that reads the trace `before` read this one, if there is no other. */
static hs_status settle_earlier_trace(struct renaming renaming, struct hs_module *module)
{
    if (module->state != HS_MODULE_WAITING || module->done || !compares(module->sql))
        return HS_OK;
    renaming.trace = hs_text(EARLIER);
    HS_TRY(add_tables(&renaming));
    if (renaming.names.entries.count)
        return HS_OK;
    HS_TRY(add_definitions(&renaming));
    return rename_in(&renaming, false, &module->sql);
}

static hs_status copy_for_trace(struct renaming renaming, struct hs_bytes key, struct hs_module **module)
{
    struct hs_dialect *dialect = renaming.dialect;
    struct hs_module *original = *module;
    HS_TRY(add_tables(&renaming));
    if (!renaming.names.entries.count) {
        *module = hs_equal(renaming.trace, hs_text(EARLIER)) ? original : NULL;
        return HS_OK;
    }
    struct hs_module *copy = hs_alloc(dialect->pool, 1, sizeof *copy);
    if (!copy)
        return HS_NOMEM;
    *copy = (struct hs_module){
        .key = hs_dialect_keep(dialect, key), .sql = original->sql, .package = original->package};
    HS_TRY(add_definitions(&renaming));
    HS_TRY(rename_in(&renaming, true, &copy->sql));
    void **slot = copy->key ? hs_registry_slot(dialect, &dialect->modules, key) : NULL;
    if (!slot)
        return HS_NOMEM;
    *slot = *module = copy;
    return HS_OK;
}

hs_status hs_find_sql_module(struct hs_dialect *dialect, struct hs_pool *scratch, struct hs_bytes key,
                             struct hs_module **module)
{
    struct renaming renaming = {dialect, scratch, hs_before(key, ".")};
    *module = hs_registry_get(&dialect->modules, key);
    if (*module)
        return is_own(key) ? settle_earlier_trace(renaming, *module) : HS_OK;
    struct hs_bytes own_key = hs_after(key, ".");
    *module =
        is_own(own_key) && is_of_one_trace(own_key) ? hs_registry_get(&dialect->modules, own_key) : NULL;
    return *module ? copy_for_trace(renaming, key, module) : HS_OK;
}
