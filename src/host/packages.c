#include "host/packages.h"

#include "host/console.h"
#include "host/script.h"

#include <errno.h>
#include <fts.h>
#include <libgen.h>
#include <stdlib.h>

#define EXTENSION ".sql"

struct package {
    const char *place; /* As it was given. */
    bool replaces;
    char *folder, *name;
    char **names, **texts; /* Of the modules. */
    size_t count;
};

/* An @ that a slash follows is part of the path. */
static void split_place(struct package *package)
{
    const char *value = package->place;
    const char *at = strrchr(value, '@');
    bool is_named = at && !strchr(at, '/');
    package->folder = allocated(strndup(value, is_named ? (size_t)(at - value) : strlen(value)));
    char *path = allocated(strdup(package->folder));
    package->name = allocated(strdup(is_named ? at + 1 : basename(path)));
    free(path);
}

static void add_module(struct package *package, char *name, char *text)
{
    package->names = allocated(reallocarray(package->names, package->count + 1, sizeof *package->names));
    package->texts = allocated(reallocarray(package->texts, package->count + 1, sizeof *package->texts));
    package->names[package->count] = name;
    package->texts[package->count++] = text;
}

static bool read_module(struct package *package, const char *path, size_t folder_size)
{
    const char *relative = path + folder_size + strspn(path + folder_size, "/");
    const char *extension = strrchr(relative, '.');
    if (!extension || strcmp(extension, EXTENSION) != 0)
        return true;
    if (strchr(relative, '.') != extension || extension == relative || extension[-1] == '/') {
        console_report("%s: warning: skipped, since a module's path has no dot but that of " EXTENSION, path);
        return true;
    }
    char *name = allocated(strndup(relative, (size_t)(extension - relative)));
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '.';
    struct script script;
    bool is_read = script_read(&script, path);
    add_module(package, name, allocated(strdup(hs_buffer_string(&script.sql))));
    free_buffer(&script.sql);
    return is_read;
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool read_entry(struct package *package, const FTSENT *entry)
{
    int error = entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS
                    ? entry->fts_errno
                    : 0;
    if (!error && entry->fts_level == FTS_ROOTLEVEL && entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
        error = ENOTDIR;
    if (error) {
        console_report("%s: %s", entry->fts_path, strerror(error));
        return false;
    }
    return entry->fts_info != FTS_F || read_module(package, entry->fts_path, strlen(package->folder));
}

static bool read_folder(struct package *package)
{
    FTS *tree = fts_open((char *[]){package->folder, NULL}, FTS_LOGICAL, compare_names);
    if (!tree) {
        console_report("%s: %s", package->place, strerror(errno));
        return false;
    }
    bool is_read = true;
    for (const FTSENT *entry; is_read && (entry = fts_read(tree));)
        is_read = read_entry(package, entry);
    fts_close(tree);
    return is_read;
}

bool packages_read(struct packages *packages, const char *place, bool replaces)
{
    packages->items = allocated(reallocarray(packages->items, packages->count + 1, sizeof *packages->items));
    struct package *package = &packages->items[packages->count++];
    *package = (struct package){place, replaces};
    split_place(package);
    return read_folder(package);
}

bool packages_add(const struct packages *packages, heapsql *handle)
{
    for (size_t i = 0; i < packages->count; i++) {
        const struct package *package = &packages->items[i];
        if (heapsql_add_sql_package(handle, package->name, (const char *const *)package->names,
                                    (const char *const *)package->texts, package->count,
                                    package->replaces) != HEAPSQL_OK) {
            console_report("the SQL package %s: %s; DIR@NAME gives it another name", package->place,
                           heapsql_message(handle));
            return false;
        }
    }
    return true;
}

void packages_free(struct packages *packages)
{
    for (size_t i = 0; i < packages->count; i++) {
        struct package *package = &packages->items[i];
        for (size_t module = 0; module < package->count; module++) {
            free(package->names[module]);
            free(package->texts[module]);
        }
        free(package->names);
        free(package->texts);
        free(package->folder);
        free(package->name);
    }
    free(packages->items);
}
