/* One run of a report command: its flags become a request, and the result is printed and saved. */
#ifndef SHELL_REPORT_JOB_H
#define SHELL_REPORT_JOB_H

#include "host/output_file.h"
#include "server/reports.h"
#include "shell/results.h"
#include "shell/trace.h"

struct report_job {
    const struct command *command;
    const struct arguments *arguments;
    Hs__ReportRequest *request;
    const char *baseline;    /* An attached trace or a file; or NULL. */
    struct trace before;     /* That file, from when it is first needed. */
    struct output_file file; /* For the page or the JUnit report. */
};

/* `operand` is what `why` asks about or `diff` compares with, or NULL. Returns false after reporting a
 * mistake. Either way, close the job. */
bool report_job_open(struct report_job *job, const struct command *command, const struct arguments *arguments,
                     const char *operand, const struct display *display);

/* Keeps the file if `succeeded`. Returns whether all did. */
bool report_job_close(struct report_job *job, bool succeeded);

/* Loads the baseline, unless `trace` has it attached. Returns false after reporting why it could not. */
bool report_job_load_baseline(struct report_job *job, const struct trace *trace);

/* Returns false if it is a refusal, after reporting that. `trace_name` may be NULL. */
bool report_was_made(const Hs__ReportResult *result, const char *trace_name);

/* Loads the trace or calls the server, asks and prints. */
enum exit_code report_run(const struct command *command, const struct arguments *arguments);

/* The same for a trace that is loaded. `line` has the flags and operands, and is changed. Returns false if
 * the operands are not those that it takes. */
bool report_run_at_prompt(const struct command *command, const struct trace *trace, struct display display,
                          char *line, enum exit_code *code);

#endif
