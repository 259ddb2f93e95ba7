/* Rows go through a connection of their own, so the export does not depend on what scripts have done to the
 * handle's. They arrive in order of id, so every insert is an append. */
#include "shell/export/sqlite.h"

#include "host/console.h"
#include "host/lookup.h"
#include "host/temporary.h"

#include <errno.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

/* The application id is "hsql". A failed file is discarded, so it needs no journal. */
static const char start_sql[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
                                "PRAGMA application_id = 0x6873716c; PRAGMA user_version = 1";

/* The tables that are left out repeat every stack for every dump, so they can be far larger than the trace.
 */
#define EXPORTED_TABLES                                                                                      \
    "SELECT name FROM heapsql_table WHERE kind = 'table' AND name NOT IN "                                   \
    "('heap_profile_function', 'heap_profile_library', 'heap_profile_flame_tree', 'heap_graph_path_tree')"

struct copy {
    heapsql *handle;
    sqlite3 *db;
    const char *name; /* Of the output. */
};

static bool check(const struct copy *copy, int code)
{
    if (code == SQLITE_OK || code == SQLITE_DONE)
        return true;
    int error = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(copy->db) : 0;
    console_report("%s: cannot write: %s", copy->name, error ? strerror(error) : sqlite3_errmsg(copy->db));
    return false;
}

static bool execute(const struct copy *copy, const char *sql)
{
    return check(copy, sqlite3_exec(copy->db, sql, NULL, NULL, NULL));
}

static bool create_table(const struct copy *copy, const char *table, sqlite3_stmt **insert)
{
    struct buffer create = {0};
    struct buffer add = {0};
    buffer_printf(&create, "CREATE TABLE %s (", table);
    buffer_printf(&add, "INSERT INTO %s VALUES (", table);
    struct lookup columns = lookup_start(
        copy->handle, "SELECT name, type FROM heapsql_column WHERE table_name = ?1 ORDER BY position", table);
    for (const char *comma = ""; lookup_next(&columns); comma = ",") {
        const char *name = lookup_text(&columns, 0);
        buffer_printf(&create, "%s\n  \"%s\" %s%s", comma, name, lookup_text(&columns, 1),
                      strcmp(name, "id") == 0 ? " PRIMARY KEY" : "");
        buffer_printf(&add, "%s?", comma);
    }
    buffer_append_string(&create, "\n)");
    buffer_append_char(&add, ')');
    bool succeeded = lookup_finish(&columns) && execute(copy, buffer_string(&create)) &&
                     check(copy, sqlite3_prepare_v2(copy->db, buffer_string(&add), -1, insert, NULL));
    buffer_free(&create);
    buffer_free(&add);
    return succeeded;
}

static int bind_cell(sqlite3_stmt *insert, const heapsql_cursor *row, int column)
{
    size_t size;
    const void *data;
    switch (heapsql_column_type(row, column)) {
    case HEAPSQL_INTEGER:
        return sqlite3_bind_int64(insert, column + 1, heapsql_column_integer(row, column));
    case HEAPSQL_REAL:
        return sqlite3_bind_double(insert, column + 1, heapsql_column_real(row, column));
    case HEAPSQL_TEXT:
        data = heapsql_column_text(row, column, &size);
        return sqlite3_bind_text64(insert, column + 1, data, size, SQLITE_STATIC, SQLITE_UTF8);
    case HEAPSQL_BLOB:
        data = heapsql_column_blob(row, column, &size);
        return sqlite3_bind_blob64(insert, column + 1, data ? data : "", size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(insert, column + 1);
    }
}

static int insert_row(sqlite3_stmt *insert, const heapsql_cursor *row)
{
    int code = sqlite3_reset(insert);
    int count = sqlite3_bind_parameter_count(insert);
    for (int column = 0; column < count && code == SQLITE_OK; column++)
        code = bind_cell(insert, row, column);
    return code == SQLITE_OK ? sqlite3_step(insert) : code;
}

static bool copy_table(const struct copy *copy, const char *table)
{
    sqlite3_stmt *insert = NULL;
    if (!create_table(copy, table, &insert))
        return false;
    struct buffer select = {0};
    buffer_printf(&select, "SELECT * FROM %s", table);
    if (strcmp(table, "heapsql_table") == 0)
        buffer_append_string(&select, " WHERE name IN (" EXPORTED_TABLES ")");
    if (strcmp(table, "heapsql_column") == 0)
        buffer_append_string(&select, " WHERE +table_name IN (" EXPORTED_TABLES ")");
    struct lookup rows = lookup_start(copy->handle, buffer_string(&select), NULL);
    bool succeeded = true;
    while (succeeded && lookup_next(&rows))
        succeeded = check(copy, insert_row(insert, rows.cursor));
    sqlite3_finalize(insert);
    buffer_free(&select);
    return lookup_finish(&rows) && succeeded;
}

/* `path` is an empty file. */
static bool write_database(heapsql *handle, const char *path, const char *name)
{
    struct copy copy = {.handle = handle, .name = name};
    /* No one else knows of the file, and some file systems have no locks. */
    bool succeeded = check(&copy, sqlite3_open_v2(path, &copy.db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                                                  "unix-none")) &&
                     execute(&copy, start_sql);
    struct lookup tables = lookup_start(handle, EXPORTED_TABLES, NULL);
    while (succeeded && lookup_next(&tables))
        succeeded = copy_table(&copy, lookup_text(&tables, 0));
    succeeded = lookup_finish(&tables) && succeeded && execute(&copy, "COMMIT");
    sqlite3_close(copy.db);
    return succeeded;
}

bool export_sqlite_into(heapsql *handle, struct output_file *file)
{
    if (file->temporary)
        return write_database(handle, file->temporary->path, file->name);
    int fd;
    struct temporary *staged = temporary_create(temporary_folder(), S_IRUSR | S_IWUSR, &fd);
    if (!staged) {
        console_report("%s: cannot write: %s", temporary_folder(), strerror(errno));
        return false;
    }
    bool succeeded = write_database(handle, staged->path, temporary_folder()) && output_copy(file, fd);
    (void)close(fd);
    temporary_finish(staged, NULL);
    return succeeded;
}

bool export_sqlite(heapsql *handle, struct output_place place)
{
    struct output_file file;
    bool is_whole = output_open(&file, place, FILE_DATABASE) && export_sqlite_into(handle, &file);
    return output_finish(&file, is_whole);
}
