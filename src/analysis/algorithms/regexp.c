#include "analysis/algorithms/regexp.h"

enum { MOST_STEPS = 10000000, MOST_BACKTRACKING_KIB = 64 * 1024 };

static void *allocate(size_t size, void *pool)
{
    return hs_realloc(pool, NULL, size, 1);
}

static void release(void *data, void *pool)
{
    hs_free(pool, data);
}

void hs_regexp_free(struct hs_regexp *regexp)
{
    pcre2_code_free(regexp->code); /* Machine code is not in the pool. */
    hs_pool_clear(&regexp->pool);
}

static hs_status fail(const struct hs_regexp *regexp, const char *what, int error)
{
    if (error == PCRE2_ERROR_NOMEMORY || error == PCRE2_ERROR_HEAP_FAILED)
        return HS_NOMEM;
    PCRE2_UCHAR why[128];
    pcre2_get_error_message(error, why, sizeof why);
    return hs_fail(regexp->pool.env, HS_SQL, "%s: %s", what, (const char *)why);
}

static hs_status compile(struct hs_regexp *regexp, struct hs_bytes pattern)
{
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, &regexp->pool);
    pcre2_compile_context *context = memory ? pcre2_compile_context_create(memory) : NULL;
    regexp->limits = context ? pcre2_match_context_create(memory) : NULL;
    if (!regexp->limits)
        return HS_NOMEM;
    pcre2_set_match_limit(regexp->limits, MOST_STEPS);
    pcre2_set_heap_limit(regexp->limits, MOST_BACKTRACKING_KIB);

    /* Names in a trace may be any bytes, and in RE2 $ does not match before a last newline. */
    const uint32_t always =
        PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C;
    int error;
    PCRE2_SIZE offset;
    regexp->code =
        pcre2_compile(pattern.data, pattern.size, regexp->options | always, &error, &offset, context);
    if (!regexp->code)
        return fail(regexp, "invalid pattern", error);
    regexp->match = pcre2_match_data_create_from_pattern(regexp->code, memory);
    return regexp->match ? HS_OK : HS_NOMEM;
}

hs_status hs_regexp_new(struct hs_env *env, struct hs_bytes pattern, uint32_t options, struct hs_regexp **out)
{
    struct hs_pool pool = hs_pool_new(env);
    struct hs_regexp *regexp = *out = hs_alloc(&pool, 1, sizeof *regexp);
    if (!regexp)
        return HS_NOMEM;
    *regexp = (struct hs_regexp){.pool = pool, .options = options};
    char *copy = hs_alloc(&regexp->pool, pattern.size + 1, 1);
    if (copy && pattern.size)
        memcpy(copy, pattern.data, pattern.size);
    regexp->pattern = hs_bytes_at(copy, pattern.size);
    hs_status status = copy ? compile(regexp, regexp->pattern) : HS_NOMEM;
    if (status != HS_OK)
        hs_regexp_free(regexp);
    return status;
}

hs_status hs_regexp_search(struct hs_regexp *regexp, struct hs_bytes subject, size_t start, bool *found)
{
    HS_TRY(hs_check_cancelled(regexp->pool.env));
    /* Machine code pays off only for a pattern that is used again. It has a small stack, so where it gives
     * up the interpreter has the last word. */
    if (++regexp->searches == 2)
        pcre2_jit_compile(regexp->code, PCRE2_JIT_COMPLETE);
    int result =
        pcre2_match(regexp->code, subject.data, subject.size, start, 0, regexp->match, regexp->limits);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = pcre2_match(regexp->code, subject.data, subject.size, start, PCRE2_NO_JIT, regexp->match,
                             regexp->limits);
    *found = result > 0;
    return *found || result == PCRE2_ERROR_NOMATCH ? HS_OK
                                                   : fail(regexp, "the pattern is too costly", result);
}

hs_status hs_recent_regexp(struct hs_env *env, struct hs_recent_regexps *recent, struct hs_bytes pattern,
                           uint32_t options, struct hs_regexp **out)
{
    uint32_t place = 0;
    while (place < recent->count &&
           !(recent->at[place]->options == options && hs_equal(recent->at[place]->pattern, pattern)))
        place++;
    if (place < recent->count) {
        *out = recent->at[place];
    } else {
        HS_TRY(hs_regexp_new(env, pattern, options, out));
        if (recent->count == HS_RECENT_REGEXPS)
            hs_regexp_free(recent->at[--place]);
        else
            recent->count++;
    }
    memmove(recent->at + 1, recent->at, place * sizeof *recent->at);
    recent->at[0] = *out;
    return HS_OK;
}

void hs_forget_regexps(struct hs_recent_regexps *recent)
{
    while (recent->count)
        hs_regexp_free(recent->at[--recent->count]);
}
