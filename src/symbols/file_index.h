/* ELF files by path, by name and by build id. A zeroed index is empty. */
#ifndef HS_SYMBOLS_FILE_INDEX_H
#define HS_SYMBOLS_FILE_INDEX_H

#include "base/multimap.h"
#include "symbols/elf_file.h"

enum hs_file_key { HS_BY_PATH, HS_BY_NAME, HS_BY_BUILD_ID, HS_FILE_KEY_COUNT };

struct hs_file_index {
    struct hs_strings strings;
    HS_ARRAY(struct elf_facts) files;
    struct hs_multimap by[HS_FILE_KEY_COUNT];
};

/* A library that is loaded straight from an app is at FOLDER/base.apk!NAME. */
static inline struct hs_bytes hs_binary_name(const char *path)
{
    return hs_after_last(hs_after_last(hs_before(hs_text(path), " (deleted)"), '/'), '!');
}

/* Does nothing if the path is known, or is no ELF file. */
hs_status hs_file_index_add(struct hs_pool *pool, struct hs_file_index *index, struct hs_resolver *resolver,
                            const char *path);

/* The newest row that has this value, or HS_NONE. index->by[key] leads to the others. */
uint32_t hs_file_index_first(const struct hs_file_index *index, enum hs_file_key key, struct hs_bytes value);

#endif
