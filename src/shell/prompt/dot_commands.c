/* The table of dot commands, from which .help and their completion are made. A command's argument is the
 * rest of its line. */
#include "shell/prompt/dot_commands.h"

#include "host/clock.h"
#include "host/console.h"
#include "host/sql_words.h"
#include "shell/export.h"
#include "shell/prompt/listings.h"
#include "shell/report_commands.h"
#include "shell/report_job.h"
#include "shell/results.h"

#include <glob.h>
#include <stdlib.h>

#define BLANKS " \t\n"

enum { USAGE_WIDTH = 22 };

struct dot_command {
    const char *name;
    const char *argument; /* As .help shows it. */
    const char *help;     /* NULL for another name of a command. */
    /* `argument` is "" if there is none. Returns false if it is not of the form that the command takes. */
    bool (*run)(struct prompt_state *state, const char *argument);
    void (*offer_arguments)(heapsql *handle, struct words *words); /* May be NULL. */
    const struct command *report;                                  /* In place of `run`. */
};

void run_at_prompt(struct prompt_state *state, struct script *script)
{
    int64_t start = clock_now();
    results_print(state->trace->handle, &state->display, script, 1);
    if (state->shows_time)
        console_note("Time: %.3f ms", (double)(clock_now() - start) / NANOSECONDS_PER_MILLISECOND);
}

static bool list_tables(struct prompt_state *state, const char *pattern)
{
    print_tables(state->trace->handle, pattern);
    return true;
}

static bool describe_tables(struct prompt_state *state, const char *pattern)
{
    print_schema(state->trace->handle, pattern);
    return true;
}

static bool set_mode(struct prompt_state *state, const char *name)
{
    const struct format *format = *name ? format_find(name) : NULL;
    if (format)
        state->display.format = format;
    else if (!*name)
        console_note("The mode is %s.", state->display.format->name);
    return true;
}

static bool set_width(struct prompt_state *state, const char *width)
{
    bool is_off = strcmp(width, "off") == 0;
    bool is_number = *width && width[strspn(width, "0123456789")] == '\0';
    if (!is_off && !is_number && strcmp(width, "auto") != 0)
        return false;
    state->display.column_limit = is_number ? strtoul(width, NULL, 10) : 0;
    state->display.wide = is_off || state->display.column_limit > 0;
    return true;
}

static bool set_timer(struct prompt_state *state, const char *setting)
{
    bool is_on = strcmp(setting, "on") == 0;
    if (!is_on && strcmp(setting, "off") != 0)
        return false;
    state->shows_time = is_on;
    return true;
}

static bool read_file(struct prompt_state *state, const char *path)
{
    if (!*path || path_is_stdin(path))
        return false;
    struct script script;
    if (script_read(&script, path))
        run_at_prompt(state, &script);
    free_buffer(&script.sql);
    return true;
}

static bool dump_tables(struct prompt_state *state, const char *path)
{
    static const char force[] = "--force";
    size_t first_size = strcspn(path, BLANKS);
    bool is_forced = first_size == strlen(force) && strncmp(path, force, first_size) == 0;
    if (is_forced)
        path += first_size + strspn(path + first_size, BLANKS);
    if (*path)
        export_sqlite(state->trace->handle, (struct output_place){path, .is_forced = is_forced});
    return *path;
}

static bool reset(struct prompt_state *state, const char *argument)
{
    if (!*argument && heapsql_reset(state->trace->handle) != HEAPSQL_OK)
        console_report("%s", heapsql_message(state->trace->handle));
    return !*argument;
}

static bool quit(struct prompt_state *state, const char *argument)
{
    state->has_quit = !*argument;
    return state->has_quit;
}

static void offer_formats(heapsql *handle, struct words *words)
{
    (void)handle;
    for (const struct format *const *format = formats; *format; format++)
        words_offer(words, (*format)->name);
}

static void offer_files(heapsql *handle, struct words *words)
{
    (void)handle;
    struct hs_buffer pattern = formatted("%s*", words->prefix);
    glob_t found = {0};
    if (glob(hs_buffer_string(&pattern), GLOB_MARK, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++)
            words_offer(words, found.gl_pathv[i]);
    }
    globfree(&found);
    free_buffer(&pattern);
}

static bool print_help(struct prompt_state *state, const char *argument);

static const struct dot_command dot_commands[] = {
    {".report", "", "Say where the memory is, and what may leak", .report = &report_command},
    {".top", "[--by WHAT]", "List what holds the most memory", .report = &top_command},
    {".why", "CLASS", "Show what keeps a class's instances alive", .report = &why_command},
    {".show", "OBJECT", "Open an object: its fields, entries and holders", .report = &show_command},
    {".diff", "[BEFORE]", "Show what grew since a trace, or the first dump", NULL, offer_files,
     &diff_command},
    {".check", "[FLAGS]", "Compare the memory with a budget", .report = &check_command},
    {".dominators", "[OBJECT]", "Walk down what an object alone keeps alive", .report = &dominators_command},
    {".threads", "[FLAGS]", "Show what each thread holds, and its stack", .report = &threads_command},
    {".search", "PATTERN", "Find strings, and what holds them", .report = &search_command},
    {".tables", "[PATTERN]", "List the tables, views and table functions", list_tables, offer_table_names},
    {".schema", "[PATTERN]", "Show their columns and what each means", describe_tables, offer_table_names},
    {".mode", "[FORMAT]", "Print results as table, csv, json, ndjson or markdown", set_mode, offer_formats},
    {".width", "auto|off|N", "Cut text to fit the terminal, never, or at N cells", set_width, NULL},
    {".timer", "on|off", "Show how long each query takes", set_timer, NULL},
    {".read", "FILE", "Run the SQL in FILE", read_file, offer_files},
    {".dump", "[--force] FILE", "Write the built-in tables to an SQLite database", dump_tables, offer_files},
    {".reset", "", "Drop all that your SQL has made and included", reset, NULL},
    {".help", "", "Show this list", print_help, NULL},
    {".quit", "", "Leave; so do .q, .exit and Ctrl-D", quit, NULL},
    {".q", "", NULL, quit, NULL},
    {".exit", "", NULL, quit, NULL},
};

static bool print_help(struct prompt_state *state, const char *argument)
{
    (void)state;
    (void)argument;
    struct hs_buffer help = new_buffer();
    for (size_t i = 0; i < HS_COUNT(dot_commands); i++) {
        const struct dot_command *command = &dot_commands[i];
        if (command->help)
            hs_buffer_format(&help, "%s %-*s%s\n", command->name, USAGE_WIDTH - (int)strlen(command->name),
                             command->argument, command->help);
    }
    hs_buffer_add_text(&help, "\nThe first five take the flags that 'heapsql help COMMAND' lists.\n"
                              "SQL may span lines and ends with a semicolon. In a PATTERN, * is any text.\n"
                              "Tab completes names, Ctrl-R searches the history and Ctrl-C stops a query.\n");
    console_print_and_free(&help);
    return true;
}

static const struct dot_command *find_dot_command(const char *line)
{
    size_t size = strcspn(line, BLANKS ";");
    for (size_t i = 0; i < HS_COUNT(dot_commands); i++) {
        if (strlen(dot_commands[i].name) == size && strncmp(dot_commands[i].name, line, size) == 0)
            return &dot_commands[i];
    }
    return NULL;
}

/* Drops the blanks at the end, and a semicolon typed from habit. */
static void trim_line(char *line)
{
    size_t size = strlen(line);
    while (size && strchr(BLANKS ";", line[size - 1]))
        size--;
    line[size] = '\0';
}

/* Drops the blanks before an argument, and a pair of quotes. */
static const char *trim_argument(char *text)
{
    text += strspn(text, BLANKS);
    size_t size = strlen(text);
    bool is_quoted = size >= 2 && strchr("'\"", text[0]) && text[size - 1] == text[0];
    text[size - is_quoted] = '\0';
    return text + is_quoted;
}

static bool run_report(struct prompt_state *state, const struct command *report, char *line)
{
    enum exit_code code;
    bool is_well_formed = report_run_at_prompt(report, state->trace, state->display, line, &code);
    if (report == &check_command)
        state->verdict = worse_exit_code(state->verdict, code);
    return is_well_formed;
}

void dot_command_run(struct prompt_state *state, char *line)
{
    trim_line(line);
    const struct dot_command *command = find_dot_command(line);
    if (!command)
        console_report("there is no command %.*s; .help lists them", (int)strcspn(line, BLANKS), line);
    else if (command->report ? !run_report(state, command->report, line)
                             : !command->run(state, trim_argument(line + strlen(command->name))))
        console_report("usage: %s %s", command->name, command->argument);
}

void dot_command_offer_names(struct words *words)
{
    for (size_t i = 0; i < HS_COUNT(dot_commands); i++) {
        if (dot_commands[i].help)
            words_offer(words, dot_commands[i].name);
    }
}

void dot_command_offer_arguments(heapsql *handle, const char *line, struct words *words)
{
    const struct dot_command *command = find_dot_command(line);
    if (command && command->offer_arguments)
        command->offer_arguments(handle, words);
}
