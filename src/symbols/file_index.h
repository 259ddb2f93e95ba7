/* The ELF files that a search has come across, by build id and by name. A zeroed index is empty. */
#ifndef HS_SYMBOLS_FILE_INDEX_H
#define HS_SYMBOLS_FILE_INDEX_H

#include "base/multimap.h"
#include "symbols/elf_file.h"
#include "symbols/symbolize.h"

struct file_index {
    struct hs_resolver *resolver;
    HS_ARRAY(struct elf_facts) files;
    struct hs_multimap by_path, by_name, by_build_id;
    struct hs_buffer path; /* Scratch. */
};

/* The best files of one build for each purpose, which may all be the same. A path is 0 if none was found. */
struct build {
    struct elf_facts layout, symbols, dwarf;
};

/* Adds every ELF file in a folder and its subfolders. `path` may also be one file. */
hs_status hs_file_index_walk(struct file_index *index, const char *path);

/* Looks for the binary in the index and where the search says to probe, and notes in it a file that was
 * refused. If the format leaves out build ids, a file that has one may stand for a binary without. */
hs_status hs_file_index_find(struct file_index *index, const struct symbol_search *search,
                             bool format_omits_ids, struct symbolized_binary *binary, struct build *build);

/* The path of the best file for the DWARF of this raw build id, or NULL. */
const char *hs_file_index_find_dwarf(struct file_index *index, struct hs_bytes build_id);

#endif
