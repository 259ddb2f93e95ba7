/* Regular expressions. Scripts are written for RE2, whose syntax PCRE2 also reads. Unlike RE2 it backtracks,
 * so a match has limits. One serves one thread at a time. */
#ifndef HS_ANALYSIS_ALGORITHMS_REGEXP_H
#define HS_ANALYSIS_ALGORITHMS_REGEXP_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/bytes.h"
#include "base/pool.h"

struct hs_regexp {
    struct hs_pool pool; /* Holds this too. */
    struct hs_bytes pattern;
    uint32_t options;
    uint64_t searches;
    pcre2_code *code;
    pcre2_match_context *limits;
    pcre2_match_data *match; /* The last. */
};

/* `options` are PCRE2's. A bad pattern is HS_SQL with a message. On failure there is nothing to free. */
hs_status hs_regexp_new(struct hs_env *env, struct hs_bytes pattern, uint32_t options,
                        struct hs_regexp **out);
void hs_regexp_free(struct hs_regexp *regexp);

/* A match that is past the limits is HS_SQL with a message. */
hs_status hs_regexp_search(struct hs_regexp *regexp, struct hs_bytes subject, size_t start, bool *found);

/* The patterns that were used last, the latest first. It starts as zeros. */
enum { HS_RECENT_REGEXPS = 32 };
struct hs_recent_regexps {
    struct hs_regexp *at[HS_RECENT_REGEXPS];
    uint32_t count;
};

/* Like hs_regexp_new, but the result is `recent`'s, and valid until the next call. */
hs_status hs_recent_regexp(struct hs_env *env, struct hs_recent_regexps *recent, struct hs_bytes pattern,
                           uint32_t options, struct hs_regexp **out);
void hs_forget_regexps(struct hs_recent_regexps *recent);

#endif
