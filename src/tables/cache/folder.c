#include "tables/cache/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"

enum { HEX_DIGITS = 16, SHARE_OF_DISK = 4 };

static bool join(char path[PATH_MAX], const char *start, const char *rest)
{
    return snprintf(path, PATH_MAX, "%s%s", start, rest) < PATH_MAX;
}

bool hs_find_cache_folder(const char *choice, char path[PATH_MAX])
{
    if (!choice || *choice)
        return choice && join(path, choice, "");
    const char *own = secure_getenv("HEAPSQL_CACHE");
    const char *shared = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    if (own && *own)
        return strcmp(own, "off") != 0 && join(path, own, "");
    if (shared && *shared == '/')
        return join(path, shared, "/heapsql");
    return home && *home == '/' && join(path, home, "/.cache/heapsql");
}

void hs_make_cache_folder(const char *path)
{
    char parent[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, S_IRWXU);
    }
    mkdir(path, S_IRWXU);
}

void hs_name_index(const struct hs_index_key *key, char name[HS_INDEX_NAME_SIZE])
{
    snprintf(name, HS_INDEX_NAME_SIZE, "%016" PRIx64 ".index",
             hs_checksum(0, HS_KEY(key->input.device, key->input.inode, key->start, key->options)));
}

static bool is_index_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == HEX_DIGITS && strcmp(name + HEX_DIGITS, ".index") == 0;
}

static bool has_its_input(const struct hs_index_preamble *preamble)
{
    struct stat status;
    if (stat(preamble->path, &status) != 0)
        return false;
    struct hs_file_identity now = hs_identity_of(&status);
    return memcmp(&now, &preamble->key.input, sizeof now) == 0;
}

/* One that has no preamble yet is locked by its writer. */
static hs_status sweep_file(struct hs_pool *pool, int folder, const char *name, int fd,
                            hs_cache_entries *entries)
{
    struct stat status;
    struct hs_index_preamble preamble;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid())
        return HS_OK;
    bool has_preamble = hs_read_at(fd, 0, &preamble, sizeof preamble) == 0 &&
                        memcmp(preamble.magic, HS_INDEX_MAGIC, sizeof preamble.magic) == 0 &&
                        memchr(preamble.path, '\0', sizeof preamble.path);
    if (!has_preamble || !has_its_input(&preamble)) {
        if (has_preamble || flock(fd, LOCK_SH | LOCK_NB) == 0)
            unlinkat(folder, name, 0);
        return HS_OK;
    }
    struct hs_arena own = {0};
    struct hs_cache_entry entry = {.input = hs_arena_copy(pool, &own, hs_text(preamble.path)),
                                   .size = (uint64_t)status.st_size,
                                   .last_used = hs_identity_of(&status).modified};
    memcpy(entry.name, name, sizeof entry.name);
    return entry.input ? HS_PUSH(pool, entries, entry) : HS_NOMEM;
}

static int last_used_first(const void *left, const void *right)
{
    const struct hs_cache_entry *a = left;
    const struct hs_cache_entry *b = right;
    return (a->last_used < b->last_used) - (a->last_used > b->last_used);
}

hs_status hs_sweep_cache(struct hs_pool *pool, int folder, hs_cache_entries *entries)
{
    int listed = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = listed < 0 ? NULL : fdopendir(listed);
    if (!listing) {
        hs_status failure = hs_fail_io(pool->env, "cannot list", errno);
        if (listed >= 0)
            close(listed);
        return failure;
    }
    hs_status status = HS_OK;
    for (const struct dirent *file; status == HS_OK && (file = readdir(listing));) {
        const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
        int fd = is_index_name(file->d_name) ? openat(folder, file->d_name, flags) : -1;
        if (fd < 0)
            continue;
        status = sweep_file(pool, folder, file->d_name, fd, entries);
        close(fd);
    }
    closedir(listing);
    if (entries->count)
        qsort(entries->at, entries->count, sizeof *entries->at, last_used_first);
    return status;
}

static const char CAP_VARIABLE[] = "HEAPSQL_CACHE_SIZE";

hs_status hs_check_cache_cap(struct hs_env *env)
{
    const char *setting = secure_getenv(CAP_VARIABLE);
    uint64_t cap;
    if (!setting || !*setting || hs_parse_size(setting, &cap))
        return HS_OK;
    return hs_fail(env, HS_IO, "%s is '%s', which is not a size such as 500M or 20G", CAP_VARIABLE, setting);
}

uint64_t hs_cache_cap(int folder, const hs_cache_entries *entries)
{
    const char *setting = secure_getenv(CAP_VARIABLE);
    uint64_t cap;
    if (setting && hs_parse_size(setting, &cap))
        return cap;
    struct statvfs disk;
    uint64_t room = fstatvfs(folder, &disk) == 0 ? (uint64_t)disk.f_bavail * disk.f_frsize : 0;
    for (uint32_t i = 0; i < entries->count; i++)
        room += entries->at[i].size;
    return room / SHARE_OF_DISK;
}

bool hs_make_room_in_cache(struct hs_pool *scratch, int folder, const char *name, uint64_t size)
{
    hs_cache_entries entries = {0};
    if (!hs_may_write_up_to(size) || hs_sweep_cache(scratch, folder, &entries) != HS_OK)
        return false;
    const uint64_t cap = hs_cache_cap(folder, &entries);
    uint64_t total = size <= cap ? size : 0;
    for (uint32_t i = 0; i < entries.count; i++) {
        if (strcmp(entries.at[i].name, name) == 0)
            continue;
        total += entries.at[i].size;
        if (total > cap)
            unlinkat(folder, entries.at[i].name, 0);
    }
    return size <= cap;
}
