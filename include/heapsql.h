/* heapsql: loads a heap trace and answers SQL about it.
 *
 * A handle is first loading (heapsql_feed, heapsql_load_path or heapsql_load_fd), then sealed by
 * heapsql_finish, after which it answers queries. The library never prints, exits or aborts. */
#ifndef HEAPSQL_H
#define HEAPSQL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define HEAPSQL_API __attribute__((visibility("default")))
#else
#define HEAPSQL_API
#endif

#define HEAPSQL_VERSION "0.1.0"

typedef struct heapsql heapsql;               /* One thread at a time; separate handles share nothing. */
typedef struct heapsql_cursor heapsql_cursor; /* A place in a script: one statement, and one of its rows. */

typedef enum {
    HEAPSQL_OK = 0,
    HEAPSQL_NOMEM = 1,     /* Out of memory, or past the handle's memory limit. */
    HEAPSQL_IO = 2,        /* The input or a temporary file could not be read or written. */
    HEAPSQL_FORMAT = 3,    /* The input is empty or in no format that heapsql reads. */
    HEAPSQL_SQL = 4,       /* A statement is wrong, or failed while it ran. */
    HEAPSQL_MISUSE = 5,    /* A call out of order, or a bad argument. */
    HEAPSQL_CANCELLED = 6, /* heapsql_cancel stopped the call. */
    HEAPSQL_LIMIT = 7,     /* The input is past one of the limits in docs/limits.md. */
    HEAPSQL_ARCHIVE = 8,   /* It takes libarchive to unpack the input, and that cannot be loaded. */
    HEAPSQL_NOT_FOUND = 9, /* The trace has no such heap, class or dump as a report asks about. */
    HEAPSQL_ROW = 100,     /* Not a failure: heapsql_step has a row. */
    HEAPSQL_DONE = 101     /* Not a failure: there are no more rows, or no more statements. */
} heapsql_status;

/* The version of the library in use, which may be newer than HEAPSQL_VERSION. */
HEAPSQL_API const char *heapsql_version(void);

/* Handles */

typedef enum {
    HEAPSQL_STAGE_READ = 0, /* Reading a file; counts its bytes. */
    HEAPSQL_STAGE_BUILD = 1 /* Building the tables; counts units of work. Later releases may add stages. */
} heapsql_stage;

/* Called on the loading thread, up to thousands of times a second. `total` is 0 when it is unknown. The
 * only call it may make on the handle is heapsql_cancel. */
typedef void heapsql_progress_fn(void *context, heapsql_stage stage, uint64_t done, uint64_t total);

/* How wide a JVM's references were. Its HPROF dump does not say, and object sizes depend on it. */
typedef enum {
    HEAPSQL_JVM_REFERENCES_INFERRED = 0,
    HEAPSQL_JVM_REFERENCES_COMPRESSED = 1, /* 4 bytes. */
    HEAPSQL_JVM_REFERENCES_WIDE = 2        /* 8 bytes. */
} heapsql_jvm_references;

struct heapsql_options {
    size_t size;           /* sizeof this struct. New fields go last; zero means the default. */
    uint64_t memory_limit; /* Bytes for loading, tables, indexes and queries, with SQLite's own. */
    heapsql_progress_fn *progress;
    void *progress_context;
    heapsql_jvm_references jvm_references;
    int forbid_files; /* Non-zero: no SQL can read or write a file, as with ATTACH or VACUUM INTO. */
};

/* `options` may be NULL. On failure *out is NULL and there is nothing to close. */
HEAPSQL_API heapsql_status heapsql_open(const struct heapsql_options *options, heapsql **out);

/* Frees the handle and any of its cursors that are still open. NULL is allowed. */
HEAPSQL_API void heapsql_close(heapsql *h);

/* Why the last failed call on `h` or one of its cursors failed. Never NULL. It may have several lines and
 * may quote the SQL or the trace. Borrowed until the next call on `h` or one of its cursors. */
HEAPSQL_API const char *heapsql_message(const heapsql *h);

/* Makes the load or the queries under way fail with HEAPSQL_CANCELLED. A cancelled load is a failed load;
 * a cancelled query leaves the tables usable, and the next heapsql_query starts afresh. Safe to call from
 * another thread or a signal handler while the handle is open. */
HEAPSQL_API void heapsql_cancel(heapsql *h);

/* Loading
 *
 * A handle takes one file, which may be a zip or tar archive, or several with heapsql_begin_file. The format
 * is told from the content; see docs/formats.md. Damage is not a failure: it is counted in the stats table
 * and placed in the trace_warning table. A failure is final: later calls repeat it. */

/* Ends the current file, if there is one, and starts another, whose bytes come from one of the three calls
 * below. All files share the tables, and the symbols and mappings in any of them apply to all. Messages call
 * the file `name`, which is copied. It counts as cut off if it has fewer than `size` bytes; 0 is unknown.
 * Such a file is skipped with a warning if it cannot be read; heapsql_finish fails if all files are. */
HEAPSQL_API heapsql_status heapsql_begin_file(heapsql *h, const char *name, uint64_t size);

/* Takes the next bytes of the file, cut anywhere; `data` is not kept. An HPROF dump, a profile over 4 MiB and
 * a trace's heap data past the first 32 MiB go to an unnamed file under $TMPDIR. */
HEAPSQL_API heapsql_status heapsql_feed(heapsql *h, const void *data, size_t size);

/* Reads a whole file or named pipe. A file must not change until heapsql_finish returns, and an HPROF dump
 * not while its values are queried. Messages give the cause without the path. */
HEAPSQL_API heapsql_status heapsql_load_path(heapsql *h, const char *path);

/* Like heapsql_load_path, from the descriptor's position to its end. The caller still owns `fd`. */
HEAPSQL_API heapsql_status heapsql_load_fd(heapsql *h, int fd);

typedef enum {
    HEAPSQL_PLAIN = 0, /* Also for files that are given with heapsql_begin_file. */
    HEAPSQL_COMPRESSED = 1,
    HEAPSQL_ARCHIVED = 2 /* Compressed or not. */
} heapsql_packing;

/* How the input is packed, as far as its bytes have shown. That is all known after heapsql_finish, even if it
 * failed. */
HEAPSQL_API heapsql_packing heapsql_input_packing(const heapsql *h);

/* Builds the tables and seals the handle. With no input at all the tables are empty. */
HEAPSQL_API heapsql_status heapsql_finish(heapsql *h);

/* Changing a sealed handle
 *
 * These are HEAPSQL_MISUSE while a cursor is open. */

/* Drops what scripts have made and included. The trace, the packages and attached handles stay. */
HEAPSQL_API heapsql_status heapsql_reset(heapsql *h);

/* Resets the handle, and applies the symbol and deobfuscation packets of `trace`, which is whole and not
 * compressed. Its other packets are skipped. After a failure some may have applied. */
HEAPSQL_API heapsql_status heapsql_annotate(heapsql *h, const void *trace, size_t size);

/* Shows the built-in tables and table functions of the sealed handle `other` as `name`_TABLE, for joins
 * across traces. `name` is letters and digits. On success `h` owns `other`, and the caller must not use or
 * close it. */
HEAPSQL_API heapsql_status heapsql_attach(heapsql *h, const char *name, heapsql *other);

/* Opens another sealed handle on the trace of the sealed handle `h`, for another thread. It starts with the
 * options, packages and attached traces of `h`, and has its own tables, message and cancel flag. What either
 * works out about the trace, such as its dominators, is worked out once. The trace is freed when the last of
 * its handles is closed, and until then heapsql_annotate is HEAPSQL_MISUSE. On failure *out is NULL. */
HEAPSQL_API heapsql_status heapsql_open_session(heapsql *h, heapsql **out);

/* Querying
 *
 * The language is SQLite's with the additions in docs/dialect.md. The heapsql_table and heapsql_column tables
 * describe what is built in. */

/* Adds modules for INCLUDE PERFETTO MODULE to a sealed handle: texts[i] is the SQL of `package`.names[i]. All
 * are copied, and none is parsed until it is included. A package of the same name, built in or not, is
 * HEAPSQL_MISUSE unless `replace` is non-zero; so is one whose name is a dotted prefix of the other's. */
HEAPSQL_API heapsql_status heapsql_add_sql_package(heapsql *h, const char *package, const char *const *names,
                                                   const char *const *texts, size_t count, int replace);

/* Opens a cursor before the first row of the first statement of `sql`, which is copied. Text without a
 * statement is an error. On failure *out is NULL. Several cursors may be open at once. */
HEAPSQL_API heapsql_status heapsql_query(heapsql *h, const char *sql, heapsql_cursor **out);

/* Like heapsql_query; error messages call the text `name`, such as the file it came from. */
HEAPSQL_API heapsql_status heapsql_query_named(heapsql *h, const char *name, const char *sql,
                                               heapsql_cursor **out);

/* Runs the current statement to its next row: HEAPSQL_ROW, HEAPSQL_DONE or a failure. A failure ends the
 * script: later calls on the cursor repeat it. */
HEAPSQL_API heapsql_status heapsql_step(heapsql_cursor *cursor);

/* Moves to the next statement: HEAPSQL_OK, HEAPSQL_DONE after the last one, or a failure. A current
 * statement that changes something is first run to its end; one that only reads is dropped. */
HEAPSQL_API heapsql_status heapsql_next_statement(heapsql_cursor *cursor);

/* Where the current statement ends in the cursor's text, in bytes: at its semicolon, or at the text's end. */
HEAPSQL_API size_t heapsql_statement_end(const heapsql_cursor *cursor);

/* Non-zero if no statement follows the current one. */
HEAPSQL_API int heapsql_is_last_statement(const heapsql_cursor *cursor);

/* Statements that were not reached do not run. NULL is allowed. */
HEAPSQL_API void heapsql_cursor_close(heapsql_cursor *cursor);

/* Non-zero if `sql` ends with a whole statement and its semicolon, so that a prompt can run it. */
HEAPSQL_API int heapsql_is_complete(const char *sql);

/* Parameters of the current statement count from 1 and are NULL until bound. Bind them before its first
 * step. Bytes are copied. */
HEAPSQL_API heapsql_status heapsql_bind_integer(heapsql_cursor *cursor, int parameter, int64_t value);
HEAPSQL_API heapsql_status heapsql_bind_real(heapsql_cursor *cursor, int parameter, double value);
HEAPSQL_API heapsql_status heapsql_bind_text(heapsql_cursor *cursor, int parameter, const char *text,
                                             size_t size);
HEAPSQL_API heapsql_status heapsql_bind_blob(heapsql_cursor *cursor, int parameter, const void *data,
                                             size_t size);

/* The highest number of a parameter in the current statement. */
HEAPSQL_API int heapsql_parameter_count(const heapsql_cursor *cursor);

/* As it is written, such as ":size". NULL for a bare "?", or if there is no such parameter. Borrowed until
 * the cursor next moves or is closed. */
HEAPSQL_API const char *heapsql_parameter_name(const heapsql_cursor *cursor, int parameter);

typedef enum {
    HEAPSQL_NULL = 0,
    HEAPSQL_INTEGER = 1,
    HEAPSQL_REAL = 2,
    HEAPSQL_TEXT = 3,
    HEAPSQL_BLOB = 4
} heapsql_type;

/* Columns count from 0. A statement without a result, such as CREATE TABLE, has none. Nor has a
 * SELECT that is run for its effects: one of only suppress_query_output, or of a call such as import(). */
HEAPSQL_API int heapsql_column_count(const heapsql_cursor *cursor);

/* NULL if there is no such column. Borrowed until the cursor next moves or is closed. */
HEAPSQL_API const char *heapsql_column_name(const heapsql_cursor *cursor, int column);

/* Values of the current row. Asking for another type than the value has converts it as CAST does, after
 * which its type is unspecified. A missing row or column reads as NULL: 0, or a null pointer. */
HEAPSQL_API heapsql_type heapsql_column_type(const heapsql_cursor *cursor, int column);
HEAPSQL_API int64_t heapsql_column_integer(const heapsql_cursor *cursor, int column);
HEAPSQL_API double heapsql_column_real(const heapsql_cursor *cursor, int column);

/* Text ends with a NUL that *size does not count. It is as the trace had it: it need not be valid UTF-8
 * and may hold NULs. `size` may be NULL. Borrowed until the cursor next moves or is closed. */
HEAPSQL_API const char *heapsql_column_text(const heapsql_cursor *cursor, int column, size_t *size);
HEAPSQL_API const void *heapsql_column_blob(const heapsql_cursor *cursor, int column, size_t *size);

/* Reports
 *
 * A request names one of the reports in docs/reports.md and holds its options. It belongs to no handle, and
 * can be used for many traces, also at once. A report is sections of typed rows, and outlives both. */

typedef struct heapsql_request heapsql_request;
typedef struct heapsql_report heapsql_report;

/* `command` is "report", "top", "why", "diff" or "check"; another is HEAPSQL_MISUSE. On failure *out is NULL.
 */
HEAPSQL_API heapsql_status heapsql_request_new(const char *command, heapsql_request **out);
HEAPSQL_API void heapsql_request_free(heapsql_request *request);

/* Sets an option, by the name of its flag and with the same text: "max-size" to "10MB". A switch takes "1" or
 * "0", and "skip" may be repeated. Three have no flag: "target" is what `why` asks about, "baseline" is what
 * to call the earlier trace, and the switch "page" adds what the HTML form draws. An option that the command
 * lacks, or a wrong value, is HEAPSQL_MISUSE. */
HEAPSQL_API heapsql_status heapsql_request_set(heapsql_request *request, const char *option,
                                               const char *value);

/* Adds the contents of a file for "assert" or "suppressions". Results call it `name`. Both are copied. */
HEAPSQL_API heapsql_status heapsql_request_add(heapsql_request *request, const char *option, const char *name,
                                               const char *text);

/* HEAPSQL_MISUSE if the options do not go together. It need not be called, but can be before a long load. */
HEAPSQL_API heapsql_status heapsql_request_check(heapsql_request *request);

/* Why the last failed call on it failed. Never NULL. */
HEAPSQL_API const char *heapsql_request_message(const heapsql_request *request);

/* Answers a request about the sealed handle `h`, whose tables it leaves alone. The earlier trace for `diff`
 * and `check` is `before`; if that is NULL, the attached trace that "baseline" names, or without that option
 * the trace itself. On failure *out is NULL, and the message of `h` says why. A check that fails is no
 * failure. */
HEAPSQL_API heapsql_status heapsql_make_report(heapsql *h, heapsql *before, const heapsql_request *request,
                                               heapsql_report **out);
HEAPSQL_API void heapsql_report_free(heapsql_report *report);

/* That of `heapsql check`: 0, 2 or 3. It is 0 for the other reports. */
HEAPSQL_API int heapsql_report_exit_code(const heapsql_report *report);

typedef enum {
    HEAPSQL_FORM_TEXT = 0,
    HEAPSQL_FORM_MARKDOWN = 1,
    HEAPSQL_FORM_JSON = 2,
    HEAPSQL_FORM_CSV = 3, /* Only the main lists, like the next. */
    HEAPSQL_FORM_NDJSON = 4,
    HEAPSQL_FORM_JUNIT = 5, /* Only of `check`. */
    HEAPSQL_FORM_HTML = 6,  /* A whole page. Without the option "page" it has no flame graph. */
    HEAPSQL_FORM_SQL = 7    /* The queries behind it. */
} heapsql_form;

struct heapsql_render_options {
    size_t size;       /* sizeof this struct. New fields go last; zero means the default. */
    const char *trace; /* What JUnit and HTML call the trace. */
    size_t width;      /* Of the terminal that text is for. */
    int wide;          /* Non-zero: paths, stacks and names are never shortened. */
};

/* Gives text that ends with a NUL, which *size does not count. `options` and `size` may be NULL. It is
 * borrowed until the next call of this on the report, or its end. */
HEAPSQL_API heapsql_status heapsql_render(heapsql_report *report, heapsql_form form,
                                          const struct heapsql_render_options *options, const char **text,
                                          size_t *size);

/* One step of a root path, from the root on; or one frame of a stack, from the innermost on. */
struct heapsql_path_step {
    int64_t id;       /* In heap_graph_object or stack_profile_callsite; -1 for a step that is neither. */
    const char *text; /* As people read it: "a.Cache.entries", or "load (main.c:12)". */
    const char *name; /* Its class or function alone, without parameters. */
};

struct heapsql_value {
    heapsql_type type;
    int64_t integer;
    double real;
    const char *text; /* Also for a path or stack, whose steps it joins. It ends with a NUL. */
    size_t size;      /* Of `text`. */
    const struct heapsql_path_step *steps;
    size_t step_count;
};

struct heapsql_section {
    /* As in the JSON form. NULL for a section of at most one row, whose columns are keys there. */
    const char *key;
    const char *heading; /* "" if it has none. */
    /* The section that says which heap it is about, maybe itself; NULL if it is about the trace. */
    const struct heapsql_section *heap;
    size_t column_count, row_count;
    const char *const *column_names;
    const struct heapsql_value *values; /* Row by row. */
    int64_t rows_not_shown;
};

/* NULL past the last. It is borrowed until the report's end, as is all that it points to. */
HEAPSQL_API const struct heapsql_section *heapsql_report_section(const heapsql_report *report, size_t index);

#ifdef __cplusplus
}
#endif

#endif
