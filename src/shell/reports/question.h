/* The commands that answer a question about a trace with no SQL from the user. Each is also a dot command. */
#ifndef SHELL_REPORTS_QUESTION_H
#define SHELL_REPORTS_QUESTION_H

#include "shell/formats/format.h"
#include "shell/reports/inquiry.h"

struct question {
    struct command command;
    enum {
        OPERAND_NONE,
        OPERAND_AFTER_TRACE,
        OPERAND_BEFORE_TRACE, /* Optional. */
    } operand;
    void (*read_flags)(
        struct inquiry *inquiry); /* Before the load, so no mistake waits for it. May be NULL. */
    enum exit_code (*ask)(struct inquiry *inquiry);
};

extern const struct question report_question, top_question, why_question, diff_question, check_question;

extern const struct flag html_flag;
extern const struct flag *const question_flags[];

/* Loads the trace, asks and prints. */
enum exit_code question_run(const struct question *question, const struct arguments *arguments);

/* The same for a trace that is loaded. `line` has the flags and operands, and is changed. Returns false if
 * the operands are not those that it takes. */
bool question_run_at_prompt(const struct question *question, const struct trace *trace,
                            struct display display, char *line);

#endif
