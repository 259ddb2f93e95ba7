#include "shell/batch/traces.h"

#include "host/console.h"
#include "host/inputs.h"
#include "shell/report_commands.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

static void add_path(path_list *paths, const char *path)
{
    must(HS_PUSH(program_pool(), paths, allocated(strdup(path))));
}

/* A folder stands for the files in it that are not hidden, by name. */
static bool add_operand(path_list *paths, const char *operand)
{
    struct dirent **entries;
    struct stat status;
    if (stat(operand, &status) != 0 || !S_ISDIR(status.st_mode)) {
        add_path(paths, operand);
        return true;
    }
    uint32_t earlier = paths->count;
    int count = scandir(operand, &entries, NULL, alphasort);
    if (count < 0) {
        console_report("%s: %s", operand, strerror(errno));
        return false;
    }
    for (int i = 0; i < count; i++) {
        struct hs_buffer path =
            formatted("%s%s%s", operand, hs_ends_with(hs_text(operand), "/") ? "" : "/", entries[i]->d_name);
        /* One that cannot be looked at stays, to fail when it is loaded. */
        if (entries[i]->d_name[0] != '.' &&
            (stat(hs_buffer_string(&path), &status) != 0 || S_ISREG(status.st_mode)))
            add_path(paths, hs_buffer_string(&path));
        free_buffer(&path);
        free(entries[i]);
    }
    free(entries);
    if (paths->count == earlier)
        console_report("%s: the folder has no files", operand);
    return paths->count > earlier;
}

bool batch_list_traces(path_list *paths, const struct arguments *arguments, int first)
{
    const char *baseline = flag_value(arguments, &baseline_flag);
    if (first >= arguments->operand_count)
        console_report("no trace is named; see 'heapsql help batch'");
    for (int i = first; i < arguments->operand_count; i++) {
        if (!add_operand(paths, arguments->operands[i]))
            return false;
    }
    /* The workers open them, but the file is written here. */
    for (uint32_t i = 0; i < paths->count; i++)
        inputs_note(paths->at[i]);
    if (baseline)
        inputs_note_trace(baseline);
    return paths->count > 0;
}

void batch_free_traces(path_list *paths)
{
    for (uint32_t i = 0; i < paths->count; i++)
        free(paths->at[i]);
    hs_free(program_pool(), paths->at);
}
