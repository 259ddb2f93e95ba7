#include "sql/dialect/objects.h"

#include <stdlib.h>

#include "sql/dialect/names.h"
#include "sql/dialect/routine.h"
#include "sql/vtab.h"

enum { NUMBER_ARGUMENT = 3 }; /* After the names of the module, the schema and the table. */

static struct hs_object *find_object(const struct hs_dialect *dialect, const char *number_text)
{
    uint64_t number = strtoull(number_text, NULL, 10);
    struct hs_object *object = dialect->objects;
    while (object && object->number != number)
        object = object->next;
    return object;
}

static int connect_object(sqlite3 *db, void *dialect, int argc, const char *const *argv, sqlite3_vtab **out,
                          char **error)
{
    struct hs_object *object = argc > NUMBER_ARGUMENT ? find_object(dialect, argv[NUMBER_ARGUMENT]) : NULL;
    if (!object || sqlite3_stricmp(object->module, argv[0]) != 0 ||
        sqlite3_stricmp(object->dialect->schema, argv[1]) != 0) {
        *error = sqlite3_mprintf("the contents of %s ended with the session that made it", argv[2]);
        return SQLITE_ERROR;
    }
    int result =
        hs_connect_vtab(db, &object->table, object->hidden_count, sizeof(struct hs_object_vtab), out);
    if (result != SQLITE_OK) {
        *error = result == SQLITE_NOMEM ? NULL : sqlite3_mprintf("%s", sqlite3_errmsg(db));
        return result;
    }
    *(struct hs_object_vtab *)*out =
        (struct hs_object_vtab){.base.relation = object->relation, .object = object};
    object->connections++;
    return SQLITE_OK;
}

static int create_object(sqlite3 *db, void *dialect, int argc, const char *const *argv, sqlite3_vtab **out,
                         char **error)
{
    if (((struct hs_dialect *)dialect)->is_publishing)
        return connect_object(db, dialect, argc, argv, out, error);
    *error = sqlite3_mprintf("%s is only for CREATE PERFETTO statements", argv[0]);
    return SQLITE_ERROR;
}

static int disconnect_object(sqlite3_vtab *vtab)
{
    struct hs_object *object = ((struct hs_object_vtab *)vtab)->object;
    object->connections--;
    object->dialect->may_have_garbage = true;
    return hs_free_vtab(vtab);
}

hs_status hs_register_object_module(struct hs_dialect *dialect, const char *name,
                                    const sqlite3_module *methods)
{
    sqlite3_module *module = hs_alloc(dialect->pool, 1, sizeof *module);
    if (!module)
        return HS_NOMEM;
    *module = *methods;
    module->xCreate = create_object;
    module->xConnect = connect_object;
    module->xDisconnect = module->xDestroy = disconnect_object;
    return sqlite3_create_module(dialect->database->db, name, module, dialect) == SQLITE_OK ? HS_OK
                                                                                            : HS_NOMEM;
}

static char *copy_name(struct hs_pool *pool, const char *prefix, const char *name)
{
    char *copy = hs_alloc(pool, strlen(prefix) + strlen(name) + 1, 1);
    if (copy)
        stpcpy(stpcpy(copy, prefix), name);
    return copy;
}

struct hs_object *hs_object_new(struct hs_statement *statement, const char *module, unsigned column_count)
{
    struct hs_pool pool = hs_pool_new(statement->dialect->pool->env);
    struct hs_object *object = hs_alloc(&pool, 1, sizeof *object);
    struct hs_column *columns = hs_alloc(&pool, column_count, sizeof *columns);
    const char *name = copy_name(&pool, "", statement->name);
    if (!object || !columns || !name) {
        hs_pool_clear(&pool);
        return NULL;
    }
    *object = (struct hs_object){
        .dialect = statement->dialect,
        .pool = pool,
        .module = module,
        .table = {.name = name, .columns = columns},
        .columns = columns,
    };
    return object;
}

hs_status hs_object_add_column(struct hs_object *object, const char *prefix, const char *name,
                               enum hs_type type)
{
    const char *copy = copy_name(&object->pool, prefix, name);
    if (!copy)
        return HS_NOMEM;
    object->columns[object->table.column_count++] = (struct hs_column){.name = copy, .type = type};
    return HS_OK;
}

static void free_object(struct hs_object *object)
{
    hs_routine_release(object->routine);
    hs_pool_clear(&object->pool);
}

hs_status hs_object_publish(struct hs_statement *statement, struct hs_object *object, hs_status built)
{
    struct hs_dialect *dialect = statement->dialect;
    if (built != HS_OK) {
        free_object(object);
        return built;
    }
    object->number = ++dialect->objects_made;
    object->next = dialect->objects;
    dialect->objects = object;
    dialect->is_publishing = true;
    hs_status status = hs_define(statement, sqlite3_mprintf("CREATE VIRTUAL TABLE %s.\"%w\" USING %s(%llu)",
                                                            dialect->schema, statement->name, object->module,
                                                            (unsigned long long)object->number));
    dialect->is_publishing = false;
    dialect->may_have_garbage |= status != HS_OK;
    return status;
}

/* A table that is not connected has been dropped, or else SQLite is only rereading its schema. */
static bool is_garbage(const struct hs_object *object)
{
    if (object->connections)
        return false;
    char *sql = sqlite3_mprintf("SELECT 1 FROM %s.sqlite_master WHERE sql GLOB '* USING %s(%llu)'",
                                object->dialect->schema, object->module, (unsigned long long)object->number);
    sqlite3_stmt *naming = NULL;
    bool is_unnamed =
        sql && sqlite3_prepare_v2(object->dialect->database->db, sql, -1, &naming, NULL) == SQLITE_OK &&
        sqlite3_step(naming) == SQLITE_DONE;
    sqlite3_finalize(naming);
    sqlite3_free(sql);
    return is_unnamed;
}

void hs_collect_objects(struct hs_dialect *dialect)
{
    if (!dialect->may_have_garbage || !sqlite3_get_autocommit(dialect->database->db))
        return;
    dialect->may_have_garbage = false;
    for (struct hs_object **link = &dialect->objects; *link;) {
        struct hs_object *object = *link;
        if (is_garbage(object)) {
            *link = object->next;
            free_object(object);
        } else {
            link = &object->next;
        }
    }
}

void hs_detach_objects(struct hs_dialect *dialect)
{
    for (struct hs_object *object = dialect->objects; object; object = object->next) {
        hs_routine_release(object->routine);
        hs_pool_adopt(dialect->pool, &object->pool);
    }
}
