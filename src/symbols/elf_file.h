/* One ELF file: what it offers, and its symbol table. */
#ifndef HS_SYMBOLS_ELF_FILE_H
#define HS_SYMBOLS_ELF_FILE_H

#include "symbols/resolver.h"

enum symbol_table { NO_SYMBOLS, EXPORTED_SYMBOLS, ALL_SYMBOLS };

struct elf_facts {
    hs_string path;
    hs_string build_id;   /* In hex; 0 if it has none. */
    hs_string debug_link; /* The name of its separate debug file, or 0. */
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

/* facts->path is 0 if the path is no ELF file. */
hs_status hs_elf_file_describe(struct hs_resolver *resolver, const char *path, struct elf_facts *facts);

/* Sets the `symbol` of the addresses that lie in a function. */
hs_status hs_elf_file_name_addresses(struct hs_resolver *resolver, const struct elf_facts *facts);

#endif
