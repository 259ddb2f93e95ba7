/* Symbols and mappings
 *
 * A set of names says where the binaries of a build are, and holds its R8 or ProGuard mappings; see
 * docs/symbols.md. It belongs to no handle and can be applied to many traces. Its mappings are read once, and
 * its folders are indexed when a trace first needs them and again only after they change. */
#ifndef HEAPSQL_SYM_H
#define HEAPSQL_SYM_H

#include "heapsql.h"

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef __cplusplus
}
#endif

#endif
