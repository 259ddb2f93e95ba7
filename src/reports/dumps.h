/* Chooses the dumps that a report is about, and says so in it. */
#ifndef HS_REPORTS_DUMPS_H
#define HS_REPORTS_DUMPS_H

#include "reports/draft.h"

/* One of some rows of heap_dump. Past the last, its columns are NULL. */
struct hs_choice {
    struct heapsql_section dumps; /* Best first. */
    size_t current;
};

enum hs_choosing {
    HS_CHOOSE_ONE_MOMENT,   /* For a command that shows one dump. A heap's end follows its peak, to fall back
                               on. */
    HS_CHOOSE_PEAK_AND_END, /* For one that shows both, and so takes more of the peaks. */
    HS_CHOOSE_EACH_HEAP,    /* Each heap of live bytes once, also if it is empty. */
};

/* The dumps that the request allows. */
struct hs_choice hs_choose_dumps(struct hs_draft *draft, enum hs_choosing choosing);

/* Makes the best HPROF dump, or else V8 snapshot, that the request allows the one in use. If there is none,
 * it fails, and says that only such a dump has `what`. */
void hs_use_hprof_dump(struct hs_draft *draft, const char *what, bool or_snapshot);

/* The dump to compare the one in use with, if there is one. */
struct hs_choice hs_choose_before(struct hs_draft *draft);

static inline bool hs_is_chosen(const struct hs_choice *choice)
{
    return choice->current < choice->dumps.row_count;
}

static inline int64_t hs_chosen(const struct hs_choice *choice, const char *column)
{
    return hs_integer_at(&choice->dumps, choice->current, column);
}

/* `kind` is "graph", "profile" or "samples". */
static inline bool hs_choice_is(const struct hs_choice *choice, const char *kind)
{
    return strcmp(hs_text_at(&choice->dumps, choice->current, "kind"), kind) == 0;
}

/* What its sites are called: "path" or "stack". */
static inline const char *hs_steps_of(const struct hs_choice *choice)
{
    return hs_choice_is(choice, "graph") ? "path" : "stack";
}

/* What the request groups by; without a word from it, classes in a heap dump and otherwise functions. */
const char *hs_grouping_of(const struct hs_draft *draft, const struct hs_choice *choice);

/* Makes it the SQL's :dump, or its :before. The second may be none, which stands for an empty heap. */
void hs_use_dump(struct hs_draft *draft, const struct hs_choice *choice);
void hs_use_before(struct hs_draft *draft, const struct hs_choice *before);

/* Says which dump is in use, and makes later sections belong to it. */
void hs_announce_dump(struct hs_draft *draft, const struct hs_choice *choice);

/* Ends the sections about dumps, with notes on the trace and on the heaps that were not announced. */
void hs_end_dumps(struct hs_draft *draft);

/* Whether an option narrows the choice. */
bool hs_is_choice_narrowed(const struct hs_draft *draft);

/* Fails because the trace has no `wanted`, and says what it has. */
void hs_fail_without(struct hs_draft *draft, const char *wanted);

/* Keeps a report to a few heaps. All zeros before the first. */
struct hs_shown_heaps {
    size_t count;
    int64_t last;
};

/* Whether its heap has just been shown, at its peak. */
static inline bool hs_follows_peak(const struct hs_choice *choice, const struct hs_shown_heaps *shown)
{
    return shown->count && shown->last == hs_chosen(choice, "heap_id");
}

bool hs_deserves_showing(const struct hs_choice *choice, const struct hs_shown_heaps *shown);
void hs_count_as_shown(const struct hs_choice *choice, struct hs_shown_heaps *shown);

#endif
