#include "sql/vtab.h"

enum { TYPICAL_FUNCTION_ROWS = 10 };

hs_status hs_register_module(struct hs_database *database, const char *name, const sqlite3_module *module,
                             void *data)
{
    char *full_name = sqlite3_mprintf("%s%s%s", database->prefix, database->prefix ? "_" : "", name);
    int result = full_name ? SQLITE_OK : SQLITE_NOMEM;
    if (full_name && !hs_host_has_module(database, full_name))
        result = sqlite3_create_module(database->db, full_name, module, data);
    sqlite3_free(full_name);
    return result == SQLITE_OK ? HS_OK : HS_NOMEM;
}

hs_status hs_register_relation(struct hs_database *database, struct hs_relation relation,
                               const sqlite3_module *module)
{
    struct hs_relation *data = hs_alloc(&database->pool, 1, sizeof *data);
    if (!data)
        return HS_NOMEM;
    *data = relation;
    data->database = database;
    data->pool = &database->pool;
    return hs_register_module(database, relation.table->name, module, data);
}

static void *allocate_zeroed(size_t size)
{
    void *block = sqlite3_malloc64(size);
    return block ? memset(block, 0, size) : NULL;
}

int hs_connect_vtab_as(sqlite3 *db, const char *schema, size_t size, sqlite3_vtab **out)
{
    int result = sqlite3_declare_vtab(db, schema);
    if (result == SQLITE_OK)
        result = sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
    if (result == SQLITE_OK && !(*out = allocate_zeroed(size)))
        return SQLITE_NOMEM;
    return result;
}

int hs_connect_vtab(sqlite3 *db, const struct hs_table *table, unsigned hidden_count, size_t size,
                    sqlite3_vtab **out)
{
    sqlite3_str *schema = sqlite3_str_new(db);
    sqlite3_str_appendall(schema, "CREATE TABLE x(");
    for (unsigned i = 0; i < table->column_count; i++)
        sqlite3_str_appendf(schema, "%s\"%w\" %s%s", i ? ", " : "", table->columns[i].name,
                            hs_type_name(table->columns[i].type),
                            i + hidden_count >= table->column_count ? " HIDDEN" : "");
    sqlite3_str_appendall(schema, ")");
    char *sql = sqlite3_str_finish(schema);
    int result = sql ? hs_connect_vtab_as(db, sql, size, out) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return result;
}

int hs_connect_relation(sqlite3 *db, void *relation, int argc, const char *const *argv, sqlite3_vtab **out,
                        char **error)
{
    (void)argc, (void)argv, (void)error;
    const struct hs_relation *declared = relation;
    if (!declared->argument_count && hs_relation_open(relation) != HS_OK)
        return SQLITE_NOMEM;
    int result =
        hs_connect_vtab(db, declared->table, declared->argument_count, sizeof(struct hs_relation_vtab), out);
    if (result == SQLITE_OK)
        ((struct hs_relation_vtab *)*out)->relation = relation;
    return result;
}

int hs_free_vtab(sqlite3_vtab *vtab)
{
    sqlite3_free(vtab);
    return SQLITE_OK;
}

void *hs_new_cursor(size_t size, sqlite3_vtab_cursor **out)
{
    return *out = allocate_zeroed(size);
}

int hs_free_cursor(sqlite3_vtab_cursor *cursor)
{
    sqlite3_free(cursor);
    return SQLITE_OK;
}

int hs_next_counted(sqlite3_vtab_cursor *cursor)
{
    ((struct hs_counted_cursor *)cursor)->row++;
    return SQLITE_OK;
}

int hs_is_past_counted(sqlite3_vtab_cursor *cursor)
{
    return ((struct hs_counted_cursor *)cursor)->row >= ((struct hs_counted_cursor *)cursor)->count;
}

/* The term that gives an argument, a usable one if there is a choice, or -1. */
static int term_for(const sqlite3_index_info *info, unsigned column)
{
    int found = -1;
    for (int term = 0; term < info->nConstraint; term++)
        if (info->aConstraint[term].iColumn == (int)column &&
            info->aConstraint[term].op == SQLITE_INDEX_CONSTRAINT_EQ &&
            (found < 0 || !info->aConstraint[found].usable))
            found = term;
    return found;
}

int hs_plan_arguments(sqlite3_index_info *info, const struct hs_table *table, unsigned argument_count)
{
    for (unsigned i = 0; i < argument_count; i++) {
        int term = term_for(info, table->column_count - argument_count + i);
        if (term < 0) /* Not yet an error: SQLite also asks about each side of an OR by itself. */
            return SQLITE_OK;
        if (!info->aConstraint[term].usable)
            return SQLITE_CONSTRAINT; /* Its value comes from a table that this plan would read later. */
        info->aConstraintUsage[term] =
            (struct sqlite3_index_constraint_usage){.argvIndex = (int)i + 1, .omit = true};
    }
    info->estimatedCost = TYPICAL_FUNCTION_ROWS;
    info->estimatedRows = TYPICAL_FUNCTION_ROWS;
    return SQLITE_OK;
}

static int refuse_arguments(sqlite3_vtab *vtab, const struct hs_table *table, unsigned argument_count)
{
    sqlite3_free(vtab->zErrMsg);
    vtab->zErrMsg = sqlite3_mprintf("%s() takes %u argument%s", table->name, argument_count,
                                    argument_count == 1 ? "" : "s");
    return SQLITE_ERROR;
}

void hs_free_arguments(sqlite3_value **kept, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        sqlite3_value_free(kept[i]);
        kept[i] = NULL;
    }
}

int hs_keep_arguments(sqlite3_vtab *vtab, const struct hs_table *table, unsigned argument_count, int argc,
                      sqlite3_value **argv, sqlite3_value **kept)
{
    if ((unsigned)argc != argument_count)
        return refuse_arguments(vtab, table, argument_count);
    hs_free_arguments(kept, argument_count);
    for (unsigned i = 0; i < argument_count; i++)
        if (!(kept[i] = sqlite3_value_dup(argv[i])))
            return SQLITE_NOMEM;
    return SQLITE_OK;
}

static uint64_t hash_value(uint64_t hash, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
        const void *data = sqlite3_value_blob(value);
        hash = hs_fnv(hash, hs_bytes_at(data, data ? (size_t)sqlite3_value_bytes(value) : 0));
    }
    int64_t number = type == SQLITE_INTEGER ? sqlite3_value_int64(value)
                     : type == SQLITE_FLOAT ? hs_real(sqlite3_value_double(value)).value
                                            : 0;
    return hs_fnv(hash + (uint64_t)type, hs_bytes_at(&number, sizeof number));
}

sqlite3_int64 hs_call_row_id(sqlite3_value *const *arguments, unsigned count, sqlite3_int64 row)
{
    uint64_t hash = HS_FNV_START;
    for (unsigned i = 0; i < count; i++)
        hash = hash_value(hash, arguments[i]);
    return (sqlite3_int64)(hash >> 2) + row;
}

void hs_result_element_name(sqlite3_context *context, int64_t name)
{
    char text[sizeof "[2147483647]"];
    sqlite3_snprintf(sizeof text, text, "[%u]", hs_element_index(name));
    sqlite3_result_text(context, text, -1, SQLITE_TRANSIENT);
}

int hs_vtab_status(sqlite3_vtab *vtab, struct hs_env *env, hs_status status)
{
    if (status == HS_OK)
        return SQLITE_OK;
    if (status == HS_NOMEM)
        return SQLITE_NOMEM;
    sqlite3_free(vtab->zErrMsg);
    vtab->zErrMsg = sqlite3_mprintf("%s", hs_env_explain(env, status));
    return status == HS_CANCELLED ? SQLITE_INTERRUPT : SQLITE_ERROR;
}
