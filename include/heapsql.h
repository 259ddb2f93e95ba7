/* heapsql: loads a heap trace and answers SQL about it.
 *
 * A handle is first loading (heapsql_feed, heapsql_load_path or heapsql_load_fd), then sealed by
 * heapsql_finish, after which it answers queries and makes reports and exports. The library never prints,
 * exits or aborts. */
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

typedef struct heapsql heapsql;               /* One thread at a time; see heapsql_open_session. */
typedef struct heapsql_cursor heapsql_cursor; /* A place in a script: one statement, and one of its rows. */

typedef enum {
    HEAPSQL_OK = 0,
    HEAPSQL_NOMEM = 1,     /* Out of memory, or past the handle's memory limit. */
    HEAPSQL_IO = 2,        /* The input or a temporary file could not be read or written. */
    HEAPSQL_FORMAT = 3,    /* The input is empty or in no format that heapsql reads. */
    HEAPSQL_SQL = 4,       /* A statement is wrong, or failed while it ran. */
    HEAPSQL_MISUSE = 5,    /* A call out of order, or a bad argument. */
    HEAPSQL_CANCELLED = 6, /* heapsql_cancel stopped the call. */
    HEAPSQL_LIMIT = 7,     /* The input is past one of the limits in docs/reference/limits.md. */
    HEAPSQL_ARCHIVE = 8,   /* It takes libarchive to unpack the input, and that cannot be loaded. */
    HEAPSQL_NOT_FOUND = 9, /* The trace has no such heap, class or dump as a report asks about. */
    HEAPSQL_ROW = 100,     /* Not a failure: heapsql_step has a row. */
    HEAPSQL_DONE = 101     /* Not a failure: there are no more rows, or no more statements. */
} heapsql_status;

/* The version of the library in use, which may be newer than HEAPSQL_VERSION. */
HEAPSQL_API const char *heapsql_version(void);

/* Handles */

typedef enum {
    HEAPSQL_STAGE_READ = 0,  /* Reading a file; counts its bytes. */
    HEAPSQL_STAGE_BUILD = 1, /* Building the tables; counts units of work. Later releases may add stages. */
    /* These come in queries and reports, and only with the option `progress_after_load`. */
    HEAPSQL_STAGE_DOMINATORS = 2,
    HEAPSQL_STAGE_PATHS = 3,
    HEAPSQL_STAGE_VALUES = 4 /* Reading strings and arrays, to find waste. */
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
    /* A folder for saved indexes, with which a large file opens at once the next time. NULL saves and reads
     * none, and "" is the user's: $HEAPSQL_CACHE, or heapsql in $XDG_CACHE_HOME. It is copied. */
    const char *cache;
    /* The most that work at once. The default is one for each core that the process may use. */
    unsigned threads;
    int progress_after_load; /* Non-zero: `progress` is also called on a querying thread, until the handle is
                                closed. */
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
 * A handle takes one file, which may be a zip or tar archive, or several with heapsql_load_paths or
 * heapsql_begin_file. The format is told from the content; see docs/reference/formats.md. Damage is not a
 * failure: it is counted in the stats table and placed in the trace_warning table. A failure is final: later
 * calls repeat it. */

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

/* Reads several files, each as after heapsql_begin_file, in an order that does not depend on that of `paths`.
 * Those of one process become the dumps of one heap. A folder stands for its regular files that are not
 * hidden, here and in heapsql_load_path. */
HEAPSQL_API heapsql_status heapsql_load_paths(heapsql *h, const char *const *paths, size_t count);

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

/* Saved indexes
 *
 * A handle with the option `cache` saves the index of a large file that is its only input, and comes by path
 * or descriptor. It does so beside its other work, and heapsql_close waits for that. No index changes an
 * answer, and no failure to save or read one is reported. `cache` below is like that option. */

/* Writes the folder's path as snprintf would. It is empty if the cache is off. */
HEAPSQL_API size_t heapsql_cache_folder(const char *cache, char *out, size_t size);

struct heapsql_saved_index {
    const char *trace; /* The path of its file. */
    uint64_t size;
    int64_t last_used; /* In nanoseconds since 1970. */
};

/* `index` is borrowed for the call. */
typedef void heapsql_saved_index_fn(void *context, const struct heapsql_saved_index *index);

/* Both remove the indexes whose file is gone or has changed, and visit the others, last used first. The
 * second removes those too; handles that use them go on. `visit` may be NULL. errno explains HEAPSQL_IO. */
HEAPSQL_API heapsql_status heapsql_cache_list(const char *cache, heapsql_saved_index_fn *visit,
                                              void *context);
HEAPSQL_API heapsql_status heapsql_cache_clear(const char *cache, heapsql_saved_index_fn *visit,
                                               void *context);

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

/* Symbols and mappings
 *
 * A set of names says where the binaries of a build are, and holds its R8 or ProGuard mappings; see
 * docs/guides/symbols.md. It belongs to no handle and can be applied to many traces. Its mappings are read
 * once, and its folders are indexed when a trace first needs them and again only after they change. */

typedef struct heapsql_names heapsql_names; /* One thread at a time. */

/* On failure *out is NULL. */
HEAPSQL_API heapsql_status heapsql_names_new(heapsql_names **out);

/* The traces that it was applied to keep their names. NULL is allowed. */
HEAPSQL_API void heapsql_names_free(heapsql_names *names);

/* Why the last failed heapsql_names_ call on it failed, without the path. Never NULL. Such a failure leaves
 * the set as it was. */
HEAPSQL_API const char *heapsql_names_message(const heapsql_names *names);

typedef enum {
    /* A folder with its subfolders, or one file. It must exist, and finding nothing is worth a warning. */
    HEAPSQL_PLACE_TREE = 0,
    HEAPSQL_PLACE_OPTIONAL_TREE = 1,
    /* A folder in which only a binary's path, its name and .build-id/XX/REST.debug are tried. */
    HEAPSQL_PLACE_USUAL_NAMES = 2,
    /* A folder of BUILD_ID.breakpad files, for binaries that are not found. */
    HEAPSQL_PLACE_BREAKPAD = 3,
    HEAPSQL_PLACE_OWN_PATHS = 4,   /* The paths in the trace. This and the next take no path. */
    HEAPSQL_PLACE_SYSTEM_DEBUG = 5 /* /usr/lib/debug, by build id. */
} heapsql_place;

/* Adds a place to look for binaries. `path` is copied. */
HEAPSQL_API heapsql_status heapsql_names_add_place(heapsql_names *names, heapsql_place kind,
                                                   const char *path);

/* Reads a mapping.txt, for one package or, if `package` is NULL or "", for all. What is no mapping is
 * HEAPSQL_FORMAT. A later mapping overrides an earlier one. */
HEAPSQL_API heapsql_status heapsql_names_add_mapping(heapsql_names *names, const char *package,
                                                     const char *path);

/* The same, from the descriptor's position to its end. The caller still owns `fd`. */
HEAPSQL_API heapsql_status heapsql_names_add_mapping_fd(heapsql_names *names, const char *package, int fd);

/* Non-zero if a file that starts with these bytes, 4,096 or more or all of it, looks like a mapping. */
HEAPSQL_API int heapsql_is_mapping(const void *start, size_t size);

/* Which binaries get a remark. */
typedef enum {
    HEAPSQL_TELL_DOUBTS = 0,  /* Those whose files were refused, are stripped or were taken on trust. */
    HEAPSQL_TELL_MISSING = 1, /* Also the first few whose frames still have no names. */
    HEAPSQL_TELL_EVERYTHING = 2
} heapsql_detail;

/* Like heapsql_annotate, with the symbols that are found for the sealed handle `h` and all the mappings. A
 * binary that is missing or damaged is no failure, and a mapping that matches nothing is a row of
 * trace_warning. The message of a failure is that of `h`. */
HEAPSQL_API heapsql_status heapsql_apply_names(heapsql *h, heapsql_names *names, heapsql_detail detail);

/* Only searches for the symbols, and leaves `h` as it is. */
HEAPSQL_API heapsql_status heapsql_find_symbols(heapsql *h, heapsql_names *names, heapsql_detail detail);

/* The calls below describe the last search, by either of those two. They give NULL past the last item. What
 * they give is borrowed until the next search, or the end of the set. */

typedef enum {
    HEAPSQL_BINARY_FOUND = 0,
    HEAPSQL_BINARY_MISSING = 1,
    HEAPSQL_BINARY_WRONG_BUILD = 2, /* A file has its name, but another build id. */
    HEAPSQL_BINARY_AMBIGUOUS = 3    /* The trace has no build id, and several builds have its name. */
} heapsql_binary_state;

/* A binary with frames that had no symbols, and what became of them. */
struct heapsql_binary {
    const char *path;     /* In the trace. */
    const char *build_id; /* In hex. If it is "", a file was looked for by name alone. */
    heapsql_binary_state state;
    const char *file;          /* Where the names came from, or the file that was refused; NULL if missing. */
    const char *file_build_id; /* Of a file that was refused, maybe ""; otherwise NULL. */
    size_t address_count, resolved_count;
    size_t nameless_count; /* Addresses that are still without any name. */
};

/* In order of path. */
HEAPSQL_API const struct heapsql_binary *heapsql_names_binary(const heapsql_names *names, size_t index);

/* A sentence for the user. */
struct heapsql_remark {
    const char *text;
    int is_warning;
};

HEAPSQL_API const struct heapsql_remark *heapsql_names_remark(const heapsql_names *names, size_t index);

/* The files that names came from: the mappings that were added by path, then those of the search. Whatever
 * shows the names should be as private as these are. */
HEAPSQL_API const char *heapsql_names_file(const heapsql_names *names, size_t index);

typedef enum {
    HEAPSQL_SYMBOL_PACKETS = 0, /* What the last search found. */
    HEAPSQL_MAPPING_PACKETS = 1 /* The whole of every mapping. They need no search. */
} heapsql_packets;

/* Writes names as a Perfetto trace, maybe empty, to append to another, put beside it in an archive or give to
 * heapsql_annotate. The bytes are borrowed until this is next called for the same kind, or the end of the
 * set. */
HEAPSQL_API heapsql_status heapsql_names_packets(heapsql_names *names, heapsql_packets kind,
                                                 const void **data, size_t *size);

/* Querying
 *
 * The language is SQLite's with the additions in docs/reference/sql.md. The heapsql_table and heapsql_column
 * tables describe what is built in. */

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
 * A request names a report of docs/reference/reports.md and holds its options. It belongs to no handle, and
 * can be used for many traces, also at once. A report is sections of typed rows, and outlives both. */

typedef struct heapsql_request heapsql_request;
typedef struct heapsql_report heapsql_report;

/* `command` is "report", "top", "why", "show", "dominators", "diff", "check", "threads" or "search"; another
 * is HEAPSQL_MISUSE. On failure *out is NULL. */
HEAPSQL_API heapsql_status heapsql_request_new(const char *command, heapsql_request **out);
HEAPSQL_API void heapsql_request_free(heapsql_request *request);

/* Sets an option, by the name of its flag and with the same text: "max-size" to "10MB". A switch takes "1" or
 * "0", and "skip" and "without" may be repeated. Three have no flag: "target" is the operand after the trace,
 * "baseline" is what to call the earlier trace, and the switch "page" adds what the HTML form draws. An
 * option that the command lacks, or a wrong value, is HEAPSQL_MISUSE. */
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

/* Like heapsql_render, for a caller that joins the reports of many traces: gives a part that is labelled with
 * options->trace, or HEAPSQL_DONE past the last. CSV and NDJSON have a part for each main list; unless
 * options->trace is NULL, it has the columns "trace" and, if it is about a heap, "dump" in front. The other
 * forms have one: in JSON an object with the key "trace", and in JUnit a testsuite element. HTML and SQL are
 * HEAPSQL_MISUSE. */
HEAPSQL_API heapsql_status heapsql_render_part(heapsql_report *report, size_t index, heapsql_form form,
                                               const struct heapsql_render_options *options,
                                               const char **text, size_t *size);

/* Printing rows
 *
 * A printer turns any number of results into one text, which the caller takes piece by piece, so that a
 * result of any size streams. It belongs to no handle. A failure is final: later calls repeat it. */

typedef struct heapsql_printer heapsql_printer;

/* A value of the cursor's current row, in its own type. Text and blobs are in `text`, and are borrowed as
 * with heapsql_column_text. */
HEAPSQL_API struct heapsql_value heapsql_column_value(const heapsql_cursor *cursor, int column);

struct heapsql_printer_options {
    size_t size;         /* sizeof this struct. New fields go last; zero means the default. */
    size_t width;        /* Of the terminal that the text is for. */
    int wide;            /* Non-zero: a table keeps its values whole, though it may not fit that. */
    size_t column_limit; /* The most cells that text in a table may take. */
    /* Non-zero: in CSV, text that a spreadsheet would take for a formula, such as =1+1, gets a ' in front. */
    int guard_formulas;
};

/* `form` is text, which is a table, Markdown, JSON, CSV or NDJSON; another is HEAPSQL_MISUSE. `options` may
 * be NULL. On failure *out is NULL. */
HEAPSQL_API heapsql_status heapsql_printer_new(heapsql_form form,
                                               const struct heapsql_printer_options *options,
                                               heapsql_printer **out);
HEAPSQL_API void heapsql_printer_free(heapsql_printer *printer);

/* A result has at least one column, and each of its rows a value for each. Nothing given is kept. */
HEAPSQL_API heapsql_status heapsql_printer_begin_result(heapsql_printer *printer, const char *const *names,
                                                        size_t count);
HEAPSQL_API heapsql_status heapsql_printer_add_row(heapsql_printer *printer,
                                                   const struct heapsql_value *values);
HEAPSQL_API heapsql_status heapsql_printer_end_result(heapsql_printer *printer);

/* Adds what ends the text, such as JSON's last bracket. If a result has not been ended, as when its query
 * failed, all that has not been taken is dropped first. */
HEAPSQL_API heapsql_status heapsql_printer_finish(heapsql_printer *printer);

/* Takes the text so far, which ends with a whole row, if it has at least `least` bytes; otherwise *size is 0.
 * It is borrowed until the next call on the printer. */
HEAPSQL_API const char *heapsql_printer_take(heapsql_printer *printer, size_t least, size_t *size);

/* Exports
 *
 * A trace as pprof profiles, collapsed stacks, an SQLite database, a bundle or Perfetto's metrics.
 * docs/reference/commands.md describes them.
 *
 * Each takes a sealed handle. It neither sees nor changes what scripts have made there, heapsql_cancel stops
 * it, and heapsql_message says why it failed. After a failure, discard what it has written. */

/* Where an export goes. The functions are called on the exporting thread, and the only call they may make on
 * the handle is heapsql_cancel. Their arguments are borrowed for the call. They return 0, or an errno value
 * that fails the export with HEAPSQL_IO. */
struct heapsql_output {
    size_t size; /* sizeof this struct. New fields go last; zero means the default. */
    void *context;
    int (*write)(void *context, const void *data, size_t size);
    /* For an export of several files: ends the last, and starts one whose `name` is safe in a path. */
    int (*begin_file)(void *context, const char *name);
    void (*warn)(void *context, const char *message); /* May be NULL. */
};

typedef enum {
    HEAPSQL_DUMPS_ONLY_KIND = 0, /* The one that the trace has. */
    HEAPSQL_DUMPS_ALLOC = 1,     /* Heap profiles. */
    HEAPSQL_DUMPS_JAVA_HEAP = 2,
    HEAPSQL_DUMPS_PERF = 3 /* CPU samples. */
} heapsql_dump_kind;

/* Which dumps to export, and what of them. Messages call the options by their flags of `heapsql convert`. */
struct heapsql_export_options {
    size_t size; /* sizeof this struct. New fields go last; zero means the default. */
    heapsql_dump_kind kind;
    int64_t pid;               /* Only this process. */
    const char *heap;          /* Only this heap of a heap profile. */
    const int64_t *timestamps; /* Only the dumps at these times. */
    size_t timestamp_count;
    int64_t dump;       /* Only this dump of each heap: 1 is the first, -1 the last. */
    int peak;           /* Non-zero: only the largest dump of each heap, whatever `dump` is. */
    int no_annotations; /* pprof: names do not end in " [jit]" and the like. */
    int total;          /* Collapsed: all that was allocated, freed or not. */
    int count;          /* Collapsed: allocations or objects, not bytes. */
};

/* Writes an uncompressed profile for each dump, as a file of its own. `options` may be NULL. It is
 * HEAPSQL_MISUSE if the trace has no data of the kind, and a warning if the other options leave no dump. */
HEAPSQL_API heapsql_status heapsql_export_pprof(heapsql *h, const struct heapsql_export_options *options,
                                                const struct heapsql_output *output);

/* Writes the last dump of each process and heap as collapsed stacks. `options` may be NULL. It is
 * HEAPSQL_MISUSE if they leave no dump. */
HEAPSQL_API heapsql_status heapsql_export_collapsed(heapsql *h, const struct heapsql_export_options *options,
                                                    const struct heapsql_output *output);

/* Copies the built-in tables to a database at `path`, which is an empty file, or else is created for its
 * owner alone. A failure leaves the place as it was. Messages give the cause without the path. */
HEAPSQL_API heapsql_status heapsql_export_sqlite(heapsql *h, const char *path);

#define HEAPSQL_BUNDLE_TRACE_NAME "trace.perfetto" /* The first file of a bundle. */

struct heapsql_bundle {
    size_t size;                    /* sizeof this struct. New fields go last; zero means the default. */
    const char *trace_path;         /* A regular file that is no archive, or the folder of a series. */
    const void *symbols, *mappings; /* Packets, as for heapsql_annotate. */
    size_t symbols_size, mappings_size;
    int is_public; /* Non-zero: everyone may read the files once they are unpacked. */
};

/* Writes a tar file that loads as the trace with its symbols and mappings. It loads libarchive. */
HEAPSQL_API heapsql_status heapsql_export_bundle(heapsql *h, const struct heapsql_bundle *bundle,
                                                 const struct heapsql_output *output);

/* Writes the HPROF dump at `fd`, which may be compressed, without its text and values, and uncompressed. It
 * reads from the descriptor's position to its end, and the caller still owns `fd`. `h` need not be sealed and
 * is not loaded: it gives the limit, progress, cancelling and the message. A damaged dump is HEAPSQL_FORMAT.
 */
HEAPSQL_API heapsql_status heapsql_redact(heapsql *h, int fd, const struct heapsql_output *output);

typedef enum {
    HEAPSQL_METRICS_BINARY = 0,
    HEAPSQL_METRICS_TEXT = 1,
    HEAPSQL_METRICS_JSON = 2
} heapsql_metrics_encoding;

/* Writes Perfetto's TraceMetrics message with these metrics of docs/reference/compatibility.md; another name
 * is HEAPSQL_MISUSE. With a NULL `output` it only checks the names, and `h` need not be sealed. */
HEAPSQL_API heapsql_status heapsql_export_metrics(heapsql *h, const char *const *names, size_t count,
                                                  heapsql_metrics_encoding encoding,
                                                  const struct heapsql_output *output);

#ifdef __cplusplus
}
#endif

#endif
