/* The calls that look after the folder of saved indexes. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "heapsql.h"
#include "tables/cache/folder.h"

size_t heapsql_cache_folder(const char *cache, char *out, size_t size)
{
    char path[PATH_MAX];
    return (size_t)snprintf(out, size, "%s", hs_find_cache_folder(cache, path) ? path : "");
}

static hs_status visit_entries(struct hs_pool *pool, int folder, bool clears, heapsql_saved_index_fn *visit,
                               void *context)
{
    hs_cache_entries entries = {0};
    HS_TRY(hs_sweep_cache(pool, folder, &entries));
    for (uint32_t i = 0; i < entries.count; i++) {
        const struct hs_cache_entry *entry = &entries.at[i];
        if (clears && unlinkat(folder, entry->name, 0) != 0 && errno != ENOENT)
            return HS_IO;
        if (visit)
            visit(context, &(struct heapsql_saved_index){entry->input, entry->size, entry->last_used});
    }
    return HS_OK;
}

static heapsql_status visit_cache(const char *cache, bool clears, heapsql_saved_index_fn *visit,
                                  void *context)
{
    char path[PATH_MAX];
    if (!hs_find_cache_folder(cache, path))
        return HEAPSQL_OK;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return errno == ENOENT ? HEAPSQL_OK : HEAPSQL_IO;
    struct hs_env env;
    hs_env_init(&env, 0);
    struct hs_pool pool = hs_pool_new(&env);
    hs_status status = visit_entries(&pool, folder, clears, visit, context);
    int error = errno;
    hs_pool_clear(&pool);
    close(folder);
    errno = error;
    return (heapsql_status)status;
}

heapsql_status heapsql_cache_list(const char *cache, heapsql_saved_index_fn *visit, void *context)
{
    return visit_cache(cache, false, visit, context);
}

heapsql_status heapsql_cache_clear(const char *cache, heapsql_saved_index_fn *visit, void *context)
{
    return visit_cache(cache, true, visit, context);
}
