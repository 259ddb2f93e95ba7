#include "shell/export/commands.h"

#include "host/console.h"
#include "host/inputs.h"
#include "shell/export/sqlite.h"
#include "shell/perfetto/flags.h"
#include "shell/trace.h"

const char *operand_or_stream(const struct arguments *arguments, int index)
{
    return index < arguments->operand_count ? arguments->operands[index] : "-";
}

bool read_output_operand(struct output_place *place, const struct arguments *arguments, int index)
{
    const char *named = flag_value(arguments, &output_file_flag);
    if (named && index < arguments->operand_count) {
        console_report("-o names the output, so '%s' is one argument too many", arguments->operands[index]);
        return false;
    }
    *place = named ? place_named(named, arguments) : place_at(operand_or_stream(arguments, index), arguments);
    return true;
}

enum exit_code export_trace(const char *input, struct output_place output, const struct arguments *arguments)
{
    inputs_note(input);
    struct output_file file;
    struct trace trace = {0};
    bool is_whole = output_open(&file, output, FILE_DATABASE) && trace_load(&trace, input, arguments) &&
                    export_sqlite_into(trace.handle, &file);
    return trace_finish(&trace, output_finish(&file, is_whole), arguments);
}

static enum exit_code run_export_sqlite(const struct arguments *arguments)
{
    const char *output = flag_value(arguments, &output_file_flag);
    if (output && arguments->operand_count == 2)
        return export_trace(arguments->operands[1], place_named(output, arguments), arguments);
    console_report("export sqlite needs -o FILE and a trace; see 'heapsql help export'");
    return EXIT_FAILED;
}

static enum exit_code run_export(const struct arguments *arguments)
{
    static const struct mode modes[] = {{"sqlite", run_export_sqlite}, {NULL}};
    return run_mode("export", modes, arguments);
}

static const struct command export_command = {
    .name = "export",
    .operands = "sqlite -o FILE TRACE",
    .summary = "Write the tables to an SQLite database",
    .details = "The file opens in plain sqlite3, with the same names for tables and columns.\n",
    .flags = {FLAG_LIST(&output_file_flag, &force_flag, &strict_flag), load_flags, ignored_perfetto_flags},
    .most_operands = 2,
    .run = run_export,
};

const struct command *const export_commands[] = {&convert_command, &export_command, &bundle_command,
                                                 &util_command, NULL};
