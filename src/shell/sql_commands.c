/* The commands that load a trace and run the user's SQL on it: query, interactive, and the classic form
 * that has flags but no command. They differ only in where the SQL comes from. */
#include "shell/command.h"
#include "shell/packages.h"
#include "shell/prompt/prompt.h"
#include "shell/results.h"
#include "shell/trace.h"
#include "shell/util/console.h"
#include "shell/util/interrupt.h"
#include "shell/util/units.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct job {
    const struct arguments *arguments;
    const char *trace_path;
    const char *sql;      /* Runs first. May be NULL. */
    const char *sql_path; /* Runs second. May be NULL. */
    struct script scripts[2];
    size_t script_count;
    struct packages packages;
    FILE *prompt_input; /* NULL if no prompt is to open. */
    struct heapsql_options options;
    struct display display;
};

static bool read_jvm_references(const char *width, heapsql_jvm_references *references)
{
    if (strcmp(width, "compressed") == 0)
        *references = HEAPSQL_JVM_REFERENCES_COMPRESSED;
    else if (strcmp(width, "wide") == 0)
        *references = HEAPSQL_JVM_REFERENCES_WIDE;
    else
        console_report("--jvm-references needs compressed or wide, not '%s'", width);
    return *references != HEAPSQL_JVM_REFERENCES_INFERRED;
}

static bool read_settings(struct job *job)
{
    const char *const *values = job->arguments->values;
    const char *limit = values[FLAG_MEMORY_LIMIT];
    if (limit && (!units_parse_size(limit, &job->options.memory_limit) || job->options.memory_limit == 0)) {
        console_report("--memory-limit needs a size such as 500M or 4G, not '%s'", limit);
        return false;
    }
    const char *width = values[FLAG_JVM_REFERENCES];
    if (width && !read_jvm_references(width, &job->options.jvm_references))
        return false;
    job->display.wide = values[FLAG_WIDE] != NULL;
    job->display.format = values[FLAG_FORMAT] ? format_find(values[FLAG_FORMAT]) : &csv_format;
    return job->display.format != NULL;
}

static bool sql_is_on_stdin(const struct job *job)
{
    return job->sql_path && path_is_stdin(job->sql_path);
}

static bool open_prompt_input(struct job *job)
{
    if ((job->sql || job->sql_path) && !job->arguments->values[FLAG_INTERACTIVE])
        return true;
    if (job->arguments->values[FLAG_PERF_FILE]) {
        console_report("--perf-file needs SQL to time, and cannot be used with the prompt");
        return false;
    }
    job->prompt_input =
        path_is_stdin(job->trace_path) || sql_is_on_stdin(job) ? fopen("/dev/tty", "re") : stdin;
    if (!job->prompt_input)
        console_report(
            "standard input is taken and there is no terminal for the prompt; give the SQL with -Q or -q");
    return job->prompt_input != NULL;
}

static bool read_scripts(struct job *job)
{
    if (path_is_stdin(job->trace_path) && sql_is_on_stdin(job)) {
        console_report("the trace and the SQL cannot both come from standard input");
        return false;
    }
    if (job->sql)
        buffer_append_string(&job->scripts[job->script_count++].sql, job->sql);
    return !job->sql_path || script_read(&job->scripts[job->script_count++], job->sql_path);
}

static bool write_perf_file(const char *path, int64_t load_nanoseconds, int64_t query_nanoseconds)
{
    FILE *file = fopen(path, "we");
    if (file) {
        (void)fprintf(file, "%" PRId64 ",%" PRId64, load_nanoseconds, query_nanoseconds);
        if (fclose(file) == 0)
            return true;
    }
    console_report("%s: %s", path, strerror(errno));
    struct stat status;
    if (file && lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        (void)unlink(path);
    return false;
}

static bool run_on_trace(struct job *job, const struct trace *trace)
{
    const char *const *values = job->arguments->values;
    int64_t start = units_now();
    if (job->script_count && !results_print(trace->handle, &job->display, job->scripts, job->script_count))
        return false;
    if (values[FLAG_PERF_FILE])
        return write_perf_file(values[FLAG_PERF_FILE], trace->load_nanoseconds, units_now() - start);
    if (!job->prompt_input)
        return true;
    if (!values[FLAG_FORMAT])
        job->display.format = &table_format;
    return prompt_run(trace, job->display, job->prompt_input);
}

static enum exit_code run_job(const struct arguments *arguments, const char *sql, const char *sql_path)
{
    struct job job = {
        .arguments = arguments, .trace_path = arguments->operands[0], .sql = sql, .sql_path = sql_path};
    struct trace trace = {0};
    /* The load comes last, so that no mistake has to wait for it. */
    bool succeeded = read_settings(&job) && open_prompt_input(&job) && read_scripts(&job) &&
                     packages_read(&job.packages, arguments) &&
                     trace_load(&trace, job.trace_path, job.options) &&
                     packages_add(&job.packages, trace.handle);
    packages_free(&job.packages);
    if (succeeded) {
        interrupt_watch(trace.handle);
        succeeded = run_on_trace(&job, &trace);
        interrupt_watch(NULL);
    }
    heapsql_close(trace.handle);
    for (size_t i = 0; i < job.script_count; i++)
        buffer_free(&job.scripts[i].sql);
    if (job.prompt_input && job.prompt_input != stdin)
        (void)fclose(job.prompt_input);
    if (!succeeded)
        return EXIT_FAILED;
    return trace.is_damaged && arguments->values[FLAG_STRICT] ? EXIT_DAMAGED_TRACE : EXIT_OK;
}

static enum exit_code run_from_flags(const struct arguments *arguments)
{
    return run_job(arguments, arguments->values[FLAG_QUERY_STRING], arguments->values[FLAG_QUERY_FILE]);
}

static enum exit_code run_query(const struct arguments *arguments)
{
    const char *sql = arguments->operand_count > 1 ? arguments->operands[1] : NULL;
    const char *sql_path = arguments->values[FLAG_QUERY_FILE];
    if (sql && sql_path) {
        console_report("give the SQL either as an argument or with --query-file, not both");
        return EXIT_FAILED;
    }
    if (!sql && !sql_path && isatty(STDIN_FILENO)) {
        console_report("no SQL to run; give it after the trace, with -f FILE or on standard input");
        return EXIT_FAILED;
    }
    return run_job(arguments, sql, sql || sql_path ? sql_path : "-");
}

#define PROMPT_FLAGS                                                                                         \
    (FLAG_BIT(FLAG_FORMAT) | FLAG_BIT(FLAG_WIDE) | FLAG_BIT(FLAG_STRICT) | FLAG_BIT(FLAG_MEMORY_LIMIT) |     \
     FLAG_BIT(FLAG_JVM_REFERENCES) | FLAG_BIT(FLAG_ADD_SQL_PACKAGE) | FLAG_BIT(FLAG_OVERRIDE_SQL_PACKAGE))
#define BATCH_FLAGS                                                                                          \
    (PROMPT_FLAGS | FLAG_BIT(FLAG_QUERY_FILE) | FLAG_BIT(FLAG_INTERACTIVE) | FLAG_BIT(FLAG_PERF_FILE))

const struct command classic_command = {
    .operands = "TRACE",
    .summary = "Load a heap trace and query it in SQL",
    .details = "With -Q or -q the results are printed, as CSV by default. With neither, a prompt\n"
               "opens. TRACE may be - for standard input.\n",
    .flags = BATCH_FLAGS | FLAG_BIT(FLAG_QUERY_STRING),
    .needs_trace = true,
    .most_operands = 1,
    .run = run_from_flags,
};

const struct command query_command = {
    .name = "query",
    .operands = "TRACE [SQL]",
    .summary = "Run SQL and print the results",
    .details = "The SQL comes from the argument, from -f FILE, or else from standard input.\n"
               "Results are CSV by default. TRACE may be - for standard input.\n",
    .flags = BATCH_FLAGS,
    .needs_trace = true,
    .most_operands = 2,
    .run = run_query,
};

const struct command interactive_command = {
    .name = "interactive",
    .operands = "TRACE",
    .summary = "Open an SQL prompt",
    .details = "Type .help at the prompt for its commands. TRACE may be - for standard input.\n",
    .flags = PROMPT_FLAGS,
    .needs_trace = true,
    .most_operands = 1,
    .run = run_from_flags,
};
