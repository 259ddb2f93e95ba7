/* Copies a trace's built-in tables to a plain SQLite database, through a connection of its own. Rows arrive
 * in order of id, so every insert is an append. */
#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "export/export.h"

/* The application id is "hsql". A failed file is discarded, so it needs no journal. */
static const char start_sql[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
                                "PRAGMA application_id = 0x6873716c; PRAGMA user_version = 1";

/* The tables that are left out repeat every stack for every dump, so they can be far larger than the trace.
 */
#define EXPORTED_TABLES                                                                                      \
    "SELECT name FROM heapsql_table WHERE kind = 'table' AND name NOT IN "                                   \
    "('heap_profile_function', 'heap_profile_library', 'heap_profile_flame_tree', 'heap_graph_path_tree')"

struct copy {
    struct hs_export *export;
    sqlite3 *db;
    sqlite3_stmt *insert; /* Into the current table. */
};

static hs_status check(const struct copy *copy, int code)
{
    if (code == SQLITE_OK || code == SQLITE_DONE)
        return HS_OK;
    if (code == SQLITE_NOMEM)
        return HS_NOMEM;
    int error = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(copy->db) : 0;
    return hs_export_cannot_write(copy->export, error ? strerror(error) : sqlite3_errmsg(copy->db));
}

static hs_status execute(const struct copy *copy, const char *sql)
{
    return check(copy, sqlite3_exec(copy->db, sql, NULL, NULL, NULL));
}

static hs_status create_table(struct copy *copy, const char *table)
{
    struct hs_export *export = copy->export;
    struct hs_buffer create = hs_buffer_new(&export->pool);
    struct hs_buffer insert = hs_buffer_new(&export->pool);
    hs_buffer_format(&create, "CREATE TABLE %s (", table);
    hs_buffer_format(&insert, "INSERT INTO %s VALUES (", table);
    heapsql_cursor *columns = hs_export_query(
        export, "SELECT name, type FROM heapsql_column WHERE table_name = ?1 ORDER BY position");
    hs_export_bind_text(export, columns, 1, hs_text(table));
    for (const char *comma = ""; hs_export_step(export, columns); comma = ",") {
        struct hs_bytes name = hs_export_text(export, columns, 0);
        hs_buffer_format(&create, "%s\n  \"%s\" %s%s", comma, name.data,
                         hs_export_text(export, columns, 1).data,
                         hs_equal(name, hs_text("id")) ? " PRIMARY KEY" : "");
        hs_buffer_format(&insert, "%s?", comma);
    }
    HS_TRY(hs_export_close(export, columns));
    hs_buffer_add_text(&create, "\n)");
    hs_buffer_add_char(&insert, ')');
    const char *create_sql = hs_buffer_string(&create);
    const char *insert_sql = hs_buffer_string(&insert);
    HS_TRY(create.status);
    HS_TRY(insert.status);
    HS_TRY(execute(copy, create_sql));
    sqlite3_finalize(copy->insert);
    return check(copy, sqlite3_prepare_v2(copy->db, insert_sql, -1, &copy->insert, NULL));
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
        return data ? sqlite3_bind_text64(insert, column + 1, data, size, SQLITE_STATIC, SQLITE_UTF8)
                    : SQLITE_NOMEM;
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

static hs_status copy_table(struct copy *copy, const char *table)
{
    struct hs_export *export = copy->export;
    HS_TRY(create_table(copy, table));
    struct hs_buffer select = hs_buffer_new(&export->pool);
    hs_buffer_format(&select, "SELECT * FROM %s", table);
    if (strcmp(table, "heapsql_table") == 0)
        hs_buffer_add_text(&select, " WHERE name IN (" EXPORTED_TABLES ")");
    if (strcmp(table, "heapsql_column") == 0)
        hs_buffer_add_text(&select, " WHERE +table_name IN (" EXPORTED_TABLES ")");
    heapsql_cursor *rows = hs_export_query_built(export, &select);
    while (hs_export_step(export, rows))
        HS_TRY(check(copy, insert_row(copy->insert, rows)));
    return hs_export_close(export, rows);
}

static hs_status copy_tables(struct copy *copy, const char *path)
{
    struct hs_export *export = copy->export;
    struct hs_buffer name = hs_buffer_new(&export->pool);
    hs_buffer_format(&name, "%s%s", *path == '/' ? "" : "./", path); /* Neither ":memory:" nor a URI. */
    path = hs_buffer_string(&name);
    HS_TRY(name.status);
    /* No one else uses the file yet, and some file systems have no locks. */
    HS_TRY(check(copy,
                 sqlite3_open_v2(path, &copy->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none")));
    HS_TRY(execute(copy, start_sql));
    heapsql_cursor *tables = hs_export_query(export, EXPORTED_TABLES);
    while (hs_export_step(export, tables))
        HS_TRY(copy_table(copy, (const char *)hs_export_text(export, tables, 0).data));
    HS_TRY(hs_export_close(export, tables));
    return execute(copy, "COMMIT");
}

/* Makes sure that `path` is an empty file. */
static hs_status claim(struct hs_export *export, const char *path, bool *is_new)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    *is_new = fd >= 0;
    if (*is_new) {
        close(fd);
        return HS_OK;
    }
    struct stat file;
    if (errno != EEXIST || stat(path, &file) != 0)
        return hs_export_cannot_write(export, strerror(errno));
    return S_ISREG(file.st_mode) && !file.st_size
               ? HS_OK
               : hs_export_cannot_write(export, "it exists, and is not an empty file");
}

static hs_status write_database(struct hs_export *export, const void *path)
{
    HS_TRY(hs_export_check_sealed(export));
    if (!path)
        return hs_export_fail(export, HS_MISUSE, "the path is a null pointer");
    bool is_new;
    HS_TRY(claim(export, path, &is_new));
    struct copy copy = {.export = export};
    hs_status status = copy_tables(&copy, path);
    sqlite3_finalize(copy.insert);
    sqlite3_close(copy.db);
    if (status != HS_OK)
        (void)(is_new ? unlink(path) : truncate(path, 0));
    return status;
}

heapsql_status heapsql_export_sqlite(heapsql *h, const char *path)
{
    return hs_export_run_without_output(h, write_database, path);
}
