/* The convert command: a folder of pprof files, or one file of collapsed stacks. */
#include "host/console.h"
#include "host/inputs.h"
#include "host/temporary.h"
#include "shell/export/collapsed.h"
#include "shell/export/commands.h"
#include "shell/export/pprof.h"
#include "shell/perfetto/flags.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_HEAP_NAME = 128 };

static const struct flag output_dir_flag = {"output-dir", "", "DIR", "profile: the folder to write to"};
static const struct flag no_annotations_flag = {"no-annotations", "", NULL,
                                                "profile: add no [jit] and the like to names"};
static const struct flag total_flag = {"total", "", NULL, "collapsed: all that was allocated, freed or not"};
static const struct flag count_flag = {"count", "", NULL, "collapsed: allocations or objects, not bytes"};
static const struct flag verbose_flag = {"verbose", "", NULL, NULL}; /* Perfetto's; it changes nothing. */

struct folder {
    struct buffer path;
    bool is_ours; /* It did not exist. */
};

/* Perfetto's heap_profile script finds the default folder by the start of its name. */
static bool open_folder(struct folder *folder, const char *path, enum dump_kind kind)
{
    if (path) {
        buffer_append_string(&folder->path, path);
        folder->is_ours = output_make_folder(path);
    } else {
        char stamp[sizeof "yyyymmddHHMMSS"] = "";
        struct tm now;
        if (localtime_r(&(time_t){time(NULL)}, &now))
            (void)strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", &now);
        buffer_printf(&folder->path, "%s/%s_profile-%sXXXXXX", temporary_folder(),
                      kind < DUMP_CPU_SAMPLES ? "heap" : "perf", stamp + strlen("20"));
        folder->is_ours = mkdtemp(buffer_string(&folder->path)) != NULL;
    }
    if (folder->is_ours || (path && errno == EEXIST))
        return true;
    console_report("%s: cannot create: %s", buffer_string(&folder->path), strerror(errno));
    return false;
}

static void append_file_name(struct buffer *out, enum dump_kind kind, const struct dump *dump, size_t number)
{
    if (kind == DUMP_ALLOCATIONS) {
        buffer_printf(out, "heap_dump.%zu.%" PRId64 ".", number, dump->pid);
        for (const char *c = dump->heap; *c && c < dump->heap + LONGEST_HEAP_NAME; c++)
            buffer_append(out, isascii(*c) && (isalnum(*c) || strchr("._-+", *c)) ? c : "_", 1);
    } else {
        buffer_printf(out,
                      kind == DUMP_HEAP_GRAPH ? "java_heap_dump.%zu.%" PRId64 : "profile.%zu.pid.%" PRId64,
                      number, dump->pid);
    }
    buffer_append_string(out, ".pb");
}

struct profile {
    struct buffer path;
    struct output_file file;
};

/* No file appears until all are written. */
static bool write_profiles(struct folder *folder, heapsql *handle, const struct dumps *dumps,
                           const struct arguments *arguments)
{
    bool annotates = !flag_value(arguments, &no_annotations_flag);
    struct profile *profiles = allocated(calloc(dumps->count, sizeof *profiles));
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < dumps->count; i++) {
        struct profile *profile = &profiles[i];
        buffer_printf(&profile->path, "%s/", buffer_string(&folder->path));
        append_file_name(&profile->path, dumps->kind, &dumps->items[i], i + 1);
        succeeded =
            output_open(&profile->file, place_named(buffer_string(&profile->path), arguments), FILE_PPROF) &&
            pprof_write(&profile->file, handle, dumps->kind, &dumps->items[i], annotates) &&
            output_close(&profile->file);
    }
    for (size_t i = dumps->count; i-- > 0;) {
        succeeded = output_finish(&profiles[i].file, succeeded);
        buffer_free(&profiles[i].path);
    }
    free(profiles);
    return succeeded;
}

static bool write_folder(const struct trace *trace, const struct dumps *dumps,
                         const struct arguments *arguments)
{
    if (!dumps->count) {
        console_report("%s: warning: no dump matches, so nothing is written", trace->name);
        return true;
    }
    struct folder folder = {0};
    bool succeeded = open_folder(&folder, flag_value(arguments, &output_dir_flag), dumps->kind) &&
                     write_profiles(&folder, trace->handle, dumps, arguments);
    if (succeeded)
        console_note("Wrote profiles to %s", buffer_string(&folder.path));
    else if (folder.is_ours)
        (void)rmdir(buffer_string(&folder.path));
    buffer_free(&folder.path);
    return succeeded;
}

static enum exit_code run_profile(const struct arguments *arguments)
{
    if (arguments->operand_count > 2) {
        console_report("convert profile writes a folder of files; name it with --output-dir, not as '%s'",
                       arguments->operands[2]);
        return EXIT_FAILED;
    }
    struct dumps dumps = {0};
    struct trace trace = {0};
    bool succeeded =
        refuse_flags(arguments, FLAG_LIST(&total_flag, &count_flag, &output_file_flag), "convert profile") &&
        dumps_read_flags(&dumps, arguments) &&
        trace_load(&trace, operand_or_stream(arguments, 1), arguments) && dumps_find(&dumps, &trace) &&
        write_folder(&trace, &dumps, arguments);
    dumps_free(&dumps);
    return trace_finish(&trace, succeeded, arguments);
}

static enum exit_code run_collapsed(const struct arguments *arguments)
{
    const char *input = operand_or_stream(arguments, 1);
    inputs_note(input);
    struct collapsed_measure measure = {.is_total = flag_value(arguments, &total_flag),
                                        .is_count = flag_value(arguments, &count_flag)};
    struct dumps dumps = {0};
    struct trace trace = {0};
    struct output_place place;
    struct output_file file = {0};
    bool is_whole = refuse_flags(arguments, FLAG_LIST(&output_dir_flag), "convert collapsed") &&
                    dumps_read_flags(&dumps, arguments) && read_output_operand(&place, arguments, 2) &&
                    output_open(&file, place, FILE_COLLAPSED) && trace_load(&trace, input, arguments) &&
                    dumps_find(&dumps, &trace) && collapsed_write(&file, &trace, &dumps, measure);
    dumps_free(&dumps);
    return trace_finish(&trace, output_finish(&file, is_whole), arguments);
}

static enum exit_code run_convert(const struct arguments *arguments)
{
    static const struct mode modes[] = {{"profile", run_profile}, {"collapsed", run_collapsed}, {NULL}};
    return run_mode("convert", modes, arguments);
}

const struct command convert_command = {
    .name = "convert",
    .operands = "profile|collapsed [TRACE] [OUT]",
    .summary = "Write pprof files or collapsed stacks",
    .details = "profile writes a pprof file for each dump into a folder, and takes no OUT. collapsed\n"
               "writes the live bytes of the last dump. TRACE and OUT default to standard input and\n"
               "output.\n",
    .flags = {dump_flags,
              FLAG_LIST(&output_file_flag, &output_dir_flag, &force_flag, &no_annotations_flag, &total_flag,
                        &count_flag, &strict_flag, &verbose_flag),
              load_flags, ignored_perfetto_flags},
    .most_operands = 3,
    .run = run_convert,
};
