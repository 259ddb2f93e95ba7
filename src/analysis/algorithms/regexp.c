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
    hs_status status = compile(regexp, pattern);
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
