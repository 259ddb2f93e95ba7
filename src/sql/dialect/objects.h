/* What is behind the names of Perfetto tables and table functions.
 *
 * Each of these is a virtual table whose one argument is the number of an object. So DROP TABLE, renaming and
 * transactions are SQLite's business. An object is freed once no committed schema names it. */
#ifndef HS_SQL_DIALECT_OBJECTS_H
#define HS_SQL_DIALECT_OBJECTS_H

#include "sql/dialect/statement.h"
#include "sql/table_module.h"

struct hs_object {
    struct hs_dialect *dialect;
    struct hs_pool pool; /* Holds the object itself. */
    const char *module;
    struct hs_table table;
    struct hs_column *columns; /* Those of `table`. */
    unsigned hidden_count;
    struct hs_relation *relation; /* For a table. */
    struct hs_routine *routine;   /* For a table function. */

    struct hs_object *next;
    uint64_t number;
    unsigned connections;
};

struct hs_object_vtab {
    struct hs_relation_vtab base;
    struct hs_object *object;
};

/* Registers a module that reads objects. `methods` needs none of those that open or close a table. */
hs_status hs_register_object_module(struct hs_dialect *dialect, const char *name,
                                    const sqlite3_module *methods);

/* An object with the statement's name and room for its columns. NULL if it is refused. */
struct hs_object *hs_object_new(struct hs_statement *statement, const char *module, unsigned column_count);

/* Appends a column named `prefix` and `name`. */
hs_status hs_object_add_column(struct hs_object *object, const char *prefix, const char *name,
                               enum hs_type type);

/* Takes over the object, and puts it in the schema if `built`, how making it ended, is HS_OK. */
hs_status hs_object_publish(struct hs_statement *statement, struct hs_object *object, hs_status built);

/* Frees the objects that were dropped. Call it between statements. */
void hs_collect_objects(struct hs_dialect *dialect);

/* Leaves the objects to be freed with the dialect's pool. */
void hs_detach_objects(struct hs_dialect *dialect);

#endif
