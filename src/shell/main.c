/* The heapsql program: picks the command, checks its arguments and runs it. Help is made from the same
 * tables of commands and flags. */
#include "host/console.h"
#include "host/script.h"
#include "shell/command.h"
#include "shell/perfetto/traceconv.h"

#include <heapsql.h>

#include <stdlib.h>
#include <unistd.h>

enum { HELP_COLUMN = 32 };

static enum exit_code run_help(const struct arguments *arguments);

static const struct command help_command = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "Describe a command",
    .details = "With no COMMAND, lists them all.\n",
    .most_operands = 1,
    .run = run_help,
};

static const struct command *const help_commands[] = {&help_command, NULL};

static const struct command *const *const command_lists[] = {
    report_commands, ui_commands,     sql_commands,   record_commands,
    export_commands, server_commands, cache_commands, help_commands};

static const struct flag help_flag = {"help", "h", NULL, "Print help"};
static const struct flag classic_help_flag = {"help-classic", "", NULL, "Print help on standard error"};
static const struct flag version_flag = {"version", "v", NULL, "Print the version"};
static const flag_list command_help_flags = FLAG_LIST(&help_flag);
static const flag_list program_flags = FLAG_LIST(&version_flag, &help_flag, &classic_help_flag);

/* Returns the classic form if the word names no command, and NULL after reporting one that we lack. */
static const struct command *find_command(const char *word)
{
    for (size_t i = 0; i < HS_COUNT(command_lists); i++) {
        for (const struct command *const *command = command_lists[i]; *command; command++) {
            if (strcmp((*command)->name, word) == 0)
                return *command;
        }
    }
    if (strcmp(word, "summarize") != 0)
        return &classic_command;
    console_report(
        "%s is a Perfetto command that heapsql does not support; for a file of that name, write ./%s", word,
        word);
    return NULL;
}

struct flag_lists {
    flag_list at[MOST_FLAG_LISTS + 2]; /* Ends with NULL. */
};

static struct flag_lists flags_of(const struct command *command)
{
    struct flag_lists lists = {0};
    size_t count = 0;
    for (; count < MOST_FLAG_LISTS && command->flags[count]; count++)
        lists.at[count] = command->flags[count];
    lists.at[count] = command->name ? command_help_flags : program_flags;
    return lists;
}

/* Finishes the line that began at `line_start`, with `help` in the second column. */
static void append_explanation(struct hs_buffer *out, size_t line_start, const char *help)
{
    size_t used = out->bytes.count - line_start;
    if (used >= HELP_COLUMN)
        hs_buffer_add_char(out, '\n');
    hs_buffer_add_repeated(out, ' ', used < HELP_COLUMN ? HELP_COLUMN - used : HELP_COLUMN);
    hs_buffer_format(out, "%s\n", help);
}

static void append_flag(struct hs_buffer *out, const struct flag *flag)
{
    size_t line_start = out->bytes.count;
    hs_buffer_add_text(out, *flag->letters ? "  " : "      ");
    for (const char *letter = flag->letters; *letter; letter++)
        hs_buffer_format(out, "-%c, ", *letter);
    hs_buffer_format(out, "--%s %s", flag->name, flag->value_name ? flag->value_name : "");
    append_explanation(out, line_start, flag->help);
}

static void append_flags(struct hs_buffer *out, const struct command *command)
{
    hs_buffer_add_text(out, "\nFlags:\n");
    struct flag_lists lists = flags_of(command);
    for (const flag_list *list = lists.at; *list; list++) {
        for (flag_list flag = *list; *flag; flag++) {
            if ((*flag)->help)
                append_flag(out, *flag);
        }
    }
}

static void append_help(struct hs_buffer *out, const struct command *command)
{
    if (command->name) {
        hs_buffer_format(out, "Usage: heapsql %s [FLAGS] %s\n\n%s.\n%s", command->name, command->operands,
                         command->summary, command->details);
        append_flags(out, command);
        return;
    }
    hs_buffer_format(out,
                     "Usage: heapsql [FLAGS] %s\n       heapsql COMMAND [FLAGS] ...\n\n%s.\n%s\nCommands:\n",
                     command->operands, command->summary, command->details);
    for (size_t i = 0; i < HS_COUNT(command_lists); i++) {
        for (const struct command *const *listed = command_lists[i]; *listed; listed++) {
            size_t line_start = out->bytes.count;
            hs_buffer_format(out, "  %s %s", (*listed)->name, (*listed)->operands);
            append_explanation(out, line_start, (*listed)->summary);
        }
    }
    append_flags(out, command);
    hs_buffer_add_text(out,
                       "\nExit codes: 0 success, 1 failure, 2 a check found a problem, 3 a damaged trace "
                       "under\n--strict or check.\n");
}

static enum exit_code print_and_free(struct hs_buffer *text)
{
    return console_print_and_free(text) ? EXIT_OK : EXIT_FAILED;
}

static enum exit_code print_help(const struct command *command)
{
    struct hs_buffer help = new_buffer();
    append_help(&help, command);
    return print_and_free(&help);
}

static enum exit_code print_classic_help(void)
{
    struct hs_buffer help = new_buffer();
    append_help(&help, &classic_command);
    console_note("%s", hs_buffer_string(&help));
    free_buffer(&help);
    return EXIT_OK;
}

static enum exit_code print_version(void)
{
    struct hs_buffer version = formatted("heapsql %s\n", heapsql_version());
    return print_and_free(&version);
}

static enum exit_code run_help(const struct arguments *arguments)
{
    if (arguments->operand_count == 0)
        return print_help(&classic_command);
    const struct command *command = find_command(arguments->operands[0]);
    if (command && command->name)
        return print_help(command);
    if (command)
        console_report("there is no command '%s'; see 'heapsql help'", arguments->operands[0]);
    return EXIT_FAILED;
}

static bool is_no_trace(const char *word)
{
    return !path_is_stdin(word) && access(word, F_OK) != 0;
}

static void check_operands(const struct command *command, struct arguments *arguments)
{
    bool is_traceless = command->traceless_flags && flag_given_among(arguments, command->traceless_flags);
    if (command->needs_trace && !is_traceless && arguments->operand_count == 0)
        hs_buffer_add_text(&arguments->mistake, "no trace is named");
    else if (!command->name && arguments->operand_count > 1 && is_no_trace(arguments->operands[0]))
        hs_buffer_format(&arguments->mistake, "there is no command or file '%s'", arguments->operands[0]);
    else if (arguments->operand_count > command->most_operands && (!command->takes_series || is_traceless))
        hs_buffer_format(&arguments->mistake, "unexpected argument '%s'",
                         arguments->operands[command->most_operands]);
}

static enum exit_code dispatch(const struct command *command, struct arguments *arguments)
{
    if (arguments->mistake.bytes.count == 0) {
        if (flag_value(arguments, &help_flag))
            return print_help(command);
        if (flag_value(arguments, &classic_help_flag))
            return print_classic_help();
        if (flag_value(arguments, &version_flag))
            return print_version();
        check_operands(command, arguments);
    }
    if (arguments->mistake.bytes.count == 0)
        return command->run(arguments);
    console_report("%s; see 'heapsql help%s%s'", hs_buffer_string(&arguments->mistake),
                   command->name ? " " : "", command->name ? command->name : "");
    return EXIT_FAILED;
}

/* The first operand names the command. Flags before it are read as the classic form's. */
static const struct command *named_command(int argc, char **argv)
{
    struct arguments start = arguments_parse(argc, argv, flags_of(&classic_command).at, 0);
    const struct command *command = start.operand_count ? find_command(start.operands[0]) : &classic_command;
    arguments_free(&start);
    return command;
}

static enum exit_code run_command_line(int argc, char **argv)
{
    const struct command *command = named_command(argc, argv);
    if (!command)
        return EXIT_FAILED;
    struct arguments arguments =
        arguments_parse(argc, argv, flags_of(command).at, command->runs_program ? 1 : argc);
    if (command->name && arguments.operand_count)
        memmove(arguments.operands, arguments.operands + 1, (size_t)arguments.operand_count-- * sizeof *argv);
    enum exit_code code = dispatch(command, &arguments);
    arguments_free(&arguments);
    return code;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return print_help(&classic_command);
    char **translated = traceconv_translate(&argc, argv);
    enum exit_code code = run_command_line(argc, translated ? translated : argv);
    free(translated);
    return code;
}
