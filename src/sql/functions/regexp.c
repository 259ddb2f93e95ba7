/* Regular expressions. Scripts are written for RE2, whose syntax PCRE2 also reads. Unlike RE2 it backtracks,
 * so a match has limits. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>

#include "sql/functions/invocation.h"

enum { MOST_STEPS = 10000000, MOST_BACKTRACKING_KIB = 64 * 1024 };

/* SQLite keeps it from row to row while the pattern is a constant. */
struct regexp {
    struct hs_pool pool; /* Holds this too. */
    uint32_t options;
    uint64_t searches;
    pcre2_code *code;
    pcre2_match_context *limits;
    pcre2_match_data *match;
};

static void *allocate(size_t size, void *pool)
{
    return hs_realloc(pool, NULL, size, 1);
}

static void release(void *data, void *pool)
{
    hs_free(pool, data);
}

static void free_regexp(void *data)
{
    struct regexp *regexp = data;
    pcre2_code_free(regexp->code); /* Machine code is not in the pool. */
    hs_pool_clear(&regexp->pool);
}

static hs_status fail(const struct hs_invocation *call, const char *what, int error)
{
    if (error == PCRE2_ERROR_NOMEMORY || error == PCRE2_ERROR_HEAP_FAILED)
        return HS_NOMEM;
    PCRE2_UCHAR why[128];
    pcre2_get_error_message(error, why, sizeof why);
    return HS_REFUSE(call, "%s: %s", what, (const char *)why);
}

static hs_status compile(const struct hs_invocation *call, sqlite3_value *value, struct regexp *regexp)
{
    struct hs_bytes pattern;
    HS_TRY(hs_value_bytes(value, &pattern));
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
        return fail(call, "invalid pattern", error);
    regexp->match = pcre2_match_data_create_from_pattern(regexp->code, memory);
    return regexp->match ? HS_OK : HS_NOMEM;
}

typedef hs_status regexp_use(const struct hs_invocation *call, struct regexp *regexp,
                             struct hs_bytes subject);

/* The first two arguments are the pattern and the subject, in either order. */
static hs_status with_regexp(const struct hs_invocation *call, int pattern_index, uint32_t options,
                             regexp_use *use)
{
    if (hs_has_null_argument(call))
        return HS_OK;
    struct hs_bytes subject;
    HS_TRY(hs_value_bytes(call->arguments[1 - pattern_index], &subject));
    struct regexp *regexp = sqlite3_get_auxdata(call->context, pattern_index);
    if (regexp && regexp->options == options)
        return use(call, regexp, subject);

    struct hs_pool pool = hs_pool_new(call->pool->env);
    regexp = hs_alloc(&pool, 1, sizeof *regexp);
    if (!regexp)
        return HS_NOMEM;
    *regexp = (struct regexp){.pool = pool, .options = options};
    hs_status status = compile(call, call->arguments[pattern_index], regexp);
    if (status == HS_OK)
        status = use(call, regexp, subject);
    if (status == HS_OK) /* Last, since SQLite may free it at once. */
        sqlite3_set_auxdata(call->context, pattern_index, regexp, free_regexp);
    else
        free_regexp(regexp);
    return status;
}

static hs_status search(const struct hs_invocation *call, struct regexp *regexp, struct hs_bytes subject,
                        size_t start, bool *found)
{
    HS_TRY(hs_check_cancelled(call->pool->env));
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
    return *found || result == PCRE2_ERROR_NOMATCH ? HS_OK : fail(call, "the pattern is too costly", result);
}

static uint32_t group_count(const struct regexp *regexp)
{
    return pcre2_get_ovector_count(regexp->match) - 1;
}

/* Of the last match. Group 0 is all of it; one that took no part is absent. */
static struct hs_bytes group(const struct regexp *regexp, struct hs_bytes subject, size_t number)
{
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(regexp->match) + 2 * number;
    return ends[0] == PCRE2_UNSET ? HS_ABSENT : hs_skip(hs_head(subject, ends[1]), ends[0]);
}

static hs_status test(const struct hs_invocation *call, struct regexp *regexp, struct hs_bytes subject)
{
    bool found;
    HS_TRY(search(call, regexp, subject, 0, &found));
    sqlite3_result_int(call->context, found);
    return HS_OK;
}

static hs_status extract(const struct hs_invocation *call, struct regexp *regexp, struct hs_bytes subject)
{
    bool found;
    HS_TRY(search(call, regexp, subject, 0, &found));
    if (!found)
        return HS_OK;
    if (group_count(regexp) > 1)
        return HS_REFUSE(call, "the pattern has more than one group; write the others as (?:...)");
    struct hs_bytes part = group(regexp, subject, group_count(regexp));
    hs_result_bytes(call->context, SQLITE_TEXT, part.size ? part : group(regexp, subject, 0));
    return HS_OK;
}

static hs_status add_replacement(const struct hs_invocation *call, const struct regexp *regexp,
                                 struct hs_bytes subject, struct hs_buffer *out)
{
    struct hs_bytes rest;
    HS_TRY(hs_value_bytes(call->arguments[2], &rest));
    while (rest.size) {
        int escaped = rest.size > 1 && rest.data[0] == '\\' ? rest.data[1] : 0;
        if (isdigit(escaped) && (uint32_t)(escaped - '0') > group_count(regexp))
            return HS_REFUSE(call, "the pattern has no group %c", escaped);
        hs_buffer_add(out,
                      isdigit(escaped) ? group(regexp, subject, (size_t)(escaped - '0')) : hs_head(rest, 1));
        rest = hs_skip(rest, isdigit(escaped) || escaped == '\\' ? 2 : 1);
    }
    return out->status;
}

static hs_status replace(const struct hs_invocation *call, struct regexp *regexp, struct hs_bytes subject)
{
    struct hs_buffer out = hs_buffer_new(call->pool);
    size_t last_end = SIZE_MAX;
    size_t copied = 0;
    for (size_t start = 0; start <= subject.size;) {
        bool found;
        HS_TRY(search(call, regexp, subject, start, &found));
        if (!found)
            break;
        const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(regexp->match);
        if (ends[1] != last_end) { /* As in RE2, an empty match right after another does not count. */
            hs_buffer_add(&out, hs_skip(hs_head(subject, ends[0]), copied));
            HS_TRY(add_replacement(call, regexp, subject, &out));
            start = copied = last_end = ends[1];
        } else {
            do
                start++;
            while (start < subject.size && (subject.data[start] & 0xc0) == 0x80);
        }
    }
    hs_buffer_add(&out, hs_skip(subject, copied));
    return hs_result_buffer(call, SQLITE_TEXT, &out);
}

static hs_status regexp_test(struct hs_invocation *call)
{
    struct hs_bytes flags = HS_ABSENT;
    if (call->count > 2)
        HS_TRY(hs_value_bytes(call->arguments[2], &flags));
    uint32_t options = 0;
    for (size_t i = 0; i < flags.size; i++) {
        if (flags.data[i] != 'i' && flags.data[i] != 'c')
            return HS_REFUSE(call, "unknown flag: i ignores case and c respects it");
        options = flags.data[i] == 'i' ? PCRE2_CASELESS : 0;
    }
    return with_regexp(call, 0, options, test);
}

static hs_status regexp_extract(struct hs_invocation *call)
{
    return with_regexp(call, 1, 0, extract);
}

static hs_status regexp_replace(struct hs_invocation *call)
{
    return with_regexp(call, 1, 0, replace);
}

const struct hs_function hs_regexp_functions[] = {
    {"regexp", 2, 3, .scalar = regexp_test},
    {"regexp_extract", 2, 2, .scalar = regexp_extract},
    {"regexp_replace_simple", 3, 3, .scalar = regexp_replace},
    {0},
};
