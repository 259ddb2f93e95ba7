/* The files under sql/ and page/, and the values that fill their ${name} places. */
#ifndef SHELL_REPORTS_TEMPLATE_H
#define SHELL_REPORTS_TEMPLATE_H

#include "host/rows.h"

struct report_text {
    const char *name, *text;
};

/* Made by the build. It ends with a NULL name. */
extern const struct report_text report_texts[];

/* The text of the file `folder`/`name`, without .sql in the name. */
const char *template_text(const char *folder, const char *name);

/* All zeros has no variables. */
struct variables {
    struct variable *first;
};

/* The value, to append to. It starts empty. */
struct buffer *variable(struct variables *variables, const char *name);

/* Sets it as it is written, so never to text from a trace or a user. */
void variable_set(struct variables *variables, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Set it to an SQL literal. `text` may be NULL. */
void variable_set_value(struct variables *variables, const char *name, struct value value);
void variable_set_text(struct variables *variables, const char *name, const char *text);

void variables_free(struct variables *variables);

void sql_append_text(struct buffer *sql, const char *text, size_t size);

/* Values are not searched for further places. */
void template_expand(struct buffer *out, const char *text, struct variables *variables);

#endif
