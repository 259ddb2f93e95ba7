/* heapsql_load: loads a handle as any caller would, and then moves its tables to the host's connection. */
#include "extension/interrupt.h"
#include "extension/options.h"

struct load {
    const char *path; /* NULL if the trace is the blob itself. */
    sqlite3_value *blob;
    struct hs_pool pool;
    HS_ARRAY(const char *) paths; /* That one, and the further files of a series. */
    const char *name;             /* NULL for the connection's own trace. */
    heapsql_names *names;         /* NULL without symbols and mappings. */
    heapsql *handle;
    struct hs_watch watch;
};

static bool add_path(sqlite3_context *context, struct load *load, const char *path)
{
    if (!load->path) {
        hs_fail_call(context, HEAPSQL_MISUSE, "heapsql_load: 'files' goes with a path, not with a blob");
        return false;
    }
    char *copy = hs_alloc(&load->pool, strlen(path) + 1, 1);
    if (copy && HS_PUSH(&load->pool, &load->paths, memcpy(copy, path, strlen(path) + 1)) == HS_OK)
        return true;
    sqlite3_result_error_nomem(context);
    return false;
}

static bool take_option(sqlite3_context *context, struct hs_option option, void *data)
{
    struct load *load = data;
    if (strcmp(option.name, "files") == 0 && !option.key)
        return add_path(context, load, option.value);
    bool is_mapping = strcmp(option.name, "mapping") == 0;
    if (!is_mapping && (strcmp(option.name, "symbols") != 0 || option.key)) {
        hs_fail_call(
            context, HEAPSQL_MISUSE,
            "heapsql_load: the options are 'symbols' and 'files', with paths, and 'mapping'; not this '%s'",
            option.name);
        return false;
    }
    heapsql_status status = load->names ? HEAPSQL_OK : heapsql_names_new(&load->names);
    if (status == HEAPSQL_OK)
        status = is_mapping ? heapsql_names_add_mapping(load->names, option.key, option.value)
                            : heapsql_names_add_place(load->names, HEAPSQL_PLACE_TREE, option.value);
    if (status != HEAPSQL_OK)
        hs_fail_call(context, status, "heapsql_load: %s: %s", option.value,
                     heapsql_names_message(load->names));
    return status == HEAPSQL_OK;
}

static void on_progress(void *watch, heapsql_stage stage, uint64_t done, uint64_t total)
{
    (void)stage, (void)done, (void)total;
    hs_cancel_if_interrupted(watch);
}

static heapsql_status read_input(const struct load *load)
{
    if (load->path)
        heapsql_load_paths(load->handle, load->paths.at, load->paths.count);
    else
        heapsql_feed(load->handle, sqlite3_value_blob(load->blob), (size_t)sqlite3_value_bytes(load->blob));
    return heapsql_finish(load->handle); /* It repeats an earlier failure. */
}

static heapsql_status apply_names(heapsql *handle, void *names)
{
    return heapsql_apply_names(handle, names, HEAPSQL_TELL_DOUBTS);
}

static heapsql_status read_trace(sqlite3 *host, struct load *load)
{
    /* A report's assertions run out of sight of the host's authorizer, so they get no files. */
    struct heapsql_options options = {.size = sizeof options,
                                      .progress = on_progress,
                                      .progress_context = &load->watch,
                                      .forbid_files = true,
                                      .cache = ""};
    heapsql_status status = heapsql_open(&options, &load->handle);
    if (status != HEAPSQL_OK)
        return status;
    status = hs_begin_watch(&load->watch, host, load->handle) ? read_input(load) : HEAPSQL_CANCELLED;
    hs_end_watch(&load->watch);
    load->handle->env.progress = NULL;
    return status == HEAPSQL_OK && load->names ? hs_call_watched(host, load->handle, apply_names, load->names)
                                               : status;
}

/* The first line is about damage, and each further one is a warning about the names. */
static heapsql_status report_health(sqlite3_context *context, const struct load *load)
{
    static const char sql[] =
        "SELECT ifnull('damaged: ' || group_concat(name || ifnull('[' || idx || ']', '') || ': ' || value, "
        "', '), 'ok') FROM trace_damage UNION ALL "
        "SELECT message FROM trace_warning WHERE ? AND stat_name = 'deobfuscation_mapping_unused'";
    static const char separator[] = "\nwarning: ";
    struct hs_pool pool = hs_pool_new(&load->handle->unlimited);
    struct hs_buffer health = hs_buffer_new(&pool);
    heapsql_cursor *cursor;
    heapsql_status status = heapsql_query(load->handle, sql, &cursor);
    if (status == HEAPSQL_OK)
        status = heapsql_bind_integer(cursor, 1, load->names != NULL);
    while ((status == HEAPSQL_OK || status == HEAPSQL_ROW) &&
           (status = heapsql_step(cursor)) == HEAPSQL_ROW) {
        const char *line = heapsql_column_text(cursor, 0, NULL);
        if (line)
            hs_buffer_format(&health, "%s%s", health.bytes.count ? separator : "", line);
        else
            status = HEAPSQL_NOMEM;
    }
    heapsql_cursor_close(cursor);
    const struct heapsql_remark *remark;
    for (size_t i = 0; (remark = heapsql_names_remark(load->names, i)); i++)
        hs_buffer_format(&health, "%s%s", separator, remark->text);
    sqlite3_result_text(context, hs_buffer_string(&health), -1, SQLITE_TRANSIENT);
    hs_pool_clear(&pool);
    return status == HEAPSQL_DONE ? (heapsql_status)health.status : status;
}

/* Takes over the handle. After a failure, some of its tables may be on the connection. */
static hs_status join(struct hs_loaded_traces *loaded, sqlite3 *host, heapsql *handle, const char *name)
{
    if (name) {
        handle->attached_name = hs_handle_keep_text(handle, name);
        if (!handle->attached_name) {
            heapsql_close(handle);
            return HS_NOMEM;
        }
        handle->next_attached = loaded->named;
    }
    *(name ? &loaded->named : &loaded->trace) = handle;
    if (loaded->trace)
        loaded->trace->next_attached = loaded->named;
    hs_database_close(&handle->database);
    hs_status status = hs_database_join(&handle->database, host, &handle->store, handle->attached_name);
    for (heapsql *guest = loaded->named; guest && loaded->trace; guest = guest->next_attached)
        guest->database.owner = &loaded->trace->database;
    return status;
}

static void load_trace(sqlite3_context *context, struct load *load)
{
    struct hs_loaded_traces *loaded = sqlite3_user_data(context);
    sqlite3 *host = sqlite3_context_db_handle(context);
    heapsql_status status = read_trace(host, load);
    if (status == HEAPSQL_OK)
        status = report_health(context, load);
    const char *refusal = load->name ? hs_refuse_attached_name(loaded->named, load->name) : NULL;
    if (status != HEAPSQL_OK) {
        hs_fail_call(context, status, "heapsql_load: %s: %s", load->path ? load->path : "the blob",
                     heapsql_message(load->handle));
        heapsql_close(load->handle);
    } else if (refusal) {
        hs_fail_call(context, status, "heapsql_load: %s: %s", load->name, refusal);
        heapsql_close(load->handle);
    } else if (join(loaded, host, load->handle, load->name) != HS_OK) {
        sqlite3_result_error_nomem(context);
    }
}

void hs_call_load(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const struct hs_loaded_traces *loaded = sqlite3_user_data(context);
    struct hs_env env;
    hs_env_init(&env, 0);
    struct load load = {.blob = arguments[0], .pool = hs_pool_new(&env)};
    if (sqlite3_value_type(load.blob) != SQLITE_BLOB &&
        !(load.path =
              hs_text_argument(context, load.blob, "heapsql_load: the trace must be a path or a blob")))
        return;
    /* NULL only holds the name's place before the options. */
    bool has_name = count == 2 || (count > 2 && sqlite3_value_type(arguments[1]) != SQLITE_NULL);
    if (has_name &&
        !(load.name = hs_text_argument(context, arguments[1], "heapsql_load: the name must be text")))
        return;
    if (!load.name && loaded->trace)
        sqlite3_result_error(context,
                             "heapsql_load: this connection has a trace already; open another connection, or "
                             "call heapsql_load(trace, 'b') to see this one as b_TABLE",
                             -1);
    else if ((!load.path || add_path(context, &load, load.path)) &&
             (count < 3 || hs_read_options(context, "heapsql_load", arguments[2], take_option, &load)))
        load_trace(context, &load);
    heapsql_names_free(load.names);
    hs_pool_clear(&load.pool);
}
