/* The flags, and their parsing with getopt_long. Perfetto's flags are all known here, so that a script
 * written for it either works or is told which feature is missing. */
#include "shell/arguments.h"

#include <getopt.h>
#include <stdlib.h>

const struct flag flags[FLAG_COUNT] = {
    [FLAG_QUERY_FILE] = {"query-file", "qf", "FILE", "Run the SQL in FILE; - is standard input"},
    [FLAG_QUERY_STRING] = {"query-string", "Q", "SQL", "Run SQL, before any FILE"},
    [FLAG_INTERACTIVE] = {"interactive", "i", NULL, "Open the prompt once the SQL has succeeded"},
    [FLAG_FORMAT] = {"format", "", "FORMAT", "table, csv, json, ndjson or markdown"},
    [FLAG_WIDE] = {"wide", "W", NULL, "Do not cut a table to fit the terminal"},
    [FLAG_STRICT] = {"strict", "", NULL, "Exit 3 if the trace has errors or lost data"},
    [FLAG_MEMORY_LIMIT] = {"memory-limit", "", "SIZE", "Fail rather than use more, as in 500M or 4G"},
    [FLAG_JVM_REFERENCES] = {"jvm-references", "", "WIDTH", "compressed or wide, for a JVM dump's sizes"},
    [FLAG_ADD_SQL_PACKAGE] = {"add-sql-package", "", "DIR[@NAME]", "Make DIR/x/y.sql the module NAME.x.y"},
    [FLAG_OVERRIDE_SQL_PACKAGE] = {"override-sql-package", "", "DIR[@NAME]",
                                   "The same, in place of package NAME"},
    [FLAG_PERF_FILE] = {"perf-file", "p", "FILE", "Write the load and query nanoseconds to FILE"},
    [FLAG_VERSION] = {"version", "v", NULL, "Print the version"},
    [FLAG_HELP] = {"help", "h", NULL, "Print help"},
    [FLAG_HELP_CLASSIC] = {"help-classic", "", NULL, "Print help on standard error"},
};

/* These tune parts of Perfetto that have no counterpart here, so no result depends on them. */
static const struct flag ignored_flags[] = {
    {"no-ftrace-raw", "", NULL, NULL},
    {"full-sort", "", NULL, NULL},
    {"crop-track-events", "", NULL, NULL},
    {"analyze-trace-proto-content", "", NULL, NULL},
    {"extra-checks", "", NULL, NULL},
    {"dev", "", NULL, NULL},
    {"dev-flag", "", "K=V", NULL},
    {"allow-sql-file-access", "", NULL, NULL},
    {"register-files-dir", "", "DIR", NULL},
    {"metatrace-buffer-capacity", "", "N", NULL},
    {"metatrace-categories", "", "LIST", NULL},
};

static const struct flag unsupported_flags[] = {
    {"export", "e", "FILE", NULL},
    {"run-metrics", "", "LIST", NULL},
    {"metrics-output", "", "FORMAT", NULL},
    {"pre-metrics", "", "FILE", NULL},
    {"metric-extension", "", "DIR@PATH", NULL},
    {"httpd", "D", NULL, NULL},
    {"http-port", "", "PORT", NULL},
    {"http-ip-address", "", "IP", NULL},
    {"http-additional-cors-origins", "", "LIST", NULL},
    {"stdiod", "", NULL, NULL},
    {"remote", "", "NAME", NULL},
    {"summary", "", NULL, NULL},
    {"summary-spec", "", "FILE", NULL},
    {"summary-metrics-v2", "", "LIST", NULL},
    {"summary-metadata-query", "", "ID", NULL},
    {"summary-format", "", "FORMAT", NULL},
    {"override-stdlib", "", "DIR", NULL},
    {"metatrace", "m", "FILE", NULL},
};

/* The three lists are numbered as one. getopt_long returns FIRST_LONG_CODE plus that number. */
enum {
    FIRST_UNSUPPORTED = FLAG_COUNT + COUNT_OF(ignored_flags),
    KNOWN_COUNT = FIRST_UNSUPPORTED + COUNT_OF(unsupported_flags),
    OPERAND_CODE = 1,
    FIRST_LONG_CODE = 256
};

static const struct flag *known_flag(int number)
{
    if (number < FLAG_COUNT)
        return &flags[number];
    if (number < FIRST_UNSUPPORTED)
        return &ignored_flags[number - FLAG_COUNT];
    return &unsupported_flags[number - FIRST_UNSUPPORTED];
}

static int number_of_code(int code)
{
    if (code >= FIRST_LONG_CODE)
        return code - FIRST_LONG_CODE;
    int number = 0;
    while (!strchr(known_flag(number)->letters, code))
        number++;
    return number;
}

static void describe_flags(struct option *long_options, struct buffer *short_options)
{
    /* "-" returns operands in place; ":" tells a missing value from an unknown flag, and prints nothing. */
    buffer_append_string(short_options, "-:");
    for (int number = 0; number < KNOWN_COUNT; number++) {
        const struct flag *flag = known_flag(number);
        long_options[number] = (struct option){flag->name, flag->value_name ? required_argument : no_argument,
                                               NULL, FIRST_LONG_CODE + number};
        for (const char *letter = flag->letters; *letter; letter++) {
            buffer_append_char(short_options, *letter);
            buffer_append_string(short_options, flag->value_name ? ":" : "");
        }
    }
}

static void note_mistake(struct arguments *arguments, const char *dashes, const char *name,
                         const char *problem)
{
    if (arguments->mistake.size == 0)
        buffer_printf(&arguments->mistake, "%s%s %s", dashes, name, problem);
}

static void take_package(struct arguments *arguments, enum flag_id id, const char *value)
{
    arguments->packages = allocated(
        reallocarray(arguments->packages, arguments->package_count + 1, sizeof *arguments->packages));
    arguments->packages[arguments->package_count++] = (struct repeated_flag){id, value};
    arguments->values[id] = value;
}

static void take_flag(struct arguments *arguments, int number, const char *value)
{
    const char *name = known_flag(number)->name;
    if (number >= FIRST_UNSUPPORTED)
        note_mistake(arguments, "--", name, "is a Perfetto flag that heapsql does not support");
    else if (number == FLAG_ADD_SQL_PACKAGE || number == FLAG_OVERRIDE_SQL_PACKAGE)
        take_package(arguments, (enum flag_id)number, value);
    else if (number < FLAG_COUNT && value && arguments->values[number])
        note_mistake(arguments, "--", name, "is given twice");
    else if (number < FLAG_COUNT)
        arguments->values[number] = value ? value : "";
}

static void take_unknown(struct arguments *arguments, char *word)
{
    if (optopt >= FIRST_LONG_CODE)
        note_mistake(arguments, "--", known_flag(number_of_code(optopt))->name, "takes no value");
    else if (optopt)
        note_mistake(arguments, "-", (char[]){(char)optopt, '\0'}, "is not a flag");
    else if (strchr(word, '\n')) /* SQL that opens with a comment. */
        arguments->operands[arguments->operand_count++] = word;
    else
        note_mistake(arguments, "", word, "is not a flag, or is short for several");
}

struct arguments arguments_parse(int argc, char **argv)
{
    struct option long_options[KNOWN_COUNT + 1] = {0};
    struct buffer short_options = {0};
    describe_flags(long_options, &short_options);

    /* Operands are gathered over the words that getopt_long has already passed. */
    struct arguments arguments = {.operands = argv + 1};
    for (int code;
         (code = getopt_long(argc, argv, buffer_string(&short_options), long_options, NULL)) != -1;) {
        if (code == OPERAND_CODE)
            arguments.operands[arguments.operand_count++] = optarg;
        else if (code == ':')
            note_mistake(&arguments, "--", known_flag(number_of_code(optopt))->name, "needs a value");
        else if (code == '?')
            take_unknown(&arguments, argv[optind - 1]);
        else
            take_flag(&arguments, number_of_code(code), optarg);
    }
    while (optind < argc) /* What follows "--". */
        arguments.operands[arguments.operand_count++] = argv[optind++];
    buffer_free(&short_options);
    return arguments;
}
