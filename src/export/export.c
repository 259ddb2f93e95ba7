#include "export/export.h"

#include "api/handle.h"

enum { DRAIN_SIZE = 256 << 10 };

hs_status hs_export_fail(struct hs_export *export, hs_status status, const char *format, ...)
{
    if (export->status != HS_OK)
        return export->status;
    struct hs_buffer *message = hs_buffer_reset(&export->handle->long_message);
    va_list values;
    va_start(values, format);
    hs_buffer_vformat(message, format, values);
    va_end(values);
    const char *text = hs_buffer_string(message);
    export->status = message->status == HS_OK ? status : HS_NOMEM;
    hs_handle_fail(export->handle, (heapsql_status) export->status,
                   message->status == HS_OK ? text : "out of memory");
    return export->status;
}

hs_status hs_export_cannot_write(struct hs_export *export, const char *cause)
{
    return hs_export_fail(export, HS_IO, "cannot write: %s", cause);
}

/* Keeps a failure that may have no message yet. */
static hs_status keep(struct hs_export *export, hs_status status)
{
    if (status == HS_OK || export->status != HS_OK)
        return export->status;
    return hs_export_fail(export, status, "%s", hs_env_explain(export->pool.env, status));
}

hs_status hs_export_check_sealed(struct hs_export *export)
{
    return export->status = (hs_status)hs_handle_check_sealed(export->handle);
}

hs_status hs_export_read_struct(struct hs_export *export, void *known, size_t known_size, const void *given)
{
    if (!given)
        return HS_OK;
    size_t size = *(const size_t *)given;
    if (size < sizeof size)
        return hs_export_fail(export, HS_MISUSE, "set the size of each struct to its sizeof");
    memcpy(known, given, HS_MIN(size, known_size));
    return HS_OK;
}

void hs_export_warn(const struct hs_export *export, const char *message)
{
    if (export->output.warn)
        export->output.warn(export->output.context, message);
}

/* A cancelled caller may well refuse to write. */
static hs_status heed_output(struct hs_export *export, int error)
{
    HS_TRY(hs_check_cancelled(export->pool.env));
    return error ? hs_export_cannot_write(export, strerror(error)) : HS_OK;
}

static hs_status hand_over(struct hs_export *export, struct hs_bytes bytes)
{
    if (!bytes.size)
        return HS_OK;
    return heed_output(export, export->output.write(export->output.context, bytes.data, bytes.size));
}

static hs_status flush(struct hs_export *export)
{
    HS_TRY(export->status);
    HS_TRY(export->out.status);
    HS_TRY(hand_over(export, hs_buffer_bytes(&export->out)));
    hs_buffer_reset(&export->out);
    return HS_OK;
}

hs_status hs_export_write(struct hs_export *export, struct hs_bytes bytes)
{
    HS_TRY(flush(export));
    return hand_over(export, bytes);
}

hs_status hs_export_drain(struct hs_export *export)
{
    return export->out.bytes.count < DRAIN_SIZE ? export->out.status : flush(export);
}

hs_status hs_export_begin_file(struct hs_export *export, const char *name)
{
    HS_TRY(flush(export));
    return heed_output(export, export->output.begin_file(export->output.context, name));
}

heapsql_status hs_export_run_without_output(heapsql *h, hs_export_fn *work, const void *options)
{
    if (!h)
        return HEAPSQL_MISUSE;
    if (h->state == HS_SEALED)
        hs_handle_begin_work(h);
    struct hs_export export = {.handle = h, .pool = hs_pool_new(&h->env)};
    export.out = hs_buffer_new(&export.pool);
    keep(&export, work(&export, options));
    heapsql_close(export.session);
    hs_pool_clear(&export.pool);
    return (heapsql_status) export.status;
}

struct task {
    hs_export_fn *work;
    const void *options;
    const struct heapsql_output *output;
};

static hs_status run_task(struct hs_export *export, const void *given)
{
    const struct task *task = given;
    HS_TRY(hs_export_check_sealed(export));
    HS_TRY(hs_export_read_struct(export, &export->output, sizeof export->output, task->output));
    if (!export->output.write)
        return hs_export_fail(export, HS_MISUSE, "the output has no write function");
    HS_TRY(task->work(export, task->options));
    return flush(export);
}

heapsql_status hs_export_run(heapsql *h, hs_export_fn *work, const void *options,
                             const struct heapsql_output *output)
{
    return hs_export_run_without_output(h, run_task, &(struct task){work, options, output});
}

/* Whether the run may go on after a call that `h` answered with `status`. */
static bool check(struct hs_export *export, const heapsql *h, heapsql_status status)
{
    if (status != HEAPSQL_OK && status != HEAPSQL_ROW && status != HEAPSQL_DONE)
        hs_export_fail(export, (hs_status)status, "%s", heapsql_message(h));
    return export->status == HS_OK;
}

heapsql_cursor *hs_export_query(struct hs_export *export, const char *sql)
{
    if (export->status == HS_OK && !export->session)
        export->status = (hs_status)hs_handle_open_private(export->handle, export->handle, &export->session);
    if (export->status != HS_OK)
        return NULL;
    heapsql_cursor *cursor;
    heapsql_status status = heapsql_query_named(export->session, "export", sql, &cursor);
    while (check(export, export->session, status) && !heapsql_is_last_statement(cursor))
        status = heapsql_next_statement(cursor);
    return export->status == HS_OK ? cursor : NULL;
}

heapsql_cursor *hs_export_query_built(struct hs_export *export, struct hs_buffer *sql)
{
    const char *text = hs_buffer_string(sql);
    keep(export, sql->status);
    return hs_export_query(export, text);
}

void hs_export_bind_integer(struct hs_export *export, heapsql_cursor *cursor, int parameter, int64_t value)
{
    if (parameter <= heapsql_parameter_count(cursor))
        check(export, export->session, heapsql_bind_integer(cursor, parameter, value));
}

void hs_export_bind_text(struct hs_export *export, heapsql_cursor *cursor, int parameter,
                         struct hs_bytes text)
{
    if (text.data && parameter <= heapsql_parameter_count(cursor))
        check(export, export->session,
              heapsql_bind_text(cursor, parameter, (const char *)text.data, text.size));
}

bool hs_export_step(struct hs_export *export, heapsql_cursor *cursor)
{
    if (export->status != HS_OK)
        return false;
    heapsql_status status = heapsql_step(cursor);
    return check(export, export->session, status) && status == HEAPSQL_ROW;
}

struct hs_bytes hs_export_text(struct hs_export *export, const heapsql_cursor *cursor, int column)
{
    if (heapsql_column_type(cursor, column) == HEAPSQL_NULL)
        return hs_text("");
    size_t size;
    const char *text = heapsql_column_text(cursor, column, &size);
    if (!text)
        keep(export, HS_NOMEM);
    return text ? hs_bytes_at(text, size) : hs_text("");
}

hs_status hs_export_close(struct hs_export *export, heapsql_cursor *cursor)
{
    heapsql_cursor_close(cursor);
    return export->status;
}
