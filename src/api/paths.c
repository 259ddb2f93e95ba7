#include "api/paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/buffer.h"

bool hs_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* What cannot be told to be no regular file is listed, so that the failure to open it is reported. */
static hs_status add_entry(struct hs_pool *pool, const char *folder, const char *name, bool is_only_folder,
                           hs_listed_paths *files)
{
    struct hs_buffer text = hs_buffer_new(pool);
    hs_buffer_format(&text, "%s%s%s", folder, hs_ends_with(hs_text(folder), "/") ? "" : "/", name);
    const char *path = hs_buffer_string(&text);
    HS_TRY(text.status);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return HS_OK;
    return HS_PUSH(pool, files,
                   (struct hs_listed_path){path, is_only_folder ? path + strlen(path) - strlen(name) : path});
}

static hs_status add_folder(struct hs_pool *pool, const char *path, bool is_only_folder,
                            hs_listed_paths *files)
{
    const uint32_t earlier = files->count;
    DIR *folder = opendir(path);
    int error = folder ? 0 : errno;
    hs_status status = HS_OK;
    while (folder && status == HS_OK) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        error = entry ? 0 : errno;
        if (!entry)
            break;
        if (entry->d_name[0] != '.')
            status = add_entry(pool, path, entry->d_name, is_only_folder, files);
    }
    if (folder)
        closedir(folder);
    HS_TRY(status);
    if (error)
        return hs_fail_io(pool->env, is_only_folder ? "cannot read the folder" : path, error);
    if (files->count > earlier)
        return HS_OK;
    return hs_fail(pool->env, HS_FORMAT, "%s%sthe folder has no files; those in its subfolders are not read",
                   is_only_folder ? "" : path, is_only_folder ? "" : ": ");
}

static int compare_paths(const void *left, const void *right)
{
    return strverscmp(((const struct hs_listed_path *)left)->path,
                      ((const struct hs_listed_path *)right)->path);
}

hs_status hs_list_paths(struct hs_pool *pool, const char *const *paths, size_t count, hs_listed_paths *files)
{
    for (size_t i = 0; i < count; i++)
        HS_TRY(hs_is_folder(paths[i]) ? add_folder(pool, paths[i], count == 1, files)
                                      : HS_PUSH(pool, files, (struct hs_listed_path){paths[i], paths[i]}));
    if (!files->count)
        return HS_OK;
    qsort(files->at, files->count, sizeof *files->at, compare_paths);
    uint32_t last = 0;
    for (uint32_t i = 1; i < files->count; i++)
        if (compare_paths(&files->at[last], &files->at[i]))
            files->at[++last] = files->at[i];
    files->count = last + 1;
    return HS_OK;
}
