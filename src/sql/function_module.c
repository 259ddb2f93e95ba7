#include "sql/function_module.h"

#include "sql/filter.h"
#include "sql/vtab.h"

enum { MAX_ARGUMENTS = 8 };

struct binding {
    struct hs_database *database;
    const struct hs_table_function *function;
};

struct table {
    sqlite3_vtab base;
    struct binding bound;
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct binding bound;
    struct hs_pool pool;
    sqlite3_value *arguments[MAX_ARGUMENTS];
    hs_array rows;
    uint32_t row;
};

static unsigned first_argument(const struct hs_table_function *function)
{
    return function->table.column_count - function->argument_count;
}

static int connect_table(sqlite3 *db, void *data, int argc, const char *const *argv, sqlite3_vtab **out,
                         char **error)
{
    (void)argc;
    (void)argv;
    (void)error;
    const struct binding *bound = data;
    int result = hs_declare_vtab(db, &bound->function->table, bound->function->argument_count);
    struct table *table = result == SQLITE_OK ? sqlite3_malloc(sizeof *table) : NULL;
    if (!table)
        return result == SQLITE_OK ? SQLITE_NOMEM : result;
    *table = (struct table){.bound = *bound};
    *out = &table->base;
    return SQLITE_OK;
}

static int best_index(sqlite3_vtab *vtab, sqlite3_index_info *info)
{
    const struct hs_table_function *function = ((struct table *)vtab)->bound.function;
    return hs_plan_arguments(info, &function->table, function->argument_count);
}

static int open_cursor(sqlite3_vtab *vtab, sqlite3_vtab_cursor **out)
{
    struct binding bound = ((struct table *)vtab)->bound;
    struct cursor *cursor = sqlite3_malloc(sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    *cursor = (struct cursor){.bound = bound, .pool = hs_pool_new(bound.database->pool.env)};
    *out = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    for (size_t i = 0; i < MAX_ARGUMENTS; i++)
        sqlite3_value_free(((struct cursor *)base)->arguments[i]);
    hs_pool_clear(&((struct cursor *)base)->pool);
    sqlite3_free(base);
    return SQLITE_OK;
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

static hs_status run(struct cursor *cursor, sqlite3_value **values)
{
    struct hs_store *store = cursor->bound.database->store;
    const struct hs_table_function *function = cursor->bound.function;
    struct hs_argument arguments[MAX_ARGUMENTS];
    cursor->rows.count = cursor->row = 0;
    for (unsigned i = 0; i < function->argument_count; i++) {
        sqlite3_value_free(cursor->arguments[i]);
        cursor->arguments[i] = sqlite3_value_dup(values[i]);
        HS_TRY(cursor->arguments[i] ? read_argument(store, cursor->arguments[i], &arguments[i]) : HS_NOMEM);
    }
    struct hs_pool scratch = hs_pool_new(cursor->pool.env);
    hs_status status =
        function->run((struct hs_derivation){store, &cursor->pool, &scratch}, arguments, &cursor->rows);
    hs_pool_clear(&scratch);
    return status;
}

static int filter(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text, int argc,
                  sqlite3_value **argv)
{
    (void)plan_number;
    (void)plan_text;
    struct cursor *cursor = (struct cursor *)base;
    const struct hs_table_function *function = cursor->bound.function;
    if ((unsigned)argc != function->argument_count)
        return hs_refuse_arguments(base->pVtab, &function->table, function->argument_count);
    return hs_vtab_status(base->pVtab, cursor->pool.env, run(cursor, argv));
}

static int next(sqlite3_vtab_cursor *base)
{
    ((struct cursor *)base)->row++;
    return SQLITE_OK;
}

static int at_end(sqlite3_vtab_cursor *base)
{
    return ((struct cursor *)base)->row >= ((struct cursor *)base)->rows.count;
}

static int column(sqlite3_vtab_cursor *base, sqlite3_context *context, int index)
{
    const struct cursor *cursor = (struct cursor *)base;
    const struct hs_table_function *function = cursor->bound.function;
    if ((unsigned)index >= first_argument(function)) {
        sqlite3_result_value(context, cursor->arguments[index - first_argument(function)]);
        return SQLITE_OK;
    }
    struct hs_reader reader = hs_reader_open(&function->table, (unsigned)index, &cursor->rows);
    hs_result_cell(context, cursor->bound.database->store, function->table.columns[index].type,
                   hs_read(&reader, cursor->row));
    return SQLITE_OK;
}

static int rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *out)
{
    struct cursor *cursor = (struct cursor *)base;
    *out = hs_call_row_id(cursor->arguments, cursor->bound.function->argument_count, cursor->row);
    return SQLITE_OK;
}

static const sqlite3_module module = {
    .xConnect = connect_table,
    .xBestIndex = best_index,
    .xDisconnect = hs_free_vtab,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = filter,
    .xNext = next,
    .xEof = at_end,
    .xColumn = column,
    .xRowid = rowid,
};

hs_status hs_register_table_function(struct hs_database *database, const struct hs_table_function *function)
{
    struct binding *bound = hs_alloc(&database->pool, 1, sizeof *bound);
    if (!bound)
        return HS_NOMEM;
    *bound = (struct binding){database, function};
    return hs_register_module(database, function->table.name, &module, bound);
}
