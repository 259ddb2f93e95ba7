/* One ELF file: what it offers, and its symbol table. */
#ifndef HS_SYMBOLS_ELF_FILE_H
#define HS_SYMBOLS_ELF_FILE_H

#include "symbols/resolver.h"

enum symbol_table { NO_SYMBOLS, EXPORTED_SYMBOLS, ALL_SYMBOLS };

struct elf_facts {
    const char *path;
    const char *build_id;   /* In hex; NULL if it has none. */
    const char *debug_link; /* The name of its separate debug file, or NULL. */
    enum symbol_table symbols;
    bool has_dwarf;
    bool has_code;  /* A separate debug file has none, and its offsets are not the binary's. */
    GElf_Phdr code; /* The first executable segment. */
};

struct elf_file {
    int fd;
    Elf *elf; /* NULL if the path is no regular file that can be read. */
};

struct elf_file hs_elf_file_open(const struct hs_resolver *resolver, const char *path);
void hs_elf_file_close(const struct hs_resolver *resolver, struct elf_file file);

/* facts->path is NULL if the path is no ELF file. Its texts are added to `strings`. */
hs_status hs_elf_file_describe(struct hs_resolver *resolver, const char *path, struct hs_pool *pool,
                               struct hs_strings *strings, struct elf_facts *facts);

/* Sets the `symbol` of the addresses that lie in a function. */
hs_status hs_elf_file_name_addresses(struct hs_resolver *resolver, const struct elf_facts *facts);

#endif
