#include "shell/names.h"

#include "host/console.h"
#include "host/inputs.h"
#include "host/script.h"

#include <stdlib.h>
#include <unistd.h>

const struct flag symbols_flag = {"symbols", "", "DIR", "Name native frames from the binaries under DIR",
                                  FLAG_REPEATABLE};
const struct flag mapping_flag = {"mapping", "", "[PACKAGE=]FILE",
                                  "Undo obfuscation with an R8 or ProGuard mapping", FLAG_REPEATABLE};

void names_open(struct names *names)
{
    *names = (struct names){0};
    heapsql_names_new(&names->set);
    allocated(names->set);
}

void names_close(struct names *names)
{
    heapsql_names_free(names->set);
}

/* Returns a copy of the list's next item, to be freed, and moves past it. Returns NULL at the end. */
static char *take_item(const char **list, const char *separators)
{
    if (!*list)
        return NULL;
    *list += strspn(*list, separators);
    size_t size = strcspn(*list, separators);
    char *item = size ? allocated(strndup(*list, size)) : NULL;
    *list += size;
    return item;
}

void names_add_place(struct names *names, heapsql_place kind, const char *path)
{
    if (heapsql_names_add_place(names->set, kind, path) != HEAPSQL_OK)
        allocated(NULL);
    names->has_places = true;
}

void names_add_places(struct names *names, heapsql_place kind, const char *list, const char *separators)
{
    for (char *path; (path = take_item(&list, separators)); free(path))
        names_add_place(names, kind, path);
}

bool names_read_places(struct names *names, const struct arguments *arguments, bool may_probe)
{
    const char *mode = getenv("PERFETTO_SYMBOLIZER_MODE");
    bool probes = may_probe && mode && strcmp(mode, "find") == 0;
    names_add_places(names, probes ? HEAPSQL_PLACE_USUAL_NAMES : HEAPSQL_PLACE_OPTIONAL_TREE,
                     getenv("PERFETTO_BINARY_PATH"), ":");
    for (size_t i = 0; i < arguments->given_count; i++) {
        const char *path = arguments->given[i].value;
        if (arguments->given[i].flag != &symbols_flag)
            continue;
        if (heapsql_names_add_place(names->set, HEAPSQL_PLACE_TREE, path) != HEAPSQL_OK) {
            console_report("--symbols %s: %s", path, heapsql_names_message(names->set));
            return false;
        }
        names->has_places = true;
    }
    return true;
}

/* A file may have = in its own name. */
static heapsql_status read_mapping(struct names *names, const char *value, const char *severity)
{
    size_t package_size = strcspn(value, "=/");
    bool has_package = value[package_size] == '=' && access(value, F_OK) != 0;
    const char *path = has_package ? value + package_size + 1 : value;
    char *package = has_package ? allocated(strndup(value, package_size)) : NULL;
    heapsql_status status = path_is_stdin(path)
                                ? heapsql_names_add_mapping_fd(names->set, package, STDIN_FILENO)
                                : heapsql_names_add_mapping(names->set, package, path);
    free(package);
    inputs_note(path);
    if (status != HEAPSQL_OK)
        console_report("%s: %scannot use the mapping: %s", path_name(path), severity,
                       heapsql_names_message(names->set));
    names->has_mappings |= status == HEAPSQL_OK;
    return status;
}

bool names_read_mappings(struct names *names, const struct arguments *arguments, const struct flag *flag)
{
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (arguments->given[i].flag == flag &&
            read_mapping(names, arguments->given[i].value, "") != HEAPSQL_OK)
            return false;
    }
    return true;
}

bool names_read_mapping_variable(struct names *names, bool is_needed)
{
    const char *list = getenv("PERFETTO_PROGUARD_MAP");
    bool goes_on = true;
    for (char *value; goes_on && (value = take_item(&list, ":")); free(value)) {
        heapsql_status status =
            read_mapping(names, value, is_needed ? "" : "warning: PERFETTO_PROGUARD_MAP: ");
        goes_on = status == HEAPSQL_OK || (!is_needed && status != HEAPSQL_NOMEM);
    }
    return goes_on;
}

static bool report_search(const struct names *names, heapsql *handle, const char *trace_name,
                          heapsql_status status)
{
    const char *file;
    for (size_t i = 0; (file = heapsql_names_file(names->set, i)); i++)
        inputs_note(file);
    const struct heapsql_remark *remark;
    for (size_t i = 0; (remark = heapsql_names_remark(names->set, i)); i++)
        console_report("%s: %s%s", trace_name, remark->is_warning ? "warning: " : "", remark->text);
    if (status != HEAPSQL_OK)
        console_report("%s: %s", trace_name, heapsql_message(handle));
    return status == HEAPSQL_OK;
}

bool names_find_symbols(struct names *names, heapsql *handle, const char *trace_name, heapsql_detail detail)
{
    return report_search(names, handle, trace_name, heapsql_find_symbols(handle, names->set, detail));
}

struct hs_bytes names_packets(struct names *names, heapsql_packets kind)
{
    const void *data;
    size_t size;
    if (heapsql_names_packets(names->set, kind, &data, &size) != HEAPSQL_OK)
        allocated(NULL);
    return hs_bytes_at(data, size);
}

bool names_apply(struct names *names, heapsql *handle, const char *trace_name)
{
    return (!names->has_places && !names->has_mappings) ||
           report_search(names, handle, trace_name,
                         heapsql_apply_names(handle, names->set, HEAPSQL_TELL_DOUBTS));
}
