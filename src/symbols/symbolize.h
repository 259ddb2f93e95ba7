/* Names the native frames of a loaded trace from ELF files on this machine. The result is ordinary symbol
 * packets, to be appended to the trace's file or given to heapsql_annotate. Nothing here prints.
 *
 * A Perfetto trace's rel_pc is an address in the ELF file, inside the call instruction. Its mapping's
 * load_bias is p_vaddr - p_offset of the executable segment; if it is less, the rest is added to rel_pc. */
#ifndef HS_SYMBOLS_SYMBOLIZE_H
#define HS_SYMBOLS_SYMBOLIZE_H

#include "base/buffer.h"

#include <heapsql.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct symbol_place {
    const char *path; /* A folder or one file. */
    bool is_probed;   /* Try only the usual names in the folder, instead of every file under it. */
};

struct symbol_search {
    const struct symbol_place *places;
    size_t place_count;
    bool tries_own_paths;    /* The paths that the trace gives for its mappings. */
    bool tries_system_debug; /* SYSTEM_DEBUG_FOLDER. */
    const char
        *breakpad_folder; /* Holds BUILD_ID.breakpad files, for binaries that are not found. Or NULL. */
};

/* A binary with frames that had no symbols, and what became of them. */
struct symbolized_binary {
    const char *path;     /* In the trace. */
    const char *build_id; /* In hex. If it is "", a file was looked for by name alone. */
    const char *file;     /* Where the names came from; NULL if nothing was found. */
    /* If nothing was found, a file of the same name, or NULL. It has another build id or, if the trace has
     * none, is one of several builds. */
    const char *wrong_file;
    const char *wrong_build_id;
    uint32_t address_count, resolved_count;
    uint32_t nameless_count; /* Addresses that are still without any name. */
};

/* It must not move between symbolize and symbols_free. */
struct symbols {
    struct hs_bytes packets; /* A Trace message; empty if nothing was resolved. */
    HS_ARRAY(struct symbolized_binary) binaries;
    const char *error; /* After a failure. */
    struct hs_env env;
    struct hs_pool pool;
};

/* `handle` is sealed. A binary that is missing or damaged is no failure. Either way, free the symbols. */
bool hs_symbolize(heapsql *handle, const struct symbol_search *search, struct symbols *symbols);
void hs_symbols_free(struct symbols *symbols);

#endif
