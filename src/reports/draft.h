/* A report while it is being made. A command sets parameters, runs files from sql/ in a session of its own,
 * and keeps the rows of some as sections. After a failure every later call does nothing, and gives no rows.
 */
#ifndef HS_REPORTS_DRAFT_H
#define HS_REPORTS_DRAFT_H

#include "base/map.h"
#include "reports/document.h"
#include "reports/parameters.h"
#include "reports/request.h"

struct hs_draft {
    const heapsql_request *request;
    heapsql *owner;   /* The caller's handle. */
    heapsql *session; /* Where the SQL runs. Another earlier trace is attached to it as `before`. */
    bool is_one_trace;
    heapsql_report *report; /* All rows and texts are from its pool. */
    hs_report_parameters parameters;
    const struct heapsql_section *heap; /* That later sections are about. */
    const char *unused_steps; /* "path" or "stack": the column that this kind of heap has no use for. */
    hs_i64_array shown_dumps;
    struct hs_map checked_places; /* By trace and dump, in the next: suppressions are slow to apply. */
    hs_i64_array checked_sizes;
    heapsql_status status;
    struct hs_buffer message;
};

struct hs_section_kind {
    const char *file;
    enum hs_section_layout layout;
    const char *key, *heading, *shown; /* As in heapsql_section and hs_section. */
    int default_limit;                 /* Of rows. */
    bool is_main;
};

struct hs_sql_file {
    const char *name, *text;
};

/* The files under sql/, up to one without a name. scripts/embed-texts writes the list. */
extern const struct hs_sql_file hs_report_files[];

void hs_draft_fail(struct hs_draft *draft, heapsql_status status, const char *format, ...) HS_PRINTF(3, 4);

/* Adds a line to the message of the failure, for something that the trace does have. */
void hs_draft_suggest(struct hs_draft *draft, const char *text);

/* Fails unless `status` is HS_OK, which it returns as true. */
static inline bool hs_draft_check(struct hs_draft *draft, hs_status status)
{
    if (status != HS_OK)
        hs_draft_fail(draft, (heapsql_status)status, "%s", hs_env_explain(&draft->report->env, status));
    return status == HS_OK && draft->status == HEAPSQL_OK;
}

/* A text that lasts as long as the report; "" after a failure. */
const char *hs_draft_format(struct hs_draft *draft, const char *format, ...) HS_PRINTF(2, 3);

/* The same for the contents of a buffer, which it frees. */
const char *hs_draft_keep(struct hs_draft *draft, struct hs_buffer *text);

/* `name` and the value's text must last as long as the report. */
void hs_draft_set(struct hs_draft *draft, const char *name, struct heapsql_value value);

static inline void hs_draft_set_integer(struct hs_draft *draft, const char *name, int64_t integer)
{
    hs_draft_set(draft, name, hs_integer_value(integer));
}

static inline void hs_draft_set_text(struct hs_draft *draft, const char *name, const char *text)
{
    hs_draft_set(draft, name, hs_text_value(text));
}

/* These set a JSON array, or NULL for an empty one. */
void hs_draft_set_integers(struct hs_draft *draft, const char *name, const hs_i64_array *integers);
void hs_draft_set_texts(struct hs_draft *draft, const char *name, const hs_text_array *texts);

/* Each runs sql/`file`.sql, and gives the rows of its last statement that has columns. Only the first is part
 * of the report's SQL; the second is for the choices that lead to it. */
struct heapsql_section hs_draft_run(struct hs_draft *draft, const char *file);
struct heapsql_section hs_draft_look_up(struct hs_draft *draft, const char *file);

/* Adds a section. The second has a heading that is made for the occasion. */
const struct heapsql_section *hs_draft_show(struct hs_draft *draft, const struct hs_section_kind *kind);
const struct heapsql_section *hs_draft_show_as(struct hs_draft *draft, const struct hs_section_kind *kind,
                                               const char *heading);

#endif
