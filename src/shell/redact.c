/* The redact command. */
#include "host/console.h"
#include "host/inputs.h"
#include "host/progress.h"
#include "host/script.h"
#include "shell/export.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool redact(struct trace *trace, const char *path, struct heapsql_options options,
                   struct output_file *file)
{
    if (path_is_stdin(path) && isatty(STDIN_FILENO)) {
        console_report("%s: is a terminal; pipe a dump in, or name its file", trace->name);
        return false;
    }
    progress_start(&options);
    if (heapsql_open(&options, &trace->handle) != HEAPSQL_OK) {
        console_report("%s", options.memory_limit ? "the memory limit is too low to start" : "out of memory");
        return false;
    }
    int fd = path_is_stdin(path) ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        console_report("%s: cannot open: %s", trace->name, strerror(errno));
        return false;
    }
    struct sink sink = {trace, file};
    struct heapsql_output output = sink_output(&sink);
    heapsql_status status = heapsql_redact(trace->handle, fd, &output);
    console_erase_status();
    if (!path_is_stdin(path))
        (void)close(fd);
    return sink_finish(&sink, status);
}

static enum exit_code run_redact(const struct arguments *arguments)
{
    if (arguments->operand_count < 2 && !flag_value(arguments, &output_file_flag)) {
        console_report("redact needs a dump and the name of its copy; see 'heapsql help redact'");
        return EXIT_FAILED;
    }
    const char *path = arguments->operands[0];
    inputs_note(path);
    inputs_note_private(); /* Its owner decides who gets it. */
    struct trace trace = {.name = path_name(path)};
    struct heapsql_options options;
    struct output_place place;
    struct output_file file = {0};
    bool is_whole = trace_read_options(&options, arguments) && read_output_operand(&place, arguments, 1) &&
                    output_open(&file, place, FILE_REDACTED_DUMP) && redact(&trace, path, options, &file);
    return trace_finish(&trace, output_finish(&file, is_whole), arguments);
}

const struct command redact_command = {
    .name = "redact",
    .operands = "IN OUT",
    .summary = "Copy an HPROF dump without its text and values",
    .details = "The copy has the same objects, references and sizes, and the names of classes, fields\n"
               "and methods. Primitive arrays and fields are zeros. Either file may be -.\n",
    .flags = {FLAG_LIST(&output_file_flag, &force_flag), bare_load_flags},
    .needs_trace = true,
    .most_operands = 2,
    .run = run_redact,
};
