/* The convert command: a folder of pprof files, or one file of collapsed stacks. */
#include "base/units.h"
#include "host/console.h"
#include "host/memory.h"
#include "host/temporary.h"
#include "shell/export.h"
#include "shell/perfetto/flags.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const struct flag alloc_flag = {"alloc", "", NULL, "Take the heap profiles"};
static const struct flag java_heap_flag = {"java-heap", "", NULL, "Take the Java heap dumps"};
static const struct flag perf_flag = {"perf", "", NULL, "Take the CPU samples"};
static const struct flag pid_flag = {"pid", "", "PID", "Only this process"};
static const struct flag heap_flag = {"heap", "", "NAME", "Only this heap of a heap profile"};
static const struct flag timestamps_flag = {"timestamps", "", "TS,TS", "Only the dumps at these times"};
static const struct flag number_flag = {"dump", "", "N|peak", "Only this dump of each heap; -1 is the last"};
static const struct flag output_dir_flag = {"output-dir", "", "DIR", "profile: the folder to write to"};
static const struct flag no_annotations_flag = {"no-annotations", "", NULL,
                                                "profile: add no [jit] and the like to names"};
static const struct flag total_flag = {"total", "", NULL, "collapsed: all that was allocated, freed or not"};
static const struct flag count_flag = {"count", "", NULL, "collapsed: allocations or objects, not bytes"};
static const struct flag verbose_flag = {"verbose", "", NULL, NULL}; /* Perfetto's; it changes nothing. */

static bool read_times(hs_i64_array *times, const char *list)
{
    for (const char *next = list;;) {
        char *end;
        errno = 0;
        int64_t time = strtoll(next, &end, 10);
        if (errno || end == next)
            return false;
        must(HS_PUSH(program_pool(), times, time));
        end += strspn(end, " ");
        if (*end != ',')
            return !*end;
        next = end + 1;
    }
}

/* The options borrow `times`. Returns false after reporting a mistake. */
static bool read_options(struct heapsql_export_options *options, hs_i64_array *times,
                         const struct arguments *arguments)
{
    bool alloc = flag_value(arguments, &alloc_flag);
    bool java_heap = flag_value(arguments, &java_heap_flag);
    bool perf = flag_value(arguments, &perf_flag);
    const char *pid = flag_value(arguments, &pid_flag);
    const char *number = flag_value(arguments, &number_flag);
    const char *list = flag_value(arguments, &timestamps_flag);
    *options = (struct heapsql_export_options){
        .size = sizeof *options,
        .kind = alloc       ? HEAPSQL_DUMPS_ALLOC
                : java_heap ? HEAPSQL_DUMPS_JAVA_HEAP
                : perf      ? HEAPSQL_DUMPS_PERF
                            : HEAPSQL_DUMPS_ONLY_KIND,
        .heap = flag_value(arguments, &heap_flag),
        .peak = number && strcmp(number, "peak") == 0,
        .no_annotations = flag_value(arguments, &no_annotations_flag) != NULL,
        .total = flag_value(arguments, &total_flag) != NULL,
        .count = flag_value(arguments, &count_flag) != NULL,
    };
    if (alloc + java_heap + perf > 1) {
        console_report("give only one of --alloc, --java-heap and --perf");
    } else if (pid && !(hs_parse_integer(pid, &options->pid) && options->pid >= 0)) {
        console_report("--pid needs a number, not '%s'", pid);
    } else if (number && !options->peak && !(hs_parse_integer(number, &options->dump) && options->dump)) {
        console_report("--dump needs a number, 1 for the first dump or -1 for the last, or peak, not '%s'",
                       number);
    } else if (list && !read_times(times, list)) {
        console_report("--timestamps needs nanoseconds with commas between them, not '%s'", list);
    } else {
        options->timestamps = times->at;
        options->timestamp_count = times->count;
        return true;
    }
    return false;
}

struct profile {
    struct hs_buffer path;
    struct output_file file;
};

struct folder {
    struct sink sink; /* First, so that one context serves the sink and the folder. */
    const struct arguments *arguments;
    struct hs_buffer path;
    bool is_ours; /* It did not exist. */
    HS_ARRAY(struct profile) profiles;
};

/* Perfetto's heap_profile script finds the default folder by the start of its name. */
static bool open_folder(struct folder *folder, const char *first_file)
{
    const char *path = flag_value(folder->arguments, &output_dir_flag);
    if (path) {
        hs_buffer_add_text(&folder->path, path);
        folder->is_ours = output_make_folder(path);
    } else {
        char stamp[sizeof "yyyymmddHHMMSS"] = "";
        struct tm now;
        if (localtime_r(&(time_t){time(NULL)}, &now))
            (void)strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", &now);
        hs_buffer_format(&folder->path, "%s/%s_profile-%sXXXXXX", temporary_folder(),
                         strstr(first_file, "heap_dump") ? "heap" : "perf", stamp + strlen("20"));
        folder->is_ours = mkdtemp((char *)hs_buffer_string(&folder->path)) != NULL;
    }
    if (folder->is_ours || (path && errno == EEXIST))
        return true;
    console_report("%s: cannot create: %s", hs_buffer_string(&folder->path), strerror(errno));
    return false;
}

static bool open_profile(struct folder *folder, const char *name)
{
    if (!(folder->profiles.count ? output_close(folder->sink.file) : open_folder(folder, name)))
        return false;
    struct hs_buffer path = formatted("%s/%s", hs_buffer_string(&folder->path), name);
    must(HS_PUSH(program_pool(), &folder->profiles, (struct profile){path}));
    struct profile *profile = &HS_LAST(&folder->profiles);
    folder->sink.file = &profile->file;
    return output_open(&profile->file, place_named(hs_buffer_string(&profile->path), folder->arguments),
                       FILE_PPROF);
}

static int begin_profile(void *context, const char *name)
{
    struct folder *folder = context;
    folder->sink.has_failed = !open_profile(folder, name);
    return folder->sink.has_failed ? EIO : 0;
}

/* No file appears until all are written. */
static bool write_folder(const struct trace *trace, const struct heapsql_export_options *options,
                         const struct arguments *arguments)
{
    struct folder folder = {{trace}, arguments, new_buffer()};
    struct heapsql_output output = sink_output(&folder.sink);
    output.begin_file = begin_profile;
    bool succeeded = sink_finish(&folder.sink, heapsql_export_pprof(trace->handle, options, &output));
    for (uint32_t i = folder.profiles.count; i-- > 0;) {
        succeeded = output_finish(&folder.profiles.at[i].file, succeeded);
        free_buffer(&folder.profiles.at[i].path);
    }
    if (succeeded && folder.profiles.count)
        console_note("Wrote profiles to %s", hs_buffer_string(&folder.path));
    else if (folder.is_ours)
        (void)rmdir(hs_buffer_string(&folder.path));
    hs_free(program_pool(), folder.profiles.at);
    free_buffer(&folder.path);
    return succeeded;
}

/* All operands after the mode but the last `left`, or else standard input. */
static struct trace_paths inputs_of(const struct arguments *arguments, int left)
{
    static const char *const standard_input = "-";
    return arguments->operand_count > 1 ? trace_operands(arguments, 1, left)
                                        : (struct trace_paths){&standard_input, 1};
}

static enum exit_code run_profile(const struct arguments *arguments)
{
    if (arguments->operand_count == 3 && !flag_value(arguments, &output_dir_flag)) {
        console_report("convert profile writes a folder of files; name it with --output-dir, not as '%s'",
                       arguments->operands[2]);
        return EXIT_FAILED;
    }
    struct heapsql_export_options options;
    hs_i64_array times = {0};
    struct trace trace = {0};
    bool succeeded =
        refuse_flags(arguments, FLAG_LIST(&total_flag, &count_flag, &output_file_flag), "convert profile") &&
        read_options(&options, &times, arguments) &&
        trace_load_all(&trace, inputs_of(arguments, 0), arguments) &&
        write_folder(&trace, &options, arguments);
    hs_free(program_pool(), times.at);
    return trace_finish(&trace, succeeded, arguments);
}

static enum exit_code run_collapsed(const struct arguments *arguments)
{
    bool has_output_operand = arguments->operand_count > 2 && !flag_value(arguments, &output_file_flag);
    if (has_output_operand && arguments->operand_count > 3) {
        console_report("with several files, name the output with -o FILE, or -o - for standard output");
        return EXIT_FAILED;
    }
    struct trace_paths inputs = inputs_of(arguments, has_output_operand);
    trace_note_inputs(inputs);
    struct heapsql_export_options options;
    hs_i64_array times = {0};
    struct trace trace = {0};
    struct output_place place;
    struct output_file file = {0};
    struct sink sink = {&trace, &file};
    struct heapsql_output output = sink_output(&sink);
    bool is_whole = refuse_flags(arguments, FLAG_LIST(&output_dir_flag), "convert collapsed") &&
                    read_options(&options, &times, arguments) &&
                    read_output_operand(&place, arguments, 1 + inputs.count) &&
                    output_open(&file, place, FILE_COLLAPSED) && trace_load_all(&trace, inputs, arguments) &&
                    sink_finish(&sink, heapsql_export_collapsed(trace.handle, &options, &output));
    hs_free(program_pool(), times.at);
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
               "output. TRACE may be several files, if --output-dir or -o names the output.\n",
    .flags = {FLAG_LIST(&alloc_flag, &java_heap_flag, &perf_flag, &pid_flag, &heap_flag, &timestamps_flag,
                        &number_flag),
              FLAG_LIST(&output_file_flag, &output_dir_flag, &force_flag, &no_annotations_flag, &total_flag,
                        &count_flag, &strict_flag, &verbose_flag),
              load_flags, ignored_perfetto_flags},
    .most_operands = 3,
    .takes_series = true,
    .run = run_convert,
};
