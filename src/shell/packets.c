/* The commands that save symbols and mappings as packets: util on their own, and bundle with their trace. */
#include "host/console.h"
#include "host/inputs.h"
#include "host/script.h"
#include "shell/export.h"
#include "shell/names.h"
#include "shell/perfetto/flags.h"
#include "shell/trace.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct flag verbose_flag = {"verbose", "", NULL, "Say where each binary's symbols came from"};
static const struct flag symbol_paths_flag = {"symbol-paths", "", "DIR,DIR",
                                              "Like --symbols, but a DIR may be missing", FLAG_REPEATABLE};
static const struct flag proguard_map_flag = {"proguard-map", "", "[PACKAGE=]FILE", "The same as --mapping",
                                              FLAG_REPEATABLE};
static const struct flag no_auto_symbols_flag = {"no-auto-symbol-paths", "", NULL,
                                                 "Search only the folders that are named"};
static const struct flag no_auto_maps_flag = {"no-auto-proguard-maps", "", NULL,
                                              "Ignore PERFETTO_PROGUARD_MAP"};

static bool find_symbols(struct names *names, const struct trace *trace, const struct arguments *arguments)
{
    heapsql_detail detail =
        flag_value(arguments, &verbose_flag) ? HEAPSQL_TELL_EVERYTHING : HEAPSQL_TELL_MISSING;
    return names_find_symbols(names, trace->handle, trace->name, detail);
}

static bool write_packets(struct output_file *file, struct names *names, heapsql_packets kind)
{
    struct hs_bytes packets = names_packets(names, kind);
    return output_write(file, packets.data, packets.size);
}

static bool read_util_places(struct names *names, const struct arguments *arguments)
{
    const char *breakpad = getenv("BREAKPAD_SYMBOL_DIR");
    if (breakpad && *breakpad)
        names_add_place(names, HEAPSQL_PLACE_BREAKPAD, breakpad);
    if (!names_read_places(names, arguments, true))
        return false;
    if (!names->has_places)
        console_report("util symbolize needs --symbols DIR, PERFETTO_BINARY_PATH or BREAKPAD_SYMBOL_DIR");
    return names->has_places;
}

static enum exit_code run_symbolize(const struct arguments *arguments)
{
    const char *input = operand_or_stream(arguments, 1);
    inputs_note_trace(input);
    struct names names;
    names_open(&names);
    struct output_place place;
    struct output_file file = {0};
    struct trace trace = {0};
    bool is_whole = refuse_flags(arguments, FLAG_LIST(&mapping_flag), "util symbolize") &&
                    read_util_places(&names, arguments) && read_output_operand(&place, arguments, 2) &&
                    output_open(&file, place, FILE_NAME_PACKETS) &&
                    trace_load_bare(&trace, input, arguments) && find_symbols(&names, &trace, arguments) &&
                    write_packets(&file, &names, HEAPSQL_SYMBOL_PACKETS);
    names_close(&names);
    return trace_finish(&trace, output_finish(&file, is_whole), arguments);
}

static bool read_util_mappings(struct names *names, const struct arguments *arguments)
{
    if (!names_read_mapping_variable(names, true) || !names_read_mappings(names, arguments, &mapping_flag))
        return false;
    if (!names->has_mappings)
        console_report("util deobfuscate needs --mapping FILE or PERFETTO_PROGUARD_MAP");
    return names->has_mappings;
}

/* The trace is not read. If it does not exist, it was probably meant as the output. */
static enum exit_code run_deobfuscate(const struct arguments *arguments)
{
    const char *input = operand_or_stream(arguments, 1);
    if (!path_is_stdin(input) && access(input, F_OK) != 0) {
        console_report("%s: cannot open: %s", input, strerror(errno));
        return EXIT_FAILED;
    }
    inputs_note(input);
    struct names names;
    names_open(&names);
    struct output_place place;
    struct output_file file = {0};
    bool is_whole = refuse_flags(arguments, FLAG_LIST(&symbols_flag), "util deobfuscate") &&
                    read_util_mappings(&names, arguments) && read_output_operand(&place, arguments, 2) &&
                    output_open(&file, place, FILE_NAME_PACKETS) &&
                    write_packets(&file, &names, HEAPSQL_MAPPING_PACKETS);
    names_close(&names);
    return output_finish(&file, is_whole) ? EXIT_OK : EXIT_FAILED;
}

static enum exit_code run_util(const struct arguments *arguments)
{
    static const struct mode modes[] = {
        {"symbolize", run_symbolize}, {"deobfuscate", run_deobfuscate}, {NULL}};
    return run_mode("util", modes, arguments);
}

static void add_place_under(struct names *names, const char *variable, const char *name)
{
    const char *folder = getenv(variable);
    if (!folder || !*folder)
        return;
    struct hs_buffer path = formatted("%s/%s", folder, name);
    names_add_place(names, HEAPSQL_PLACE_OPTIONAL_TREE, hs_buffer_string(&path));
    free_buffer(&path);
}

static bool read_bundle_names(struct names *names, const struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (arguments->given[i].flag == &symbol_paths_flag)
            names_add_places(names, HEAPSQL_PLACE_OPTIONAL_TREE, arguments->given[i].value, ",");
    }
    if (!flag_value(arguments, &no_auto_symbols_flag)) {
        names_add_place(names, HEAPSQL_PLACE_OWN_PATHS, NULL);
        names_add_place(names, HEAPSQL_PLACE_SYSTEM_DEBUG, NULL);
        add_place_under(names, "HOME", ".debug");
        add_place_under(names, "ANDROID_PRODUCT_OUT", "symbols");
    }
    return names_read_places(names, arguments, false) &&
           (flag_value(arguments, &no_auto_maps_flag) || names_read_mapping_variable(names, false)) &&
           names_read_mappings(names, arguments, &proguard_map_flag) &&
           names_read_mappings(names, arguments, &mapping_flag);
}

static bool check_bundle_operands(const struct arguments *arguments)
{
    if (arguments->operand_count < (flag_value(arguments, &output_file_flag) ? 1 : 2)) {
        console_report("bundle needs a trace and a file to write; see 'heapsql help bundle'");
        return false;
    }
    const char *input = arguments->operands[0];
    struct stat status;
    if (path_is_stdin(input) ||
        (stat(input, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))) {
        console_report("%s: bundle reads its trace twice, so it must be a regular file or a folder",
                       path_name(input));
        return false;
    }
    inputs_note_trace(input);
    return true;
}

static bool check_not_nested(const struct trace *trace)
{
    if (trace->is_archive)
        console_report("%s: is already an archive; unpack it and bundle the trace inside", trace->name);
    return !trace->is_archive;
}

static bool write_bundle(struct output_file *file, const struct trace *trace, const char *input,
                         struct hs_bytes symbols, struct hs_bytes mappings)
{
    struct heapsql_bundle bundle = {sizeof bundle,
                                    input,
                                    symbols.data,
                                    mappings.data,
                                    symbols.size,
                                    mappings.size,
                                    .is_public = (output_mode(file) & S_IROTH) != 0};
    struct sink sink = {trace, file};
    struct heapsql_output output = sink_output(&sink);
    return sink_finish(&sink, heapsql_export_bundle(trace->handle, &bundle, &output));
}

static enum exit_code run_bundle(const struct arguments *arguments)
{
    if (!check_bundle_operands(arguments))
        return EXIT_FAILED;
    const char *input = arguments->operands[0];
    struct names names;
    names_open(&names);
    struct output_place place;
    struct output_file file = {0};
    struct trace trace = {0};
    bool is_whole = read_bundle_names(&names, arguments) && read_output_operand(&place, arguments, 1) &&
                    output_open(&file, place, FILE_BUNDLE) && trace_load_bare(&trace, input, arguments) &&
                    check_not_nested(&trace) && find_symbols(&names, &trace, arguments) &&
                    write_bundle(&file, &trace, input, names_packets(&names, HEAPSQL_SYMBOL_PACKETS),
                                 names_packets(&names, HEAPSQL_MAPPING_PACKETS));
    names_close(&names);
    bool is_named_file = file.temporary != NULL;
    is_whole = output_finish(&file, is_whole);
    if (is_whole && is_named_file) {
        struct hs_buffer line = formatted("Wrote %s.\n", place.path);
        console_print_and_free(&line);
    }
    return trace_finish(&trace, is_whole, arguments);
}

const struct command util_command = {
    .name = "util",
    .operands = "symbolize|deobfuscate [TRACE] [OUT]",
    .summary = "Write symbols or mappings as packets",
    .details = "Append OUT to a Perfetto trace, or put both in an archive. TRACE and OUT default to\n"
               "standard input and output.\n",
    .flags = {FLAG_LIST(&output_file_flag, &force_flag, &symbols_flag, &mapping_flag, &verbose_flag),
              bare_load_flags, ignored_perfetto_flags},
    .most_operands = 3,
    .run = run_util,
};

const struct command bundle_command = {
    .name = "bundle",
    .operands = "TRACE OUT",
    .summary = "Pack a trace with its symbols and mappings",
    .details = "OUT is a tar file that loads as a trace on any machine. Binaries are also looked for at\n"
               "their own paths, in /usr/lib/debug, ~/.debug and $ANDROID_PRODUCT_OUT/symbols.\n",
    .flags = {FLAG_LIST(&output_file_flag, &force_flag, &symbols_flag, &symbol_paths_flag,
                        &no_auto_symbols_flag, &mapping_flag, &proguard_map_flag, &no_auto_maps_flag,
                        &verbose_flag, &strict_flag),
              bare_load_flags, ignored_perfetto_flags},
    .most_operands = 2,
    .run = run_bundle,
};
