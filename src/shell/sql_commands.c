/* The commands that run the user's SQL. */
#include "host/console.h"
#include "server/remote.h"
#include "shell/batch/batch.h"
#include "shell/output_flags.h"
#include "shell/remote_flags.h"
#include "shell/sql_steps.h"

#include <unistd.h>

static bool query_server(const struct arguments *arguments, const char *sql, const char *sql_path)
{
    const flag_list local_flags[] = {step_flags, FLAG_LIST(&strict_flag), load_flags, package_flags};
    for (size_t i = 0; i < HS_COUNT(local_flags); i++) {
        if (!refuse_flags(arguments, local_flags[i], "--remote"))
            return false;
    }
    struct display display;
    struct script script = sql ? script_of_argument(sql) : (struct script){0};
    struct rows *rows = NULL;
    if (display_read(&display, arguments, &csv_format) && (sql || script_read(&script, sql_path)))
        rows = remote_rows_open(flag_value(arguments, &remote_flag), flag_value(arguments, &token_flag),
                                &script);
    bool succeeded = rows && results_print_rows(&display, rows);
    remote_rows_close(rows);
    free_buffer(&script.sql);
    return succeeded;
}

static enum exit_code run_query(const struct arguments *arguments)
{
    bool is_remote = flag_value(arguments, &remote_flag);
    const char *sql_path = flag_value(arguments, &query_file_flag);
    const char *sql =
        arguments->operand_count > !is_remote ? arguments->operands[arguments->operand_count - 1] : NULL;
    if (sql && sql_path && !is_remote && access(sql, F_OK) == 0)
        sql = NULL; /* It is the last file of a series. */
    if (is_remote && arguments->operand_count > 1) {
        console_report("--remote takes the place of the trace; give only the SQL");
        return EXIT_FAILED;
    }
    if (!is_remote && !refuse_flags(arguments, FLAG_LIST(&token_flag), "a query without --remote"))
        return EXIT_FAILED;
    if (sql && sql_path) {
        console_report("give the SQL either as an argument or with --query-file, not both");
        return EXIT_FAILED;
    }
    if (!sql && !sql_path && isatty(STDIN_FILENO)) {
        console_report("no SQL to run; give it as the last argument, with -f FILE or on standard input");
        return EXIT_FAILED;
    }
    sql_path = sql || sql_path ? sql_path : "-";
    if (is_remote)
        return query_server(arguments, sql, sql_path) ? EXIT_OK : EXIT_FAILED;
    return run_sql_steps(
        arguments, (struct sql_steps){.sql = sql, .sql_path = sql_path, .is_sql_an_operand = sql != NULL});
}

static const struct command query_command = {
    .name = "query",
    .operands = "TRACE... [SQL]",
    .summary = "Run SQL and print the results",
    .details = "The SQL comes from -f FILE, from the last argument, or else from standard input.\n"
               "Results are CSV by default. TRACE may be - for standard input. To load a big trace\n"
               "once for many queries, see 'heapsql help server'.\n",
    .flags = {FLAG_LIST(&query_file_flag, &remote_flag, &token_flag), step_flags, FLAG_LIST(&force_flag),
              PROMPT_FLAGS},
    .needs_trace = true,
    .traceless_flags = FLAG_LIST(&remote_flag),
    .most_operands = 2,
    .takes_series = true,
    .run = run_query,
};

static enum exit_code run_prompt(const struct arguments *arguments)
{
    return run_sql_steps(arguments, (struct sql_steps){0});
}

static const struct command interactive_command = {
    .name = "interactive",
    .operands = "TRACE...",
    .summary = "Open an SQL prompt",
    .details = "Type .help at the prompt for its commands. TRACE may be - for standard input.\n",
    .flags = {PROMPT_FLAGS},
    .needs_trace = true,
    .most_operands = 1,
    .takes_series = true,
    .run = run_prompt,
};

const struct command *const sql_commands[] = {&query_command, &interactive_command, &batch_command,
                                              &metrics_command, NULL};
