/* Loading, followed by the warnings and the health report on standard error. */
#include "shell/trace.h"

#include "base/units.h"
#include "host/clock.h"
#include "host/console.h"
#include "host/inputs.h"
#include "host/lookup.h"
#include "host/progress.h"
#include "host/script.h"
#include "shell/names.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { WARNINGS_SHOWN = 5 };

const struct flag strict_flag = {"strict", "", NULL, "Exit 3 if the trace has errors or lost data"};
static const struct flag memory_limit_flag = {"memory-limit", "", "SIZE",
                                              "Fail rather than use more, as in 500M or 4G"};
static const struct flag jvm_references_flag = {"jvm-references", "", "WIDTH",
                                                "compressed or wide, for a JVM dump's sizes"};
static const struct flag threads_flag = {"threads", "", "N", "Use at most N threads, not one for each core"};
const struct flag attach_flag = {"attach", "", "NAME=TRACE", "Also load TRACE, with its tables as NAME_TABLE",
                                 FLAG_REPEATABLE};
const struct flag *const load_flags[] = {
    &symbols_flag, &mapping_flag,        &attach_flag, &memory_limit_flag,
    &threads_flag, &jvm_references_flag, NULL};
const struct flag *const bare_load_flags[] = {&memory_limit_flag, &threads_flag, NULL};

static bool read_jvm_references(const char *width, heapsql_jvm_references *references)
{
    if (strcmp(width, "compressed") == 0)
        *references = HEAPSQL_JVM_REFERENCES_COMPRESSED;
    else if (strcmp(width, "wide") == 0)
        *references = HEAPSQL_JVM_REFERENCES_WIDE;
    else
        console_report("--jvm-references needs compressed or wide, not '%s'", width);
    return *references != HEAPSQL_JVM_REFERENCES_INFERRED;
}

/* A handle's limit covers one trace. This also holds further traces, libraries and the program's buffers. */
static void limit_process(uint64_t bytes)
{
#ifdef __SANITIZE_ADDRESS__ /* Its shadow memory would count. */
    (void)bytes;
#else
    enum { STACKS_AND_LIBRARIES = 24 << 20 }; /* With the code, which is not data, under 32 MiB. */
    struct rlimit data;
    if (getrlimit(RLIMIT_DATA, &data) == 0 && bytes < data.rlim_cur &&
        data.rlim_cur - bytes > STACKS_AND_LIBRARIES) {
        data.rlim_cur = bytes + STACKS_AND_LIBRARIES;
        setrlimit(RLIMIT_DATA, &data);
    }
#endif
}

bool trace_read_options(struct heapsql_options *options, const struct arguments *arguments)
{
    *options = (struct heapsql_options){.size = sizeof *options, .cache = ""};
    const char *limit = flag_value(arguments, &memory_limit_flag);
    if (limit && (!hs_parse_size(limit, &options->memory_limit) || options->memory_limit == 0)) {
        console_report("--memory-limit needs a size such as 500M or 4G, not '%s'", limit);
        return false;
    }
    if (limit)
        limit_process(options->memory_limit);
    const char *threads = flag_value(arguments, &threads_flag);
    int64_t count = 0;
    if (threads && (!hs_parse_integer(threads, &count) || count < 1)) {
        console_report("--threads needs a number from 1 up, not '%s'", threads);
        return false;
    }
    options->threads = (unsigned)HS_MIN(count, UINT16_MAX);
    const char *width = flag_value(arguments, &jvm_references_flag);
    return !width || read_jvm_references(width, &options->jvm_references);
}

static bool report_warnings(const struct trace *trace)
{
    struct lookup warnings =
        lookup_start(trace->handle, "SELECT message, byte_offset FROM trace_warning", NULL);
    size_t count = 0;
    while (lookup_next(&warnings)) {
        if (++count > WARNINGS_SHOWN)
            continue;
        const char *message = lookup_text(&warnings, 0);
        const char *offset = lookup_text(&warnings, 1);
        if (*offset)
            console_report("%s: warning at byte %s: %s", trace->name, offset, message);
        else
            console_report("%s: warning: %s", trace->name, message);
    }
    if (count > WARNINGS_SHOWN)
        console_report("%s: %zu more in the trace_warning table", trace->name, count - WARNINGS_SHOWN);
    return lookup_finish(&warnings);
}

static bool report_health(struct trace *trace)
{
    static const char *const headings[] = {"Trace errors", "Import errors", "Data losses"};
    static const char sql[] =
        "SELECT iif(severity = 'data_loss', 2, source <> 'trace') AS heading,"
        "  name || ifnull('[' || idx || ']', '') || ': ' || value || ifnull(' | ' || description, '') "
        "FROM trace_damage ORDER BY heading, name, idx";
    struct lookup stats = lookup_start(trace->handle, sql, NULL);
    for (int64_t previous = -1; lookup_next(&stats); trace->is_damaged = true) {
        int64_t heading = heapsql_column_integer(stats.cursor, 0);
        if (previous < 0)
            console_note("Trace health issues:");
        if (heading != previous)
            console_note("  %s", headings[heading]);
        console_note("    %s", lookup_text(&stats, 1));
        previous = heading;
    }
    return lookup_finish(&stats);
}

void trace_note_inputs(struct trace_paths paths)
{
    for (int i = 0; i < paths.count; i++)
        inputs_note_trace(paths.at[i]);
}

static struct trace_paths only(const char *const *path)
{
    return (struct trace_paths){path, 1};
}

/* Returns why the path cannot be a trace, or NULL. */
static const char *refusal(const char *path, bool is_alone)
{
    if (path_is_stdin(path) && !is_alone)
        return "standard input cannot be one of several; write /dev/stdin";
    if (strncmp(path, "http://", strlen("http://")) == 0 ||
        strncmp(path, "https://", strlen("https://")) == 0)
        return "heapsql does not download traces; save it to a file, or pipe it to 'heapsql -'";
    if (path_is_stdin(path) && isatty(STDIN_FILENO))
        return "is a terminal; pipe a trace in, or name its file";
    return NULL;
}

/* Returns why it could not, or NULL. */
static const char *load_handle(struct trace *trace, struct trace_paths paths, struct heapsql_options options)
{
    progress_start(&options);
    if (heapsql_open(&options, &trace->handle) != HEAPSQL_OK)
        return options.memory_limit ? "the memory limit is too low to start" : "out of memory";
    trace_note_inputs(paths);
    if (path_is_stdin(*paths.at))
        heapsql_load_fd(trace->handle, STDIN_FILENO);
    else
        heapsql_load_paths(trace->handle, paths.at, (size_t)paths.count);
    heapsql_status status = heapsql_finish(trace->handle); /* It repeats an earlier failure. */
    trace->is_archive = heapsql_input_packing(trace->handle) == HEAPSQL_ARCHIVED;
    return status == HEAPSQL_OK ? NULL : heapsql_message(trace->handle);
}

static bool load_paths(struct trace *trace, struct trace_paths paths, struct heapsql_options options)
{
    int64_t start = clock_now();
    const char *cause = NULL;
    for (int i = 0; i < paths.count && !cause; i++)
        cause = refusal(paths.at[i], paths.count == 1);
    if (!cause)
        cause = load_handle(trace, paths, options);
    console_erase_status();
    trace->load_nanoseconds = clock_now() - start;
    if (cause)
        console_report("%s: %s", trace->name, cause);
    return !cause;
}

/* `names` may be NULL. They come before the warnings, because a mapping can add one. */
static bool load_one(struct trace *trace, struct trace_paths paths, struct names *names,
                     struct heapsql_options options)
{
    *trace = (struct trace){.name = paths.count > 1 ? trace->name_of_several : path_name(*paths.at)};
    snprintf(trace->name_of_several, sizeof trace->name_of_several, "%d files", paths.count);
    bool is_loaded =
        load_paths(trace, paths, options) && (!names || names_apply(names, trace->handle, trace->name));
    console_erase_status();
    return is_loaded && report_warnings(trace) && report_health(trace);
}

static bool check_attachments(const struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->given_count; i++) {
        const char *value = arguments->given[i].value;
        size_t name_size = strcspn(value, "=");
        if (arguments->given[i].flag == &attach_flag &&
            !(name_size && value[name_size] && value[name_size + 1])) {
            console_report("--attach needs a name and a trace, as in before=old.pftrace, not '%s'", value);
            return false;
        }
    }
    return true;
}

bool trace_attach(struct trace *trace, const char *name, const char *path, struct names *names,
                  struct heapsql_options options)
{
    struct trace other;
    bool succeeded = load_one(&other, only(&path), names, options);
    if (succeeded && heapsql_attach(trace->handle, name, other.handle) != HEAPSQL_OK) {
        console_report("--attach %s=%s: %s", name, path, heapsql_message(trace->handle));
        succeeded = false;
    }
    if (!succeeded)
        heapsql_close(other.handle);
    trace->is_damaged |= other.is_damaged;
    trace->load_nanoseconds += other.load_nanoseconds;
    return succeeded;
}

static bool attach(struct trace *trace, const char *value, struct names *names,
                   struct heapsql_options options)
{
    struct hs_buffer name = new_buffer();
    hs_buffer_add(&name, hs_bytes_at(value, strcspn(value, "=")));
    bool succeeded =
        trace_attach(trace, hs_buffer_string(&name), value + name.bytes.count + 1, names, options);
    free_buffer(&name);
    return succeeded;
}

bool trace_read_names(struct names *names, const struct arguments *arguments)
{
    return check_attachments(arguments) && names_read_places(names, arguments, true) &&
           names_read_mapping_variable(names, false) && names_read_mappings(names, arguments, &mapping_flag);
}

bool trace_load_with(struct trace *trace, struct trace_paths paths, const struct arguments *arguments,
                     struct heapsql_options options, struct names *names)
{
    bool succeeded = load_one(trace, paths, names, options);
    for (size_t i = 0; succeeded && i < arguments->given_count; i++) {
        if (arguments->given[i].flag == &attach_flag)
            succeeded = attach(trace, arguments->given[i].value, names, options);
    }
    return succeeded;
}

static bool load_named(struct trace *trace, struct trace_paths paths, const struct arguments *arguments,
                       bool attaches)
{
    *trace = (struct trace){0};
    struct heapsql_options options;
    struct names names;
    names_open(&names);
    /* The load comes last, so that no mistake has to wait for it. */
    bool succeeded = trace_read_options(&options, arguments) && trace_read_names(&names, arguments) &&
                     (attaches ? trace_load_with(trace, paths, arguments, options, &names)
                               : load_one(trace, paths, &names, options));
    names_close(&names);
    return succeeded;
}

bool trace_load_alone(struct trace *trace, const char *path, const struct arguments *arguments)
{
    return load_named(trace, only(&path), arguments, false);
}

bool trace_load(struct trace *trace, const char *path, const struct arguments *arguments)
{
    return load_named(trace, only(&path), arguments, true);
}

bool trace_load_all(struct trace *trace, struct trace_paths paths, const struct arguments *arguments)
{
    return load_named(trace, paths, arguments, true);
}

bool trace_load_bare(struct trace *trace, const char *path, const struct arguments *arguments)
{
    *trace = (struct trace){0};
    struct heapsql_options options;
    return trace_read_options(&options, arguments) && load_one(trace, only(&path), NULL, options);
}

enum exit_code trace_finish(struct trace *trace, bool succeeded, const struct arguments *arguments)
{
    console_erase_status();
    heapsql_close(trace->handle);
    trace->handle = NULL;
    if (!succeeded)
        return EXIT_FAILED;
    return trace->is_damaged && flag_value(arguments, &strict_flag) ? EXIT_DAMAGED_TRACE : EXIT_OK;
}
