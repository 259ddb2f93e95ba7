/* What the parts of one symbolization share. Each part adds what it knows to the addresses of one binary. */
#ifndef HS_SYMBOLS_RESOLVER_H
#define HS_SYMBOLS_RESOLVER_H

#include "base/buffer.h"
#include "symbols/libdw.h"
#include "symbols/symbols.h"

struct address {
    uint64_t rel_pc;
    uint64_t in_file;      /* As the symbols count it. */
    uint32_t mapping;      /* In stack_profile_mapping. */
    bool has_name;         /* In the trace. */
    hs_string symbol;      /* From a table that has no lines. */
    struct hs_range lines; /* Innermost function first. */
};

struct hs_resolver {
    struct hs_pool *pool;
    struct libdw call;
    struct hs_env *caller; /* It may cancel the work. */
    struct hs_symbols
        *symbols;          /* Takes the strings and the lines, whose functions may be mangled at first. */
    struct hs_buffer text; /* Scratch. */
    HS_ARRAY(struct address) addresses; /* Of the current binary, sorted by in_file. */
};

/* NULL for 0. */
static inline const char *hs_resolver_text(const struct hs_resolver *resolver, hs_string id)
{
    return (const char *)hs_strings_get(&resolver->symbols->strings, id).data;
}

/* Gives 0 for no bytes. */
static inline hs_status hs_resolver_intern(struct hs_resolver *resolver, struct hs_bytes bytes, hs_string *id)
{
    *id = 0;
    return bytes.size ? hs_strings_add(resolver->pool, &resolver->symbols->strings, bytes, id) : HS_OK;
}

static inline hs_status hs_resolver_intern_scratch(struct hs_resolver *resolver, hs_string *id)
{
    HS_TRY(resolver->text.status);
    return hs_resolver_intern(resolver, hs_buffer_bytes(&resolver->text), id);
}

/* Notes that names come from this file. NULL is allowed. */
static inline hs_status hs_resolver_note_file(struct hs_resolver *resolver, const char *path)
{
    hs_string id;
    return path ? hs_strings_add(resolver->pool, &resolver->symbols->files, hs_text(path), &id) : HS_OK;
}

/* How many of the addresses are below `in_file`. */
static inline uint32_t hs_resolver_rank(const struct hs_resolver *resolver, uint64_t in_file)
{
    uint32_t low = 0;
    for (uint32_t high = resolver->addresses.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (resolver->addresses.at[middle].in_file < in_file)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The addresses from `begin` up to `end`. */
static inline struct hs_range hs_resolver_within(const struct hs_resolver *resolver, uint64_t begin,
                                                 uint64_t end)
{
    return (struct hs_range){hs_resolver_rank(resolver, begin), hs_resolver_rank(resolver, end)};
}

#endif
