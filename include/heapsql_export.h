/* heapsql's exports: a trace as pprof profiles, collapsed stacks, an SQLite database, a bundle or Perfetto's
 * metrics. docs/export.md describes them.
 *
 * Each takes a sealed handle. It neither sees nor changes what scripts have made there, heapsql_cancel stops
 * it, and heapsql_message says why it failed. After a failure, discard what it has written. */
#ifndef HEAPSQL_EXPORT_H
#define HEAPSQL_EXPORT_H

#include "heapsql.h"

#ifdef __cplusplus
extern "C" {
#endif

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
    const char *trace_path;         /* A regular file that is no archive. */
    const void *symbols, *mappings; /* Packets, as for heapsql_annotate. */
    size_t symbols_size, mappings_size;
    int is_public; /* Non-zero: everyone may read the files once they are unpacked. */
};

/* Writes a tar file that loads as the trace with its symbols and mappings. It loads libarchive. */
HEAPSQL_API heapsql_status heapsql_export_bundle(heapsql *h, const struct heapsql_bundle *bundle,
                                                 const struct heapsql_output *output);

typedef enum {
    HEAPSQL_METRICS_BINARY = 0,
    HEAPSQL_METRICS_TEXT = 1,
    HEAPSQL_METRICS_JSON = 2
} heapsql_metrics_encoding;

/* Writes Perfetto's TraceMetrics message with these metrics of docs/metrics.md; another name is
 * HEAPSQL_MISUSE. With a NULL `output` it only checks the names, and `h` need not be sealed. */
HEAPSQL_API heapsql_status heapsql_export_metrics(heapsql *h, const char *const *names, size_t count,
                                                  heapsql_metrics_encoding encoding,
                                                  const struct heapsql_output *output);

#ifdef __cplusplus
}
#endif

#endif
