/* The values that a report's SQL reads as :name: integers, text and NULLs. A name that has not been set is an
 * error, never a NULL. */
#ifndef HS_REPORTS_PARAMETERS_H
#define HS_REPORTS_PARAMETERS_H

#include "base/buffer.h"
#include "heapsql.h"

struct hs_report_parameter {
    const char *name; /* Without its colon. It is borrowed, like the value's text. */
    struct heapsql_value value;
};

typedef HS_ARRAY(struct hs_report_parameter) hs_report_parameters;

static inline struct heapsql_value hs_integer_value(int64_t integer)
{
    return (struct heapsql_value){HEAPSQL_INTEGER, .integer = integer};
}

/* `text` may be NULL. */
static inline struct heapsql_value hs_text_value(const char *text)
{
    return (struct heapsql_value){text ? HEAPSQL_TEXT : HEAPSQL_NULL, .text = text,
                                  .size = text ? strlen(text) : 0};
}

hs_status hs_set_parameter(struct hs_pool *pool, hs_report_parameters *parameters, const char *name,
                           struct heapsql_value value);

/* Binds those of the cursor's statement. *missing is the name of one that has not been set, or NULL. */
heapsql_status hs_bind_parameters(heapsql_cursor *cursor, const hs_report_parameters *parameters,
                                  const char **missing);

/* Appends `sql` with literals in place of its parameters, so that it can be printed and run as it is. */
void hs_spell_parameters(struct hs_buffer *out, const char *sql, const hs_report_parameters *parameters);

/* Appends a JSON string, as json_each reads it: bytes that are not UTF-8 stay as they are. */
void hs_add_json_text(struct hs_buffer *out, const char *text);

#endif
