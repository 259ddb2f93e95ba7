#include "sql/function_module.h"

#include "sql/filter.h"
#include "sql/functions/invocation.h"
#include "sql/vtab.h"

enum { MAX_ARGUMENTS = 11 };

struct cursor {
    struct hs_counted_cursor counted;
    struct hs_store *store;
    const struct hs_table_function *function;
    struct hs_pool pool;
    sqlite3_value *arguments[MAX_ARGUMENTS];
    hs_array rows;
    int64_t earlier_rows; /* Of this call, before those. */
    struct hs_buffer text;
};

static unsigned first_argument(const struct hs_table_function *function)
{
    return function->table.column_count - function->argument_count;
}

static int best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
    return hs_plan_arguments(info, hs_relation_of(vtab)->table, hs_relation_of(vtab)->argument_count);
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out)
{
    const struct hs_relation *relation = hs_relation_of(vtab);
    struct cursor *cursor = hs_new_cursor(sizeof *cursor, out);
    if (!cursor)
        return SQLITE_NOMEM;
    cursor->store = relation->database->store;
    cursor->function = (const struct hs_table_function *)relation->table;
    cursor->pool = hs_pool_new(relation->pool->env);
    cursor->text = hs_buffer_new(&cursor->pool);
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    hs_free_arguments(((struct cursor *)base)->arguments, MAX_ARGUMENTS);
    hs_pool_clear(&((struct cursor *)base)->pool);
    return hs_free_cursor(base);
}

static hs_status read_argument(const struct hs_store *store, sqlite3_value *value,
                               struct hs_argument *argument)
{
    int type = sqlite3_value_type(value);
    struct hs_filter equal;
    HS_TRY(hs_filter_of(store, &(struct hs_column){.type = HS_TYPE_INTEGER}, SQLITE_INDEX_CONSTRAINT_EQ,
                        value, &equal));
    *argument =
        (struct hs_argument){HS_ARGUMENT_OTHER, .integer = hs_integer_if(equal.low == equal.high, equal.low)};
    if (type == SQLITE_NULL || type == SQLITE_INTEGER)
        argument->type = type == SQLITE_NULL ? HS_ARGUMENT_NULL : HS_ARGUMENT_INTEGER;
    if (type != SQLITE_TEXT)
        return HS_OK;
    argument->type = HS_ARGUMENT_TEXT;
    argument->text.data = sqlite3_value_text(value);
    argument->text.size = (size_t)sqlite3_value_bytes(value);
    return argument->text.data ? HS_OK : HS_NOMEM;
}

/* A failed read comes first, as it may have caused the other. Left alone, it would fail the next query. */
static int status_of(const struct cursor *cursor, hs_status status)
{
    hs_status failure = hs_take_read_failure(cursor->store->graph.values.files);
    return hs_vtab_status(cursor->counted.base.pVtab, cursor->pool.env, failure == HS_OK ? status : failure);
}

static hs_status run(struct cursor *cursor)
{
    struct hs_argument arguments[MAX_ARGUMENTS];
    cursor->rows.count = cursor->counted.row = cursor->counted.count = 0;
    cursor->earlier_rows = 0;
    if (cursor->function->resume) {
        hs_pool_clear(&cursor->pool);
        cursor->rows = (hs_array){0};
        cursor->text = hs_buffer_new(&cursor->pool);
    }
    for (unsigned i = 0; i < cursor->function->argument_count; i++)
        HS_TRY(read_argument(cursor->store, cursor->arguments[i], &arguments[i]));
    struct hs_pool scratch = hs_pool_new(cursor->pool.env);
    hs_status status = cursor->function->run((struct hs_derivation){cursor->store, &cursor->pool, &scratch},
                                             arguments, &cursor->rows);
    hs_pool_clear(&scratch);
    cursor->counted.count = cursor->rows.count;
    return status;
}

static int filter(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text, int argc,
                  sqlite3_value **argv)
{
    (void)plan_number, (void)plan_text;
    struct cursor *cursor = (struct cursor *)base;
    const struct hs_table_function *function = cursor->function;
    int result = hs_keep_arguments(base->pVtab, &function->table, function->argument_count, argc, argv,
                                   cursor->arguments);
    return result == SQLITE_OK ? status_of(cursor, run(cursor)) : result;
}

static int next(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    if (++cursor->counted.row < cursor->counted.count || !cursor->function->resume)
        return SQLITE_OK;
    struct hs_pool scratch = hs_pool_new(cursor->pool.env);
    hs_status status = cursor->function->resume(
        (struct hs_derivation){cursor->store, &cursor->pool, &scratch}, &cursor->rows);
    hs_pool_clear(&scratch);
    cursor->earlier_rows += cursor->counted.count;
    cursor->counted.row = 0;
    cursor->counted.count = cursor->rows.count;
    return status_of(cursor, status);
}

static hs_status give_written_text(struct cursor *cursor, sqlite3_context *context, unsigned index)
{
    HS_TRY(cursor->function->write_text(cursor->store, &cursor->rows, cursor->counted.row, index,
                                        hs_buffer_reset(&cursor->text)));
    hs_result_bytes(context, SQLITE_TEXT, hs_buffer_bytes(&cursor->text));
    return cursor->text.status;
}

static int column(sqlite3_vtab_cursor *base, sqlite3_context *context, int index)
{
    struct cursor *cursor = (struct cursor *)base;
    const struct hs_table_function *function = cursor->function;
    if ((unsigned)index >= first_argument(function)) {
        sqlite3_result_value(context, cursor->arguments[index - first_argument(function)]);
        return SQLITE_OK;
    }
    struct hs_reader reader = hs_reader_open(&function->table, (unsigned)index, &cursor->rows);
    const struct hs_column *declared = &function->table.columns[index];
    struct hs_cell cell = hs_read(&reader, cursor->counted.row);
    if (function->write_text && cell.present && declared->type == HS_TYPE_TEXT && declared->derive)
        return status_of(cursor, give_written_text(cursor, context, (unsigned)index));
    hs_result_cell(context, cursor->store, declared->type, cell);
    return SQLITE_OK;
}

static int rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *out)
{
    struct cursor *cursor = (struct cursor *)base;
    *out = hs_call_row_id(cursor->arguments, cursor->function->argument_count,
                          cursor->earlier_rows + cursor->counted.row);
    return SQLITE_OK;
}

static const sqlite3_module module = {
    HS_READING_METHODS, .xConnect = hs_connect_relation, .xDisconnect = hs_free_vtab, .xClose = close_cursor,
    .xNext = next,      .xEof = hs_is_past_counted,
};

hs_status hs_register_table_function(struct hs_database *database, const struct hs_table_function *function)
{
    return hs_register_relation(
        database, (struct hs_relation){.table = &function->table, .argument_count = function->argument_count},
        &module);
}
