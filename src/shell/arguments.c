/* Parsing with getopt_long. */
#include "shell/arguments.h"

#include "host/console.h"

#include <getopt.h>
#include <stdlib.h>

/* getopt_long returns FIRST_LONG_CODE plus a flag's place among all the lists. */
enum { OPERAND_CODE = 1, FIRST_LONG_CODE = 256 };

struct parser {
    const struct flag **flags;
    struct option *long_options;
    struct hs_buffer short_options;
    struct arguments arguments;
};

static void describe_flags(struct parser *parser, const flag_list *lists)
{
    int count = 0;
    for (const flag_list *list = lists; *list; list++) {
        for (flag_list flag = *list; *flag; flag++)
            count++;
    }
    parser->flags = allocated(calloc((size_t)count + 1, sizeof *parser->flags));
    parser->long_options = allocated(calloc((size_t)count + 1, sizeof *parser->long_options));
    /* "-" returns operands in place; ":" tells a missing value from an unknown flag, and prints nothing. */
    hs_buffer_add_text(&parser->short_options, "-:");
    int number = 0;
    for (const flag_list *list = lists; *list; list++) {
        for (flag_list next = *list; *next; next++, number++) {
            const struct flag *flag = parser->flags[number] = *next;
            parser->long_options[number] =
                (struct option){flag->name, flag->value_name ? required_argument : no_argument, NULL,
                                FIRST_LONG_CODE + number};
            for (const char *letter = flag->letters; *letter; letter++)
                hs_buffer_format(&parser->short_options, "%c%s", *letter, flag->value_name ? ":" : "");
        }
    }
}

static const struct flag *flag_of_code(const struct parser *parser, int code)
{
    if (code >= FIRST_LONG_CODE)
        return parser->flags[code - FIRST_LONG_CODE];
    const struct flag **flag = parser->flags;
    while (flag[1] && !strchr((*flag)->letters, code))
        flag++;
    return *flag;
}

static void note_mistake(struct arguments *arguments, const char *dashes, const char *name,
                         const char *problem)
{
    if (arguments->mistake.bytes.count == 0)
        hs_buffer_format(&arguments->mistake, "%s%s %s", dashes, name, problem);
}

static void take_flag(struct arguments *arguments, const struct flag *flag, const char *value)
{
    if (flag->use == FLAG_UNSUPPORTED)
        note_mistake(arguments, "--", flag->name, "is a Perfetto flag that heapsql does not support");
    else if (flag->use == FLAG_ONCE && value && flag_value(arguments, flag))
        note_mistake(arguments, "--", flag->name, "is given twice");
    arguments->given =
        allocated(reallocarray(arguments->given, arguments->given_count + 1, sizeof *arguments->given));
    arguments->given[arguments->given_count++] = (struct given_flag){flag, value ? value : ""};
}

static void take_unknown(struct parser *parser, char *word)
{
    struct arguments *arguments = &parser->arguments;
    if (optopt >= FIRST_LONG_CODE)
        note_mistake(arguments, "--", flag_of_code(parser, optopt)->name, "takes no value");
    else if (optopt)
        note_mistake(arguments, "-", (char[]){(char)optopt, '\0'}, "is not a flag of this command");
    else if (strchr(word, '\n')) /* SQL that opens with a comment. */
        arguments->operands[arguments->operand_count++] = word;
    else
        note_mistake(arguments, "", word, "is not a flag of this command, or is short for several");
}

struct arguments arguments_parse(int argc, char *const *argv, const flag_list *lists, int flag_operands)
{
    struct parser parser = {.short_options = new_buffer(),
                            .arguments.mistake = new_buffer(),
                            .arguments.operands = allocated(calloc((size_t)argc, sizeof *argv))};
    struct arguments *arguments = &parser.arguments;
    describe_flags(&parser, lists);
    optind = 0; /* Makes getopt_long start over. */
    do {
        int code =
            getopt_long(argc, argv, hs_buffer_string(&parser.short_options), parser.long_options, NULL);
        if (code == -1)
            break;
        if (code == OPERAND_CODE)
            arguments->operands[arguments->operand_count++] = optarg;
        else if (code == ':')
            note_mistake(arguments, "--", flag_of_code(&parser, optopt)->name, "needs a value");
        else if (code == '?')
            take_unknown(&parser, argv[optind - 1]);
        else
            take_flag(arguments, flag_of_code(&parser, code), optarg);
    } while (arguments->operand_count <= flag_operands);
    while (optind < argc)
        arguments->operands[arguments->operand_count++] = argv[optind++];
    free(parser.flags);
    free(parser.long_options);
    free_buffer(&parser.short_options);
    return parser.arguments;
}

void arguments_free(struct arguments *arguments)
{
    free(arguments->given);
    free(arguments->operands);
    free_buffer(&arguments->mistake);
}

const char *flag_value(const struct arguments *arguments, const struct flag *flag)
{
    for (size_t i = arguments->given_count; i--;) {
        if (arguments->given[i].flag == flag)
            return arguments->given[i].value;
    }
    return NULL;
}

bool flag_number(const struct arguments *arguments, const struct flag *flag, long least, long most,
                 long *number)
{
    const char *text = flag_value(arguments, flag);
    if (!text)
        return true;
    char *end;
    *number = strtol(text, &end, 10);
    if (end > text && !*end && *number >= least && *number <= most)
        return true;
    console_report("--%s needs a number from %ld to %ld, not '%s'", flag->name, least, most, text);
    return false;
}

bool flag_is_among(const struct flag *flag, flag_list list)
{
    while (*list && *list != flag)
        list++;
    return *list != NULL;
}

const struct flag *flag_given_among(const struct arguments *arguments, flag_list list)
{
    while (*list && !flag_value(arguments, *list))
        list++;
    return *list;
}
