#include "sql/dialect/dialect.h"

#include "sql/dialect/closing.h"
#include "sql/dialect/functions.h"
#include "sql/dialect/objects.h"
#include "sql/dialect/old_forms.h"
#include "sql/dialect/stored_tables.h"
#include "sql/dialect/table_routines.h"

enum { MAX_DEPTH = 1000 };

hs_status hs_dialect_attach(struct hs_database *database)
{
    struct hs_dialect *dialect = hs_alloc(&database->pool, 1, sizeof *dialect);
    if (!dialect)
        return HS_NOMEM;
    *dialect = (struct hs_dialect){
        .database = database, .pool = &database->pool, .schema = database->is_hosted ? "temp" : "main"};
    database->dialect = dialect;
    HS_TRY(hs_register_closing(dialect));
    HS_TRY(hs_register_stored_tables(dialect));
    HS_TRY(hs_register_table_routines(dialect));
    return hs_register_old_forms(dialect);
}

void hs_dialect_detach(struct hs_dialect *dialect)
{
    hs_free_functions(dialect);
    hs_detach_objects(dialect);
}

hs_status hs_dialect_enter(struct hs_dialect *dialect)
{
    HS_TRY(hs_check_cancelled(dialect->pool->env));
    if (dialect->depth == MAX_DEPTH)
        return hs_fail(dialect->pool->env, HS_SQL, "function calls and includes nest more than %d deep",
                       MAX_DEPTH);
    dialect->depth++;
    return HS_OK;
}

const char *hs_dialect_keep(struct hs_dialect *dialect, struct hs_bytes text)
{
    hs_string id;
    if (hs_strings_add(dialect->pool, &dialect->texts, text, &id) != HS_OK)
        return NULL;
    return (const char *)hs_strings_get(&dialect->texts, id).data;
}

void *hs_registry_get(const struct hs_registry *registry, struct hs_bytes name)
{
    hs_string id = hs_strings_find(&registry->names, name);
    return id ? registry->values.at[id - 1] : NULL;
}

void **hs_registry_slot(struct hs_dialect *dialect, struct hs_registry *registry, struct hs_bytes name)
{
    hs_string id;
    if (HS_EXTEND(dialect->pool, &registry->values, (uint64_t)registry->names.entries.count + 1) != HS_OK ||
        hs_strings_add(dialect->pool, &registry->names, name, &id) != HS_OK)
        return NULL;
    return &registry->values.at[id - 1];
}

static hs_status refuse_creation(struct hs_statement *statement)
{
    return hs_expected(statement, "TABLE, VIEW, FUNCTION, MACRO or INDEX");
}

hs_action *hs_take_action(struct hs_statement *statement)
{
    static const struct {
        const char *words;
        hs_action *action;
    } creations[] = {
        {"TABLE", hs_create_table}, {"VIEW", hs_create_view},   {"FUNCTION", hs_create_function},
        {"MACRO", hs_create_macro}, {"INDEX", hs_create_index},
    };
    if (hs_lexer_take(&statement->lexer, "INCLUDE"))
        return hs_include_module;
    if (hs_lexer_take(&statement->lexer, "DROP PERFETTO"))
        return hs_drop_index;
    statement->replaces = hs_lexer_take(&statement->lexer, "CREATE OR REPLACE PERFETTO");
    if (!statement->replaces && !hs_lexer_take(&statement->lexer, "CREATE PERFETTO"))
        return NULL;
    for (size_t i = 0; i < HS_COUNT(creations); i++)
        if (hs_lexer_take(&statement->lexer, creations[i].words))
            return creations[i].action;
    return refuse_creation;
}
