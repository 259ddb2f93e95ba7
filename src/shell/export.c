#include "shell/export.h"

#include "host/console.h"
#include "host/inputs.h"
#include "host/temporary.h"
#include "shell/perfetto/flags.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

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

static int write_to_file(void *context, const void *data, size_t size)
{
    struct sink *sink = context;
    sink->has_failed = !output_write(sink->file, data, size);
    return sink->has_failed ? EIO : 0;
}

static void print_warning(void *context, const char *message)
{
    const struct sink *sink = context;
    console_report("%s: warning: %s", sink->trace->name, message);
}

struct heapsql_output sink_output(struct sink *sink)
{
    return (struct heapsql_output){sizeof(struct heapsql_output), sink, write_to_file, .warn = print_warning};
}

bool sink_finish(const struct sink *sink, heapsql_status status)
{
    if (status != HEAPSQL_OK && !sink->has_failed)
        console_report("%s: %s", sink->trace->name, heapsql_message(sink->trace->handle));
    return status == HEAPSQL_OK;
}

static bool write_database(heapsql *handle, const char *path, const char *name)
{
    bool is_written = heapsql_export_sqlite(handle, path) == HEAPSQL_OK;
    if (!is_written)
        console_report("%s: %s", name, heapsql_message(handle));
    return is_written;
}

/* A database needs a regular file, so one for a pipe is built elsewhere first. */
static bool export_sqlite_into(heapsql *handle, struct output_file *file)
{
    if (file->temporary)
        return write_database(handle, file->temporary->path, file->name);
    int fd;
    struct temporary *staged = temporary_create(temporary_folder(), S_IRUSR | S_IWUSR, &fd);
    if (!staged) {
        console_report("%s: cannot write: %s", temporary_folder(), strerror(errno));
        return false;
    }
    bool succeeded = write_database(handle, staged->path, temporary_folder()) && output_copy(file, fd);
    (void)close(fd);
    temporary_finish(staged, NULL);
    return succeeded;
}

bool export_sqlite(heapsql *handle, struct output_place place)
{
    struct output_file file;
    bool is_whole = output_open(&file, place, FILE_DATABASE) && export_sqlite_into(handle, &file);
    return output_finish(&file, is_whole);
}

enum exit_code export_trace(struct trace_paths input, struct output_place output,
                            const struct arguments *arguments)
{
    trace_note_inputs(input);
    struct output_file file;
    struct trace trace = {0};
    bool is_whole = output_open(&file, output, FILE_DATABASE) && trace_load_all(&trace, input, arguments) &&
                    export_sqlite_into(trace.handle, &file);
    return trace_finish(&trace, output_finish(&file, is_whole), arguments);
}

static enum exit_code run_export_sqlite(const struct arguments *arguments)
{
    const char *output = flag_value(arguments, &output_file_flag);
    if (output && arguments->operand_count >= 2)
        return export_trace(trace_operands(arguments, 1, 0), place_named(output, arguments), arguments);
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
    .operands = "sqlite -o FILE TRACE...",
    .summary = "Write the tables to an SQLite database",
    .details = "The file opens in plain sqlite3, with the same names for tables and columns.\n",
    .flags = {FLAG_LIST(&output_file_flag, &force_flag, &strict_flag), load_flags, ignored_perfetto_flags},
    .most_operands = 2,
    .takes_series = true,
    .run = run_export,
};

const struct command *const export_commands[] = {&convert_command, &export_command, &bundle_command,
                                                 &redact_command,  &util_command,   NULL};
