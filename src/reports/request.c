#include "reports/request.h"

#include <stdlib.h>

#include "base/encoding.h"
#include "base/lines.h"
#include "base/units.h"

const char *const hs_command_names[] = {
    [HS_COMMAND_REPORT] = "report",   [HS_COMMAND_TOP] = "top",       [HS_COMMAND_WHY] = "why",
    [HS_COMMAND_DIFF] = "diff",       [HS_COMMAND_CHECK] = "check",   [HS_COMMAND_SHOW] = "show",
    [HS_COMMAND_THREADS] = "threads", [HS_COMMAND_SEARCH] = "search", [HS_COMMAND_DOMINATORS] = "dominators",
};

heapsql_status heapsql_request_new(const char *command, heapsql_request **out)
{
    if (!out)
        return HEAPSQL_MISUSE;
    *out = NULL;
    size_t kind = 0;
    while (command && kind < HS_COUNT(hs_command_names) && strcmp(command, hs_command_names[kind]) != 0)
        kind++;
    if (!command || kind == HS_COUNT(hs_command_names))
        return HEAPSQL_MISUSE;
    heapsql_request *request = calloc(1, sizeof *request);
    if (!request)
        return HEAPSQL_NOMEM;
    hs_env_init(&request->env, 0);
    request->pool = hs_pool_new(&request->env);
    request->message = hs_buffer_new(&request->pool);
    request->command = (enum hs_command)kind;
    *out = request;
    return HEAPSQL_OK;
}

void heapsql_request_free(heapsql_request *request)
{
    if (request)
        hs_pool_clear(&request->pool);
    free(request);
}

const char *heapsql_request_message(const heapsql_request *request)
{
    if (!request)
        return "there is no request";
    return request->message.status != HS_OK ? "out of memory"
           : request->message.bytes.count   ? (const char *)request->message.bytes.at
                                            : "";
}

HS_PRINTF(2, 3) static hs_status refuse(heapsql_request *request, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    hs_buffer_vformat(hs_buffer_reset(&request->message), format, values);
    va_end(values);
    return HS_MISUSE;
}

static heapsql_status outcome(heapsql_request *request, hs_status status)
{
    if (status == HS_NOMEM)
        request->message.status = HS_NOMEM;
    return (heapsql_status)status;
}

static hs_status keep(heapsql_request *request, struct hs_bytes text, const char **copy)
{
    const char *kept = hs_arena_copy(&request->pool, &request->texts, text);
    *copy = kept ? kept : *copy;
    return kept ? HS_OK : HS_NOMEM;
}

/* Each reads the value of the option `name` into `member`, or leaves that alone. */
typedef hs_status option_reader(heapsql_request *request, const char *name, const char *value, void *member);

static hs_status read_text(heapsql_request *request, const char *name, const char *value, void *member)
{
    (void)name;
    return keep(request, hs_text(value), member);
}

static hs_status read_pattern(heapsql_request *request, const char *name, const char *value, void *member)
{
    HS_TRY(read_text(request, name, value, &value));
    return HS_PUSH(&request->pool, (hs_text_array *)member, value);
}

static hs_status read_switch(heapsql_request *request, const char *name, const char *value, void *member)
{
    if (strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
        return refuse(request, "--%s is a switch, which takes 1 or 0, not '%s'", name, value);
    *(bool *)member = *value == '1';
    return HS_OK;
}

static hs_status read_dump(heapsql_request *request, const char *name, const char *value, void *member)
{
    struct hs_wanted_dump dump = {.is_peak = strcmp(value, "peak") == 0};
    if (!dump.is_peak && !(hs_parse_integer(value, &dump.number) && dump.number))
        return refuse(request,
                      "--%s needs a number, 1 for the first dump or -1 for the last, or peak, not '%s'", name,
                      value);
    *(struct hs_wanted_dump *)member = dump;
    return HS_OK;
}

static hs_status read_limit(heapsql_request *request, const char *name, const char *value, void *member)
{
    int64_t limit = -1;
    if (strcmp(value, "all") != 0 && !(hs_parse_integer(value, &limit) && limit > 0))
        return refuse(request, "--%s needs a number above 0, or all, not '%s'", name, value);
    *(int64_t *)member = limit;
    return HS_OK;
}

static hs_status read_choice(heapsql_request *request, const char *name, const char *value, void *member,
                             const char *const *choices)
{
    for (const char *const *choice = choices; *choice; choice++)
        if (strcmp(value, *choice) == 0)
            return read_text(request, name, value, member);
    refuse(request, "--%s needs %s", name, *choices);
    for (const char *const *choice = choices + 1; *choice; choice++)
        hs_buffer_format(&request->message, "%s%s", choice[1] ? ", " : " or ", *choice);
    hs_buffer_format(&request->message, ", not '%s'", value);
    return HS_MISUSE;
}

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define COMPARED_GROUPINGS "function", "library", "class", "package", "stack", "tag"

static hs_status read_grouping(heapsql_request *request, const char *name, const char *value, void *member)
{
    return read_choice(request, name, value, member,
                       request->command == HS_COMMAND_TOP
                           ? CHOICES(COMPARED_GROUPINGS, "line", "classloader", "object")
                           : CHOICES(COMPARED_GROUPINGS));
}

static hs_status read_order(heapsql_request *request, const char *name, const char *value, void *member)
{
    return read_choice(request, name, value, member, CHOICES("size", "count", "cumulative"));
}

static hs_status read_offset(heapsql_request *request, const char *name, const char *value, void *member)
{
    int64_t offset;
    if (!hs_parse_integer(value, &offset) || offset < 0)
        return refuse(request, "--%s needs a number from 0 up, not '%s'", name, value);
    *(int64_t *)member = offset;
    return HS_OK;
}

static hs_status read_depth(heapsql_request *request, const char *name, const char *value, void *member)
{
    enum { DEEPEST = 100 }; /* Each level is indented further. */
    int64_t depth;
    if (!hs_parse_integer(value, &depth) || depth < 1 || depth > DEEPEST)
        return refuse(request, "--%s needs a number from 1 to %d, not '%s'", name, DEEPEST, value);
    *(int64_t *)member = depth;
    return HS_OK;
}

static hs_status read_max_size(heapsql_request *request, const char *name, const char *value, void *member)
{
    uint64_t size;
    if (!hs_parse_size(value, &size))
        return refuse(request, "--%s needs a size such as 500k, 10MB or 1.5GiB, not '%s'", name, value);
    *(int64_t *)member = (int64_t)HS_MIN(size, (uint64_t)INT64_MAX);
    request->has_max_size = true;
    return HS_OK;
}

static hs_status read_max_growth(heapsql_request *request, const char *name, const char *value, void *member)
{
    uint64_t size = 0;
    double percent = 0;
    bool is_size = hs_parse_size(value, &size);
    if (!is_size && !hs_parse_percent(value, &percent))
        return refuse(request, "--%s needs a size such as 500k, or a share such as 5%%, not '%s'", name,
                      value);
    *(int64_t *)member = (int64_t)HS_MIN(size, (uint64_t)INT64_MAX);
    request->max_growth_percent = percent;
    request->max_growth_share = NULL;
    request->has_max_growth = true;
    return is_size ? HS_OK : read_text(request, name, value, &request->max_growth_share);
}

enum {
    REPORT = 1 << HS_COMMAND_REPORT,
    TOP = 1 << HS_COMMAND_TOP,
    WHY = 1 << HS_COMMAND_WHY,
    DIFF = 1 << HS_COMMAND_DIFF,
    CHECK = 1 << HS_COMMAND_CHECK,
    SHOW = 1 << HS_COMMAND_SHOW,
    THREADS = 1 << HS_COMMAND_THREADS,
    SEARCH = 1 << HS_COMMAND_SEARCH,
    DOMINATORS = 1 << HS_COMMAND_DOMINATORS,
    ALL = REPORT | TOP | WHY | DIFF | CHECK | THREADS | SEARCH | DOMINATORS,
};

static const struct {
    const char *name;
    unsigned commands;
    option_reader *read;
    size_t offset;
} options[] = {
    {"process", ALL | SHOW, read_text, offsetof(heapsql_request, process)},
    {"heap", ALL, read_text, offsetof(heapsql_request, heap)},
    {"dump", ALL | SHOW, read_dump, offsetof(heapsql_request, dump)},
    {"skip", ALL, read_pattern, offsetof(heapsql_request, skips)},
    {"keep-allocators", ALL, read_switch, offsetof(heapsql_request, keeps_allocators)},
    {"limit", ALL | SHOW, read_limit, offsetof(heapsql_request, limit)},
    {"page", ALL | SHOW, read_switch, offsetof(heapsql_request, wants_page)},
    {"show-values", REPORT, read_switch, offsetof(heapsql_request, shows_values)},
    {"by", TOP | DIFF, read_grouping, offsetof(heapsql_request, by)},
    {"sort", TOP, read_order, offsetof(heapsql_request, sort)},
    {"calls", TOP, read_text, offsetof(heapsql_request, calls)},
    {"total", TOP, read_switch, offsetof(heapsql_request, is_total)},
    {"thread", THREADS, read_text, offsetof(heapsql_request, thread)},
    {"target", WHY | SHOW | SEARCH | DOMINATORS, read_text, offsetof(heapsql_request, target)},
    {"without", WHY, read_pattern, offsetof(heapsql_request, withouts)},
    {"depth", DOMINATORS, read_depth, offsetof(heapsql_request, depth)},
    {"offset", SHOW, read_offset, offsetof(heapsql_request, offset)},
    {"baseline", DIFF | CHECK, read_text, offsetof(heapsql_request, baseline)},
    {"baseline-dump", DIFF | CHECK, read_dump, offsetof(heapsql_request, baseline_dump)},
    {"max-size", CHECK, read_max_size, offsetof(heapsql_request, max_size)},
    {"max-growth", CHECK, read_max_growth, offsetof(heapsql_request, max_growth)},
};

static hs_status refuse_option(heapsql_request *request, const char *option)
{
    return refuse(request, "%s has no option '%s'", hs_command_names[request->command], option);
}

heapsql_status heapsql_request_set(heapsql_request *request, const char *option, const char *value)
{
    if (!request)
        return HEAPSQL_MISUSE;
    if (!option || !value)
        return outcome(request, refuse(request, "an argument is a null pointer"));
    for (size_t i = 0; i < HS_COUNT(options); i++)
        if (strcmp(option, options[i].name) == 0 && options[i].commands & 1U << request->command)
            return outcome(request,
                           options[i].read(request, option, value, (char *)request + options[i].offset));
    return outcome(request, refuse_option(request, option));
}

/* A # starts a comment only after a blank; C++ has it inside the names of lambdas. */
static struct hs_bytes without_comment(struct hs_bytes line)
{
    return hs_trim(hs_before(hs_before(line, " #"), "\t#"));
}

static hs_status add_rules(heapsql_request *request, struct hs_bytes text)
{
    struct hs_lines lines = {hs_skip(text, hs_encoding_of(text).mark_size)};
    for (struct hs_bytes line; hs_next_content(&lines, &line);) {
        const char *rule = NULL;
        HS_TRY(keep(request, without_comment(line), &rule));
        HS_TRY(HS_RESERVE(&request->pool, &request->rules, 1));
        HS_TRY(HS_PUSH(&request->pool, &request->rule_lines, (int64_t)lines.number));
        HS_TRY(HS_PUSH(&request->pool, &request->rules, rule));
    }
    return HS_OK;
}

static hs_status add_assertion(heapsql_request *request, struct hs_assertion assertion)
{
    HS_TRY(keep(request, hs_text(assertion.name), &assertion.name));
    HS_TRY(keep(request, hs_text(assertion.sql), &assertion.sql));
    return HS_PUSH(&request->pool, &request->assertions, assertion);
}

heapsql_status heapsql_request_add(heapsql_request *request, const char *option, const char *name,
                                   const char *text)
{
    if (!request)
        return HEAPSQL_MISUSE;
    if (!option || !name || !text)
        return outcome(request, refuse(request, "an argument is a null pointer"));
    if (request->command == HS_COMMAND_CHECK && strcmp(option, "suppressions") == 0)
        return outcome(request, add_rules(request, hs_text(text)));
    if (request->command == HS_COMMAND_CHECK && strcmp(option, "assert") == 0)
        return outcome(request, add_assertion(request, (struct hs_assertion){name, text}));
    return outcome(request, refuse_option(request, option));
}

const char *hs_request_conflict(const heapsql_request *request)
{
    if (request->command == HS_COMMAND_WHY && !request->target)
        return "no class, object or function is named; see 'heapsql help why'";
    if (request->command == HS_COMMAND_SHOW && !request->target)
        return "no object is named; see 'heapsql help show'";
    if (request->command == HS_COMMAND_SEARCH && !request->target)
        return "no pattern is given; see 'heapsql help search'";
    if (request->calls && request->by && strcmp(request->by, "function") != 0)
        return "--calls lists functions, so it goes with no other --by";
    if (request->command == HS_COMMAND_CHECK && !request->has_max_growth &&
        (request->baseline || hs_is_dump_named(request->baseline_dump)))
        return "a baseline needs --max-growth, which says how much growth is too much";
    return NULL;
}

heapsql_status heapsql_request_check(heapsql_request *request)
{
    if (!request)
        return HEAPSQL_MISUSE;
    const char *conflict = hs_request_conflict(request);
    return conflict ? outcome(request, refuse(request, "%s", conflict)) : HEAPSQL_OK;
}
