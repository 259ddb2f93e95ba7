/* REGEXP and its relatives. */
#include <ctype.h>

#include "analysis/algorithms/regexp.h"
#include "sql/functions/invocation.h"

typedef hs_status regexp_use(const struct hs_invocation *call, struct hs_regexp *regexp,
                             struct hs_bytes subject);

/* The first two arguments are the pattern and the subject, in either order. SQLite would keep a compiled
 * pattern for one run of a statement only, and a function that is written in SQL is a run for each row. */
static hs_status with_regexp(const struct hs_invocation *call, int pattern_index, uint32_t options,
                             regexp_use *use)
{
    if (hs_has_null_argument(call))
        return HS_OK;
    struct hs_bytes subject;
    HS_TRY(hs_value_bytes(call->arguments[1 - pattern_index], &subject));
    struct hs_bytes pattern;
    HS_TRY(hs_value_bytes(call->arguments[pattern_index], &pattern));
    struct hs_regexp *regexp;
    HS_TRY(hs_recent_regexp(call->pool->env, &call->database->regexps, pattern, options, &regexp));
    hs_status status = use(call, regexp, subject);
    if (status != HS_OK) /* A match that ran into its limits leaves much memory behind. */
        hs_forget_regexps(&call->database->regexps);
    return status;
}

static uint32_t group_count(const struct hs_regexp *regexp)
{
    return pcre2_get_ovector_count(regexp->match) - 1;
}

/* Of the last match. Group 0 is all of it; one that took no part is absent. */
static struct hs_bytes group(const struct hs_regexp *regexp, struct hs_bytes subject, size_t number)
{
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(regexp->match) + 2 * number;
    return ends[0] == PCRE2_UNSET ? HS_ABSENT : hs_skip(hs_head(subject, ends[1]), ends[0]);
}

static hs_status test(const struct hs_invocation *call, struct hs_regexp *regexp, struct hs_bytes subject)
{
    bool found;
    HS_TRY(hs_regexp_search(regexp, subject, 0, &found));
    sqlite3_result_int(call->context, found);
    return HS_OK;
}

static hs_status extract(const struct hs_invocation *call, struct hs_regexp *regexp, struct hs_bytes subject)
{
    bool found;
    HS_TRY(hs_regexp_search(regexp, subject, 0, &found));
    if (!found)
        return HS_OK;
    if (group_count(regexp) > 1)
        return HS_REFUSE(call, "the pattern has more than one group; write the others as (?:...)");
    struct hs_bytes part = group(regexp, subject, group_count(regexp));
    hs_result_bytes(call->context, SQLITE_TEXT, part.size ? part : group(regexp, subject, 0));
    return HS_OK;
}

static hs_status add_replacement(const struct hs_invocation *call, const struct hs_regexp *regexp,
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

static hs_status replace(const struct hs_invocation *call, struct hs_regexp *regexp, struct hs_bytes subject)
{
    struct hs_buffer out = hs_buffer_new(call->pool);
    size_t last_end = SIZE_MAX;
    size_t copied = 0;
    for (size_t start = 0; start <= subject.size;) {
        bool found;
        HS_TRY(hs_regexp_search(regexp, subject, start, &found));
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
