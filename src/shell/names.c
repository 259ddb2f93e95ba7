#include "shell/names.h"

#include "base/encoding.h"
#include "host/console.h"
#include "host/inputs.h"
#include "host/script.h"
#include "shell/source.h"
#include "symbols/mapping.h"
#include "symbols/mapping_packets.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { MISSING_SHOWN = 5 };

const struct flag symbols_flag = {"symbols", "", "DIR", "Name native frames from the binaries under DIR",
                                  FLAG_REPEATABLE};
const struct flag mapping_flag = {"mapping", "", "[PACKAGE=]FILE",
                                  "Undo obfuscation with an R8 or ProGuard mapping", FLAG_REPEATABLE};

void names_open(struct names *names)
{
    *names = (struct names){.pool = hs_pool_new(&names->env), .mappings = hs_buffer_new(&names->pool)};
    hs_env_init(&names->env, 0);
}

void names_close(struct names *names)
{
    hs_pool_clear(&names->pool);
}

/* Returns a copy of the list's next item and moves past it, or returns NULL at the end. */
static const char *take_item(struct names *names, const char **list, const char *separators)
{
    if (!*list)
        return NULL;
    *list += strspn(*list, separators);
    size_t size = strcspn(*list, separators);
    const char *item = size ? memcpy(allocated(hs_alloc(&names->pool, size + 1, 1)), *list, size) : NULL;
    *list += size;
    return item;
}

void names_add_places(struct names *names, const char *list, const char *separators, bool is_probed)
{
    for (const char *path; (path = take_item(names, &list, separators));) {
        if (HS_PUSH(&names->pool, &names->places, (struct symbol_place){path, is_probed}) != HS_OK)
            allocated(NULL);
    }
}

bool names_read_places(struct names *names, const struct arguments *arguments, bool may_probe)
{
    const char *mode = getenv("PERFETTO_SYMBOLIZER_MODE");
    names_add_places(names, getenv("PERFETTO_BINARY_PATH"), ":",
                     may_probe && mode && strcmp(mode, "find") == 0);
    for (size_t i = 0; i < arguments->given_count; i++) {
        const char *path = arguments->given[i].value;
        if (arguments->given[i].flag != &symbols_flag)
            continue;
        if (access(path, R_OK) != 0) {
            console_report("--symbols %s: cannot open: %s", path, strerror(errno));
            return false;
        }
        names_add_places(names, path, "", false);
        names->expects_symbols = true;
    }
    return true;
}

/* Returns NULL, or why it could not. Stops at a NUL, so that a huge trace in its place is refused at once. */
static const char *read_mapping_text(const char *path, struct buffer *text)
{
    struct source source;
    if (!source_open(&source, path))
        return strerror(errno);
    const void *piece;
    for (ssize_t size; text->size <= HS_LARGEST_MAPPING && (size = source_read(&source, &piece)) > 0;) {
        buffer_append(text, piece, (size_t)size);
        if (hs_is_binary(hs_bytes_at(text->data, text->size)))
            break;
    }
    source_close(&source);
    return source.error ? strerror(source.error) : NULL;
}

/* A file may have = in its own name. */
static bool read_mapping(struct names *names, const char *value, const char *severity)
{
    size_t package_size = strcspn(value, "=/");
    bool has_package = value[package_size] == '=' && access(value, F_OK) != 0;
    const char *path = has_package ? value + package_size + 1 : value;
    struct buffer text = {0};
    const char *cause = read_mapping_text(path, &text);
    if (!cause) {
        struct hs_java_mapping mapping;
        hs_status status = hs_mapping_read(&names->pool, hs_bytes_at(text.data, text.size),
                                           hs_bytes_at(value, has_package ? package_size : 0), &mapping);
        if (status == HS_OK)
            status = hs_mapping_write_packets(&names->mappings, &mapping);
        if (status != HS_OK)
            cause = hs_env_explain(&names->env, status);
    }
    if (cause)
        console_report("%s: %scannot use the mapping: %s", path_name(path), severity, cause);
    buffer_free(&text);
    return !cause;
}

bool names_read_mappings(struct names *names, const struct arguments *arguments, const struct flag *flag)
{
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (arguments->given[i].flag == flag && !read_mapping(names, arguments->given[i].value, ""))
            return false;
    }
    return true;
}

bool names_read_mapping_variable(struct names *names, bool is_needed)
{
    const char *list = getenv("PERFETTO_PROGUARD_MAP");
    for (const char *value; (value = take_item(names, &list, ":"));) {
        bool is_read = read_mapping(names, value, is_needed ? "" : "warning: PERFETTO_PROGUARD_MAP: ");
        if (!is_read && (is_needed || names->mappings.status != HS_OK))
            return false;
    }
    return true;
}

static const char *or_none(const char *build_id)
{
    return *build_id ? build_id : "none";
}

static void tell_doubts(const char *trace_name, const struct symbolized_binary *binary)
{
    if (binary->wrong_file && *binary->build_id)
        console_report("%s: warning: %s is not used: its build id is %s, and the trace's %s has %s",
                       trace_name, binary->wrong_file, or_none(binary->wrong_build_id), binary->path,
                       binary->build_id);
    else if (binary->wrong_file)
        console_report("%s: warning: %s has no build id in the trace, and %s is one of several files of that "
                       "name; give --symbols the right one alone",
                       trace_name, binary->path, binary->wrong_file);
    else if (binary->resolved_count && !*binary->build_id)
        console_report(
            "%s: warning: %s has no build id in the trace; its names are right only if %s is the same "
            "build",
            trace_name, binary->path, binary->file);
    else if (binary->file && !binary->resolved_count && binary->nameless_count)
        console_report("%s: warning: %s has no symbols for the trace's frames; it may be stripped",
                       trace_name, binary->file);
}

static void tell(const struct names *names, const char *trace_name, enum symbol_detail detail,
                 const struct symbols *symbols)
{
    bool has_come_close = false;
    size_t missing = 0;
    for (uint32_t i = 0; i < symbols->binaries.count; i++)
        has_come_close |= symbols->binaries.at[i].file || symbols->binaries.at[i].wrong_file;
    bool tells_missing = detail >= TELL_MISSING || (names->expects_symbols && !has_come_close);
    for (uint32_t i = 0; i < symbols->binaries.count; i++) {
        const struct symbolized_binary *binary = &symbols->binaries.at[i];
        tell_doubts(trace_name, binary);
        if (binary->file && detail == TELL_EVERYTHING)
            console_report("%s: %s: %u of %u addresses are named from %s", trace_name, binary->path,
                           binary->resolved_count, binary->address_count, binary->file);
        if (binary->file || binary->wrong_file || !tells_missing)
            continue;
        if (detail == TELL_EVERYTHING || (binary->nameless_count && ++missing <= MISSING_SHOWN))
            console_report("%s: warning: no symbols were found for %s, build id %s", trace_name, binary->path,
                           or_none(binary->build_id));
    }
    if (missing > MISSING_SHOWN)
        console_report("%s: nor for %zu more binaries", trace_name, missing - MISSING_SHOWN);
}

bool names_find_symbols(struct names *names, heapsql *handle, const char *trace_name,
                        enum symbol_detail detail, struct symbols *symbols)
{
    names->search.places = names->places.at;
    names->search.place_count = names->places.count;
    if (!hs_symbolize(handle, &names->search, symbols)) {
        console_report("%s: %s", trace_name, symbols->error);
        return false;
    }
    for (uint32_t i = 0; i < symbols->binaries.count; i++) {
        if (symbols->binaries.at[i].file)
            inputs_note(symbols->binaries.at[i].file);
    }
    tell(names, trace_name, detail, symbols);
    return true;
}

static bool annotate(heapsql *handle, const char *trace_name, struct hs_bytes packets)
{
    if (!packets.size || heapsql_annotate(handle, packets.data, packets.size) == HEAPSQL_OK)
        return true;
    console_report("%s: %s", trace_name, heapsql_message(handle));
    return false;
}

bool names_apply(struct names *names, heapsql *handle, const char *trace_name)
{
    struct symbols symbols = {0};
    bool succeeded =
        !names->places.count || names_find_symbols(names, handle, trace_name, TELL_DOUBTS, &symbols);
    succeeded = succeeded && annotate(handle, trace_name, symbols.packets);
    hs_symbols_free(&symbols);
    return succeeded && annotate(handle, trace_name, hs_buffer_bytes(&names->mappings));
}
