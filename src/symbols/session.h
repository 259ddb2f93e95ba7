/* What the parts of one symbolization share. Each part adds what it knows to the addresses of one binary. */
#ifndef SYMBOLS_SESSION_H
#define SYMBOLS_SESSION_H

#include "base/buffer.h"
#include "base/string_set.h"
#include "symbols/libdw.h"

struct source_line {
    hs_string function, file; /* Either may be 0. The function may be mangled. */
    uint32_t number;
};

struct address {
    uint64_t rel_pc;
    uint64_t in_file;      /* As the symbols count it. */
    uint32_t mapping;      /* In stack_profile_mapping. */
    bool has_name;         /* In the trace. */
    hs_string symbol;      /* From a table that has no lines. */
    struct hs_range lines; /* Innermost function first. */
};

struct session {
    struct hs_pool *pool;
    struct libdw call;
    struct hs_strings strings;
    struct hs_buffer text;              /* Scratch. */
    HS_ARRAY(struct address) addresses; /* Of the current binary, sorted by in_file. */
    HS_ARRAY(struct source_line) lines;
};

/* NULL for 0. */
static inline const char *session_text(const struct session *session, hs_string id)
{
    return (const char *)hs_strings_get(&session->strings, id).data;
}

/* Gives 0 for no bytes. */
static inline hs_status session_intern(struct session *session, struct hs_bytes bytes, hs_string *id)
{
    *id = 0;
    return bytes.size ? hs_strings_add(session->pool, &session->strings, bytes, id) : HS_OK;
}

static inline hs_status session_intern_scratch(struct session *session, hs_string *id)
{
    HS_TRY(session->text.status);
    return session_intern(session, hs_buffer_bytes(&session->text), id);
}

/* How many of the addresses are below `in_file`. */
static inline uint32_t session_rank(const struct session *session, uint64_t in_file)
{
    uint32_t low = 0;
    for (uint32_t high = session->addresses.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (session->addresses.at[middle].in_file < in_file)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The addresses from `begin` up to `end`. */
static inline struct hs_range session_within(const struct session *session, uint64_t begin, uint64_t end)
{
    return (struct hs_range){session_rank(session, begin), session_rank(session, end)};
}

#endif
