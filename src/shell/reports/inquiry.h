/* One run of report, top, why, diff or check. A command sets variables, runs files from sql/ and keeps the
 * rows of some as sections. After a failure, which is reported, every later call does nothing. */
#ifndef SHELL_REPORTS_INQUIRY_H
#define SHELL_REPORTS_INQUIRY_H

#include "host/output_file.h"
#include "shell/reports/document.h"
#include "shell/reports/template.h"
#include "shell/trace.h"

struct inquiry {
    const struct trace *trace;
    const struct arguments *arguments;
    const char *operand; /* The one beside the trace, or NULL. */
    struct variables variables;
    struct buffer sql; /* All that has run. */
    struct section *sections;
    const struct section *heap; /* That later sections are about. */
    int64_t limit;              /* Of rows in a section: 0 for its default, or -1 for all. */
    bool wants_page;
    bool baseline_is_damaged;
    struct output_file file; /* The page or the JUnit report. */
    bool file_is_printed;
    struct buffer assertions; /* A struct script for each. */
    bool has_failed;
};

void inquiry_free(struct inquiry *inquiry);

void inquiry_fail(struct inquiry *inquiry, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Does nothing if `path` is NULL. */
void inquiry_open_file(struct inquiry *inquiry, const char *path);

/* Each runs sql/`file`.sql. The caller frees the rows of the second. */
void inquiry_run(struct inquiry *inquiry, const char *file);
struct result inquiry_query(struct inquiry *inquiry, const char *file);

/* The first value of its last statement, or 0. */
int64_t inquiry_number(struct inquiry *inquiry, const char *file);

/* Adds a section, whose rows it lends. */
const struct result *inquiry_show(struct inquiry *inquiry, const struct section_kind *kind);

/* Adds a section that the next ones belong to, until inquiry->heap changes. */
void inquiry_show_heap(struct inquiry *inquiry, const struct section_kind *kind);

#endif
