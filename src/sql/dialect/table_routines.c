#include "sql/dialect/table_routines.h"

#include "sql/dialect/names.h"
#include "sql/dialect/objects.h"
#include "sql/dialect/routine.h"
#include "sql/vtab.h"

#define MODULE "perfetto_function"

struct cursor {
    sqlite3_vtab_cursor base;
    struct hs_object *object;
    sqlite3_stmt *call; /* NULL at the end. */
    sqlite3_int64 row;
    sqlite3_value *arguments[];
};

static struct hs_object *object_of(sqlite3_vtab *vtab)
{
    return ((struct hs_object_vtab *)vtab)->object;
}

static int best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
    return hs_plan_arguments(info, &object_of(vtab)->table, object_of(vtab)->hidden_count);
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out)
{
    struct hs_object *object = object_of(vtab);
    struct cursor *cursor =
        hs_new_cursor(sizeof *cursor + object->hidden_count * sizeof(sqlite3_value *), out);
    if (!cursor)
        return SQLITE_NOMEM;
    cursor->object = object;
    return SQLITE_OK;
}

static void end_call(struct cursor *cursor)
{
    if (cursor->call)
        hs_routine_end(cursor->object->routine, cursor->call);
    cursor->call = NULL;
    hs_free_arguments(cursor->arguments, cursor->object->hidden_count);
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    end_call((struct cursor *)base);
    return hs_free_cursor(base);
}

/* Ends the call unless `result` is a row. */
static int settle(struct cursor *cursor, int result, const char *error)
{
    if (result == SQLITE_ERROR) {
        sqlite3_free(cursor->base.pVtab->zErrMsg);
        cursor->base.pVtab->zErrMsg = sqlite3_mprintf("%s", error);
    }
    if (result != SQLITE_ROW)
        end_call(cursor);
    return result == SQLITE_ROW || result == SQLITE_DONE ? SQLITE_OK : result;
}

static int next(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    const char *error = "";
    int result = hs_routine_step(cursor->object->routine, cursor->call, &error);
    cursor->row++;
    return settle(cursor, result, error);
}

static int filter(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text, int argc,
                  sqlite3_value **argv)
{
    (void)plan_number;
    (void)plan_text;
    struct cursor *cursor = (struct cursor *)base;
    const struct hs_object *object = cursor->object;
    end_call(cursor);
    int result =
        hs_keep_arguments(base->pVtab, &object->table, object->hidden_count, argc, argv, cursor->arguments);
    if (result != SQLITE_OK)
        return result;
    const char *error = "";
    result = hs_routine_begin(object->routine, argv, &cursor->call, &error);
    cursor->row = 0;
    return result == SQLITE_OK ? next(base) : settle(cursor, result, error);
}

static int at_end(sqlite3_vtab_cursor *base)
{
    return !((struct cursor *)base)->call;
}

static int column(sqlite3_vtab_cursor *base, sqlite3_context *context, int index)
{
    const struct cursor *cursor = (struct cursor *)base;
    int argument = index - (int)(cursor->object->table.column_count - cursor->object->hidden_count);
    sqlite3_result_value(context, argument < 0 ? sqlite3_column_value(cursor->call, index)
                                               : cursor->arguments[argument]);
    return SQLITE_OK;
}

static int rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *out)
{
    struct cursor *cursor = (struct cursor *)base;
    *out = hs_call_row_id(cursor->arguments, cursor->object->hidden_count, cursor->row);
    return SQLITE_OK;
}

hs_status hs_register_table_routines(struct hs_dialect *dialect)
{
    static const sqlite3_module methods = {HS_READING_METHODS, .xClose = close_cursor, .xNext = next,
                                           .xEof = at_end};
    return hs_register_object_module(dialect, MODULE, &methods);
}

static hs_status check_body(struct hs_statement *statement, sqlite3_stmt *body,
                            const struct hs_sql_fields *parameters, const struct hs_sql_fields *columns)
{
    HS_TRY(hs_check_columns(statement, body, columns));
    for (uint32_t i = 0; i < columns->list.count; i++)
        if (strcmp(columns->list.at[i].name, sqlite3_column_name(body, (int)i)) != 0)
            return hs_statement_fail(statement, columns->list.at[i].at,
                                     "column %u of the body is '%s', not '%s'", i + 1,
                                     sqlite3_column_name(body, (int)i), columns->list.at[i].name);
    for (int i = 1; i <= sqlite3_bind_parameter_count(body); i++) {
        const char *name = sqlite3_bind_parameter_name(body, i);
        if (!name || name[0] != '$' || !hs_find_sql_field(parameters, hs_text(name + 1)))
            return hs_statement_fail(statement, statement->lexer.token.data,
                                     "the body uses %s, which is not $ and the name of an argument",
                                     name ? name : "?");
    }
    return HS_OK;
}

static hs_status add_columns(struct hs_object *object, const char *prefix, const struct hs_sql_fields *fields)
{
    for (uint32_t i = 0; i < fields->list.count; i++)
        HS_TRY(hs_object_add_column(object, prefix, fields->list.at[i].name,
                                    hs_type_of_storage(fields->list.at[i].storage)));
    return HS_OK;
}

static hs_status build(struct hs_statement *statement, struct hs_object *object, sqlite3_stmt *body,
                       const struct hs_sql_fields *parameters, const struct hs_sql_fields *columns)
{
    if (body)
        HS_TRY(check_body(statement, body, parameters, columns));
    HS_TRY(add_columns(object, "", columns));
    HS_TRY(add_columns(object, "in_", parameters));
    object->hidden_count = parameters->list.count;
    object->routine = hs_routine_of_body(statement->dialect, hs_lexer_rest(&statement->lexer), parameters);
    return object->routine ? HS_OK : HS_NOMEM;
}

hs_status hs_create_table_routine(struct hs_statement *statement, const struct hs_sql_fields *parameters)
{
    struct hs_sql_fields columns;
    sqlite3_stmt *body = NULL;
    HS_TRY(hs_check_name_is_free(statement));
    if (!hs_lexer_is(&statement->lexer, "("))
        return hs_expected(statement, "a list of columns");
    HS_TRY(hs_expect_fields(statement, HS_FIELDS_OF_RESULT, &columns));
    HS_TRY(hs_expect(statement, "AS"));
    if (!statement->source.is_own)
        HS_TRY(hs_prepare_select(statement, &body));
    struct hs_object *object = hs_object_new(statement, MODULE, columns.list.count + parameters->list.count);
    hs_status status = object ? build(statement, object, body, parameters, &columns) : HS_NOMEM;
    sqlite3_finalize(body);
    return object ? hs_object_publish(statement, object, status) : status;
}
