/* Chooses the dumps that a command is about, and makes the tables through which its SQL sees one of them,
 * whatever the input's format: report_dump, report_node, report_site and report_by_*. A dump to compare with
 * has the same tables as report_before_*. */
#ifndef SHELL_REPORTS_HEAPS_H
#define SHELL_REPORTS_HEAPS_H

#include "shell/reports/inquiry.h"

extern const struct flag heap_flag, dump_flag, baseline_dump_flag, by_flag, total_flag;
extern const struct flag *const choice_flags[];

/* Checks those flags and turns them into variables. */
void heaps_read_flags(struct inquiry *inquiry);

/* Comes before all other SQL. */
void heaps_list(struct inquiry *inquiry);

struct choice {
    struct result dumps; /* Best first. */
    size_t current;
};

/* The dumps that the flags allow and that meet `condition`, which is SQL about a row of report_dumps. A heap
 * may come twice in a row: at its peak, and at its end. */
struct choice heaps_choose(struct inquiry *inquiry, const char *condition);

/* The same, for a command that shows both: it gets more of the peaks. */
struct choice heaps_choose_peaks(struct inquiry *inquiry, const char *condition);

/* The same, but each heap comes once, and also if it is empty. */
struct choice heaps_choose_each(struct inquiry *inquiry, const char *condition);

/* A column of the current dump's row in sql/choose.sql. */
int64_t choice_number(const struct choice *choice, const char *column);

/* Keeps an answer to a few heaps. All zeros before the first. */
struct shown_heaps {
    size_t count;
    int64_t last;
};

bool choice_deserves_showing(const struct choice *choice, const struct shown_heaps *shown);
void choice_was_shown(const struct choice *choice, struct shown_heaps *shown);

/* Whether a flag narrows the choice. */
bool heaps_are_narrowed(const struct inquiry *inquiry);

/* Fails because the trace has no `wanted`, and says what it has. */
void heaps_fail(struct inquiry *inquiry, const char *wanted);

/* Whether the current dump is of this kind: "graph", "profile" or "samples". */
bool choice_is(const struct choice *choice, const char *kind);

/* Makes the current dump's tables. */
void heaps_open(struct inquiry *inquiry, const struct choice *choice);

/* Says which dump that is, and makes later sections belong to it. */
void heaps_announce(struct inquiry *inquiry);

/* Frees the choice, and ends the sections about it with a note on the heaps that were not announced. */
void heaps_close(struct inquiry *inquiry, struct choice *choice);

/* Makes the trace that `name` stands for, an attached one or a file, the one to compare with. Without this
 * call it is the inquiry's own. */
void heaps_load_baseline(struct inquiry *inquiry, const char *name);

/* What the names of that trace's tables start with. */
const char *heaps_baseline_prefix(struct inquiry *inquiry);

/* The dump to compare the open one with, if there is one. */
struct choice heaps_choose_before(struct inquiry *inquiry);

/* Makes its tables, which are those of an empty heap if there is none, and report_change. */
void heaps_open_before(struct inquiry *inquiry, const struct choice *choice, const struct choice *before);

/* Makes report_finding for two open heap dumps. The section lists it. */
void heaps_find_growth(struct inquiry *inquiry);
extern const struct section_kind findings_section;

/* A way to add up bytes, as --by names it. */
struct grouping {
    const char *name;
    const char *condition; /* On the dumps that have it. */
    enum { GROUPS_BY_NAME, GROUPS_BY_SITE, GROUPS_AS_TREE } shape;
};

/* That of --by. Without the flag: by class for a graph, and otherwise by function; `choice` may then be NULL
 * to learn only the condition. NULL after a failure. */
const struct grouping *heaps_grouping(struct inquiry *inquiry, const struct choice *choice);

/* Makes report_by_`name` for the current dump, or report_before_by_`name`. */
void heaps_group(struct inquiry *inquiry, const struct choice *choice, const char *name, const char *side);

#endif
