#include "sql/dialect/routine.h"

#include "sql/dialect/closing.h"

enum { UNKNOWN_INDEX = -1 }; /* Until the body is first prepared. */

struct hs_routine *hs_routine_new(struct hs_dialect *dialect, struct hs_bytes sql, uint32_t parameter_count)
{
    struct hs_pool pool = hs_pool_new(dialect->pool->env);
    struct hs_arena texts = {0};
    const char *copy = hs_arena_copy(&pool, &texts, sql);
    struct hs_routine *routine =
        hs_alloc(&pool, 1, sizeof *routine + parameter_count * sizeof *routine->parameters);
    if (!copy || !routine) {
        hs_pool_clear(&pool);
        return NULL;
    }
    *routine = (struct hs_routine){.dialect = dialect,
                                   .pool = pool,
                                   .next = dialect->routines,
                                   .link = &dialect->routines,
                                   .references = 1,
                                   .texts = texts,
                                   .sql = copy,
                                   .parameter_count = parameter_count};
    for (uint32_t i = 0; i < parameter_count; i++)
        routine->parameters[i] = (struct hs_parameter){"?", HS_ANY_STORAGE, (int)i + 1};
    if (routine->next)
        routine->next->link = &routine->next;
    dialect->routines = routine;
    return routine;
}

struct hs_routine *hs_routine_of_body(struct hs_dialect *dialect, struct hs_bytes body,
                                      const struct hs_sql_fields *parameters)
{
    struct hs_routine *routine = hs_routine_new(dialect, body, parameters->list.count);
    for (uint32_t i = 0; routine && i < parameters->list.count; i++) {
        const struct hs_sql_field *field = &parameters->list.at[i];
        char *variable = hs_arena_alloc(&routine->pool, &routine->texts, strlen(field->name) + 2);
        if (!variable) {
            hs_routine_release(routine);
            return NULL;
        }
        stpcpy(stpcpy(variable, "$"), field->name);
        routine->parameters[i] = (struct hs_parameter){variable, field->storage, UNKNOWN_INDEX};
    }
    return routine;
}

void hs_routine_drop_idle(struct hs_routine *routine)
{
    while (routine->idle.count)
        sqlite3_finalize(routine->idle.at[--routine->idle.count]);
}

void hs_routine_release(struct hs_routine *routine)
{
    if (!routine || --routine->references)
        return;
    hs_routine_drop_idle(routine);
    *routine->link = routine->next;
    if (routine->next)
        routine->next->link = routine->link;
    hs_pool_clear(&routine->pool);
}

static int explained(const struct hs_routine *routine, int result, const char **error)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return result;
    *error = sqlite3_errmsg(routine->dialect->database->db);
    hs_status status = hs_budget_explain(&routine->dialect->database->budget, result);
    return status == HS_OK ? SQLITE_ERROR : status == HS_NOMEM ? SQLITE_NOMEM : SQLITE_INTERRUPT;
}

int hs_routine_begin(struct hs_routine *routine, sqlite3_value **arguments, sqlite3_stmt **call,
                     const char **error)
{
    int result = SQLITE_OK;
    hs_listen_for_closing(routine->dialect);
    if (routine->idle.count)
        *call = routine->idle.at[--routine->idle.count];
    else
        result = sqlite3_prepare_v3(routine->dialect->database->db, routine->sql, -1,
                                    SQLITE_PREPARE_PERSISTENT, call, NULL);
    routine->references += *call != NULL;
    for (uint32_t i = 0; result == SQLITE_OK && i < routine->parameter_count; i++) {
        struct hs_parameter *parameter = &routine->parameters[i];
        if (parameter->index == UNKNOWN_INDEX)
            parameter->index = sqlite3_bind_parameter_index(*call, parameter->variable);
        if (parameter->index)
            result = sqlite3_bind_value(*call, parameter->index, arguments[i]);
    }
    return explained(routine, result, error);
}

int hs_routine_step(struct hs_routine *routine, sqlite3_stmt *call, const char **error)
{
    hs_status status = hs_dialect_enter(routine->dialect);
    if (status != HS_OK) {
        *error = hs_env_explain(routine->pool.env, status);
        return status == HS_CANCELLED ? SQLITE_INTERRUPT : SQLITE_ERROR;
    }
    int result = sqlite3_step(call);
    hs_dialect_leave(routine->dialect);
    return explained(routine, result, error);
}

void hs_routine_end(struct hs_routine *routine, sqlite3_stmt *call)
{
    sqlite3_reset(call);
    if (!routine->dialect->hears_closing || HS_PUSH(&routine->pool, &routine->idle, call) != HS_OK)
        sqlite3_finalize(call);
    hs_routine_release(routine);
}
