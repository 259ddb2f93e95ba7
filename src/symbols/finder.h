/* Chooses the files for the binaries of one trace. */
#ifndef HS_SYMBOLS_FINDER_H
#define HS_SYMBOLS_FINDER_H

#include "symbols/places.h"

struct hs_finder {
    struct hs_resolver *resolver;
    const struct hs_places *places;
    /* The files at paths that this trace led to. They are kept apart, so that no trace affects the next. */
    struct hs_file_index probed;
    struct hs_buffer path; /* Scratch. */
};

/* The best files of one build for each purpose, which may all be the same. A path is NULL if none was found.
 */
struct build {
    struct elf_facts layout, symbols, dwarf;
};

/* Looks for the binary in all the places but Breakpad's, and notes in it what became of that. If the format
 * leaves out build ids, a file that has one may stand for a binary without. */
hs_status hs_find_build(struct hs_finder *finder, bool format_omits_ids, struct hs_binary *binary,
                        struct build *build);

/* *path is the best file for the DWARF of this raw build id, or NULL. */
hs_status hs_find_dwarf(struct hs_finder *finder, struct hs_bytes build_id, const char **path);

#endif
