/* One run of an export: its session, its memory, its output and its first failure.
 *
 *     heapsql_cursor *rows = hs_export_query(export, sql);
 *     while (hs_export_step(export, rows))
 *         HS_TRY(use(hs_export_text(export, rows, 0)));
 *     return hs_export_close(export, rows);
 *
 * A query's failure sticks, and makes later ones do nothing. The end of the run closes any open cursors. */
#ifndef HS_EXPORT_EXPORT_H
#define HS_EXPORT_EXPORT_H

#include "base/buffer.h"
#include "heapsql.h"

struct hs_export {
    heapsql *handle;  /* The caller's. */
    heapsql *session; /* Opened by the first query. */
    struct heapsql_output output;
    struct hs_pool pool;
    struct hs_buffer out; /* What is still to be written. */
    hs_status status;
};

typedef hs_status hs_export_fn(struct hs_export *export, const void *options);

/* Runs `work`, then flushes. On failure the handle has the message. */
heapsql_status hs_export_run(heapsql *h, hs_export_fn *work, const void *options,
                             const struct heapsql_output *output);

/* The same for work that leaves export->out alone, and checks for itself that the handle is sealed. */
heapsql_status hs_export_run_without_output(heapsql *h, hs_export_fn *work, const void *options);

hs_status hs_export_check_sealed(struct hs_export *export);

/* Copies a caller's struct that opens with its size, or NULL, over the zeroed `known`. */
hs_status hs_export_read_struct(struct hs_export *export, void *known, size_t known_size, const void *given);

/* Keeps the first failure, and returns it. Running out of memory and cancellation need no message. */
hs_status hs_export_fail(struct hs_export *export, hs_status status, const char *format, ...) HS_PRINTF(3, 4);
hs_status hs_export_cannot_write(struct hs_export *export, const char *cause);

void hs_export_warn(const struct hs_export *export, const char *message);

/* Writes bytes that are not in export->out, after those that are. */
hs_status hs_export_write(struct hs_export *export, struct hs_bytes bytes);

/* Writes export->out if enough has gathered there. */
hs_status hs_export_drain(struct hs_export *export);

hs_status hs_export_begin_file(struct hs_export *export, const char *name);

/* A cursor on the last statement. NULL after a failure. */
heapsql_cursor *hs_export_query(struct hs_export *export, const char *sql);

/* The same for SQL in a buffer, which may have failed. */
heapsql_cursor *hs_export_query_built(struct hs_export *export, struct hs_buffer *sql);

/* A parameter past the statement's last is ignored. Absent text is NULL. */
void hs_export_bind_integer(struct hs_export *export, heapsql_cursor *cursor, int parameter, int64_t value);
void hs_export_bind_text(struct hs_export *export, heapsql_cursor *cursor, int parameter,
                         struct hs_bytes text);

/* Whether there is another row. */
bool hs_export_step(struct hs_export *export, heapsql_cursor *cursor);

/* NULL reads as "". A NUL follows it. Borrowed until the next row. */
struct hs_bytes hs_export_text(struct hs_export *export, const heapsql_cursor *cursor, int column);

/* Returns the first failure. */
hs_status hs_export_close(struct hs_export *export, heapsql_cursor *cursor);

#endif
