/* What is behind heapsql_request: a command's options, read and checked. */
#ifndef HS_REPORTS_REQUEST_H
#define HS_REPORTS_REQUEST_H

#include "base/arena.h"
#include "base/buffer.h"
#include "heapsql.h"

enum hs_command {
    HS_COMMAND_REPORT,
    HS_COMMAND_TOP,
    HS_COMMAND_WHY,
    HS_COMMAND_DIFF,
    HS_COMMAND_CHECK,
    HS_COMMAND_SHOW,
    HS_COMMAND_THREADS,
    HS_COMMAND_SEARCH,
    HS_COMMAND_DOMINATORS
};

extern const char *const hs_command_names[];

/* All zeros leaves the choice to the command. */
struct hs_wanted_dump {
    bool is_peak;
    int64_t number; /* From 1 at the first or -1 at the last. */
};

static inline bool hs_is_dump_named(struct hs_wanted_dump dump)
{
    return dump.is_peak || dump.number;
}

struct hs_assertion {
    const char *name, *sql;
};

typedef HS_ARRAY(const char *) hs_text_array;

/* It must not move. Texts are NULL unless they were set. */
struct heapsql_request {
    struct hs_env env;
    struct hs_pool pool;
    struct hs_arena texts;
    struct hs_buffer message;

    enum hs_command command;
    const char *process, *heap, *by, *sort, *calls, *thread, *target, *baseline;
    struct hs_wanted_dump dump, baseline_dump;
    hs_text_array skips, withouts;
    int64_t limit;  /* Of rows in a section: 0 for its default, or -1 for all. */
    int64_t offset; /* Of the first entry that `show` lists. */
    int64_t depth;  /* The levels that `dominators` shows, or 0 for its default. */
    bool keeps_allocators, is_total, shows_values, wants_page;

    bool has_max_size, has_max_growth;
    int64_t max_size, max_growth;
    double max_growth_percent;
    const char *max_growth_share; /* That as it was given, or NULL for a size. */
    hs_text_array rules;
    hs_i64_array rule_lines;
    HS_ARRAY(struct hs_assertion) assertions;
};

/* Why the options do not go together, or NULL. */
const char *hs_request_conflict(const heapsql_request *request);

#endif
