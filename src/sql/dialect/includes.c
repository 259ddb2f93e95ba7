/* INCLUDE PERFETTO MODULE. */
#include "sql/dialect/absent.h"
#include "sql/dialect/attached_modules.h"
#include "sql/script.h"

static hs_status run_module(struct hs_statement *statement, struct hs_module *module)
{
    struct hs_buffer cause = hs_buffer_new(&statement->pool);
    module->state = HS_MODULE_RUNNING;
    bool is_own = module->package->is_built_in && strcmp(module->package->name, HS_OWN_PACKAGE) == 0;
    struct hs_source source = {"Module include", module->key, hs_text(module->sql), .is_own = is_own};
    hs_status status = hs_script_run(statement->dialect->database, source, &module->done, &cause);
    if (status != HS_SQL) {
        module->state = status == HS_OK ? HS_MODULE_INCLUDED : HS_MODULE_WAITING;
        return status;
    }
    module->state = HS_MODULE_POISONED;
    return hs_statement_fail(statement, statement->name_at, "%.*s", HS_SHOWN(hs_buffer_bytes(&cause)));
}

static hs_status include(struct hs_statement *statement, struct hs_module *module)
{
    if (module->state == HS_MODULE_RUNNING)
        return hs_statement_fail(statement, statement->name_at,
                                 "INCLUDE: cycle detected: '%s' includes itself", module->key);
    if (module->state == HS_MODULE_POISONED)
        return hs_statement_fail(statement, statement->name_at,
                                 "INCLUDE: module '%s' is poisoned: it failed when it was first included",
                                 module->key);
    return module->state == HS_MODULE_WAITING ? run_module(statement, module) : HS_OK;
}

static hs_status refuse_key(struct hs_statement *statement, struct hs_bytes key)
{
    const struct hs_sql_package *package = hs_find_package(statement->dialect, key);
    bool is_absent = package ? package->is_built_in : hs_is_perfetto_package(hs_before(key, "."));
    if (!package && !is_absent)
        return hs_statement_fail(statement, statement->name_at, "INCLUDE: Package '%.*s' not found",
                                 HS_SHOWN(key));
    return hs_statement_fail(statement, statement->name_at, "INCLUDE: unknown module '%.*s'%s", HS_SHOWN(key),
                             is_absent ? HS_ABSENT_NOTE : "");
}

/* `key` is "*", or ends with ".*". */
static hs_status include_all(struct hs_statement *statement, struct hs_bytes key)
{
    const struct hs_registry *modules = &statement->dialect->modules;
    struct hs_bytes prefix = hs_head(key, key.size > 2 ? key.size - 2 : 0);
    const struct hs_sql_package *package = hs_find_package(statement->dialect, prefix);
    if (prefix.size && !package)
        return refuse_key(statement, key);
    bool has_match = false;
    for (uint32_t i = 0; i < modules->values.count; i++) {
        struct hs_module *module = modules->values.at[i];
        /* Our own modules compute as they are included, which a script written for Perfetto does not expect.
         */
        if (!module || (prefix.size ? !hs_is_under(hs_text(module->key), prefix)
                                    : strcmp(module->package->name, HS_OWN_PACKAGE) == 0))
            continue;
        HS_TRY(hs_find_sql_module(statement->dialect, &statement->pool, hs_text(module->key), &module));
        has_match = true;
        if (module->state != HS_MODULE_RUNNING) /* A module may include all its siblings. */
            HS_TRY(include(statement, module));
    }
    return !has_match && package && package->is_built_in ? refuse_key(statement, key) : HS_OK;
}

/* A part comes from a file name, so it may be several tokens with nothing between them, as top-10 is. */
static hs_status expect_key(struct hs_statement *statement, struct hs_buffer *key)
{
    struct hs_lexer *lexer = &statement->lexer;
    for (;;) {
        if (hs_lexer_take(lexer, "*")) {
            hs_buffer_add_text(key, "*");
            break;
        }
        const uint8_t *begin = lexer->token.data;
        while (lexer->kind != HS_TOKEN_END && !hs_lexer_is(lexer, ".") && !hs_lexer_is(lexer, "*") &&
               (lexer->token.data == begin || lexer->token.data == lexer->previous_end))
            hs_lexer_advance(lexer);
        if (lexer->token.data == begin)
            return hs_expected(statement, "the name of a module");
        hs_buffer_add(key, hs_between(begin, lexer->previous_end));
        if (!hs_lexer_take(lexer, "."))
            break;
        hs_buffer_add_text(key, ".");
    }
    HS_TRY(key->status);
    return hs_expect_end(statement);
}

hs_status hs_include_module(struct hs_statement *statement)
{
    struct hs_buffer buffer = hs_buffer_new(&statement->pool);
    HS_TRY(hs_expect(statement, "PERFETTO MODULE"));
    statement->name_at = statement->lexer.token.data;
    HS_TRY(expect_key(statement, &buffer));
    HS_TRY(hs_open_packages(statement->dialect));
    struct hs_bytes key = hs_buffer_bytes(&buffer);
    if (hs_ends_with(key, "*"))
        return include_all(statement, key);
    struct hs_module *module;
    HS_TRY(hs_find_sql_module(statement->dialect, &statement->pool, key, &module));
    return module ? include(statement, module) : refuse_key(statement, key);
}
