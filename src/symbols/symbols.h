/* What a search for the symbols of one trace has found. It borrows nothing from the trace. */
#ifndef HS_SYMBOLS_SYMBOLS_H
#define HS_SYMBOLS_SYMBOLS_H

#include "base/string_set.h"

struct hs_source_line {
    hs_string function, file; /* Either may be 0. */
    uint32_t number;
};

struct hs_resolved_address {
    uint64_t rel_pc;
    struct hs_range lines; /* Innermost function first. */
};

enum hs_binary_state { HS_BINARY_FOUND, HS_BINARY_MISSING, HS_BINARY_WRONG_BUILD, HS_BINARY_AMBIGUOUS };

/* struct heapsql_binary explains the parts. */
struct hs_binary {
    const char *path, *build_id;
    uint32_t mapping; /* One of its rows in stack_profile_mapping. */
    bool has_changed; /* The file at its path is known to be of another build. */
    enum hs_binary_state state;
    const char *file, *file_build_id;
    uint32_t address_count, nameless_count;
    struct hs_range resolved;
};

/* Zeroed, it has found nothing. */
struct hs_symbols {
    struct hs_strings strings;
    struct hs_strings files; /* All that names came from. */
    HS_ARRAY(struct hs_binary) binaries;
    HS_ARRAY(struct hs_resolved_address) resolved;
    HS_ARRAY(struct hs_source_line) lines;
};

static inline uint32_t hs_resolved_count(const struct hs_binary *binary)
{
    return binary->resolved.end - binary->resolved.begin;
}

/* Empty for 0. */
static inline struct hs_bytes hs_symbols_text(const struct hs_symbols *symbols, hs_string id)
{
    return id ? hs_strings_get(&symbols->strings, id) : hs_text("");
}

#endif
