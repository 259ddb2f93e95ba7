/* The heapsql program: picks the command, checks its arguments and runs it. Help is made from the same
 * tables of commands and flags. */
#include "shell/command.h"
#include "shell/util/console.h"

#include <heapsql.h>

#include <stdlib.h>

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

static const struct command *const commands[] = {&query_command, &interactive_command, &help_command};

static const char *const unsupported_commands[] = {"bundle", "convert",   "export", "metrics",
                                                   "server", "summarize", "util"};

/* Returns the classic form if the word names no command, and NULL after reporting one that we lack. */
static const struct command *find_command(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i]->name, word) == 0)
            return commands[i];
    }
    for (size_t i = 0; i < COUNT_OF(unsupported_commands); i++) {
        if (strcmp(unsupported_commands[i], word) == 0) {
            console_report(
                "%s is a Perfetto command that heapsql does not support; for a file of that name, write ./%s",
                word, word);
            return NULL;
        }
    }
    return &classic_command;
}

/* Finishes the line that began at `line_start`, with `help` in the second column. */
static void append_explanation(struct buffer *out, size_t line_start, const char *help)
{
    size_t used = out->size - line_start;
    if (used >= HELP_COLUMN)
        buffer_append_char(out, '\n');
    buffer_append_repeated(out, ' ', used < HELP_COLUMN ? HELP_COLUMN - used : HELP_COLUMN);
    buffer_printf(out, "%s\n", help);
}

static void append_flags(struct buffer *out, uint64_t wanted)
{
    buffer_append_string(out, "\nFlags:\n");
    for (int id = 0; id < FLAG_COUNT; id++) {
        if (!(wanted & FLAG_BIT(id)))
            continue;
        size_t line_start = out->size;
        buffer_append_string(out, *flags[id].letters ? "  " : "      ");
        for (const char *letter = flags[id].letters; *letter; letter++)
            buffer_printf(out, "-%c, ", *letter);
        buffer_printf(out, "--%s %s", flags[id].name, flags[id].value_name ? flags[id].value_name : "");
        append_explanation(out, line_start, flags[id].help);
    }
}

static void append_help(struct buffer *out, const struct command *command)
{
    if (command->name) {
        buffer_printf(out, "Usage: heapsql %s [FLAGS] %s\n\n%s.\n%s", command->name, command->operands,
                      command->summary, command->details);
        append_flags(out, command->flags | FLAG_BIT(FLAG_HELP));
        return;
    }
    buffer_printf(out,
                  "Usage: heapsql [FLAGS] %s\n       heapsql COMMAND [FLAGS] ...\n\n%s.\n%s\nCommands:\n",
                  command->operands, command->summary, command->details);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        size_t line_start = out->size;
        buffer_printf(out, "  %s %s", commands[i]->name, commands[i]->operands);
        append_explanation(out, line_start, commands[i]->summary);
    }
    append_flags(out,
                 command->flags | FLAG_BIT(FLAG_VERSION) | FLAG_BIT(FLAG_HELP) | FLAG_BIT(FLAG_HELP_CLASSIC));
    buffer_append_string(out, "\nExit codes: 0 success, 1 failure, 3 a damaged trace under --strict.\n");
}

static enum exit_code print_and_free(struct buffer *text)
{
    bool is_written = console_write(text);
    buffer_free(text);
    return is_written ? EXIT_OK : EXIT_FAILED;
}

static enum exit_code print_help(const struct command *command)
{
    struct buffer help = {0};
    append_help(&help, command);
    return print_and_free(&help);
}

static enum exit_code print_classic_help(void)
{
    struct buffer help = {0};
    append_help(&help, &classic_command);
    console_note("%s", buffer_string(&help));
    buffer_free(&help);
    return EXIT_OK;
}

static enum exit_code print_version(void)
{
    struct buffer version = {0};
    buffer_printf(&version, "heapsql %s\n", heapsql_version());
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

/* Adds to arguments->mistake the first way in which they do not suit the command. */
static void check_usage(const struct command *command, struct arguments *arguments)
{
    for (int id = 0; id < FLAG_COUNT; id++) {
        if (arguments->values[id] && !(command->flags & FLAG_BIT(id))) {
            buffer_printf(&arguments->mistake, "--%s does not apply to this command", flags[id].name);
            return;
        }
    }
    if (command->needs_trace && arguments->operand_count == 0)
        buffer_append_string(&arguments->mistake, "no trace is named");
    else if (arguments->operand_count > command->most_operands)
        buffer_printf(&arguments->mistake, "unexpected argument '%s'",
                      arguments->operands[command->most_operands]);
}

static enum exit_code dispatch(struct arguments *arguments)
{
    const struct command *command =
        arguments->operand_count ? find_command(arguments->operands[0]) : &classic_command;
    if (!command)
        return EXIT_FAILED;
    if (command->name) {
        arguments->operands++;
        arguments->operand_count--;
    }
    if (arguments->mistake.size == 0) {
        if (arguments->values[FLAG_HELP])
            return print_help(command);
        if (arguments->values[FLAG_HELP_CLASSIC])
            return print_classic_help();
        if (arguments->values[FLAG_VERSION])
            return print_version();
        check_usage(command, arguments);
    }
    if (arguments->mistake.size == 0)
        return command->run(arguments);
    console_report("%s; see 'heapsql help%s%s'", buffer_string(&arguments->mistake), command->name ? " " : "",
                   command->name ? command->name : "");
    return EXIT_FAILED;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return print_help(&classic_command);
    struct arguments arguments = arguments_parse(argc, argv);
    enum exit_code code = dispatch(&arguments);
    free(arguments.packages);
    buffer_free(&arguments.mistake);
    return code;
}
