/* The folder of saved indexes: where it is, and what stays in it. Only files that are named like an index are
 * ever touched, so it may hold others. */
#ifndef HS_TABLES_CACHE_FOLDER_H
#define HS_TABLES_CACHE_FOLDER_H

#include "tables/cache/format.h"

enum { HS_INDEX_NAME_SIZE = sizeof "0123456789abcdef.index" };

/* `choice` is heapsql_options.cache. False if there is no folder. */
bool hs_find_cache_folder(const char *choice, char path[PATH_MAX]);

/* Creates it for its owner alone, with any missing parents. */
void hs_make_cache_folder(const char *path);

/* An index of a changed input, or by another version, has the same name and so is replaced. */
void hs_name_index(const struct hs_index_key *key, char name[HS_INDEX_NAME_SIZE]);

struct hs_cache_entry {
    char name[HS_INDEX_NAME_SIZE];
    const char *input;
    uint64_t size;
    int64_t last_used; /* In nanoseconds. */
};

typedef HS_ARRAY(struct hs_cache_entry) hs_cache_entries;

/* Removes the indexes whose input is gone or has changed, and lists the others, last used first. */
hs_status hs_sweep_cache(struct hs_pool *pool, int folder, hs_cache_entries *entries);

/* Fails if $HEAPSQL_CACHE_SIZE is no size. */
hs_status hs_check_cache_cap(struct hs_env *env);

/* The most that all may take: $HEAPSQL_CACHE_SIZE, or a quarter of what the disk has for them. */
uint64_t hs_cache_cap(int folder, const hs_cache_entries *entries);

/* Removes the least recently used until the index `name` can grow to `size`. False if it cannot. */
bool hs_make_room_in_cache(struct hs_pool *scratch, int folder, const char *name, uint64_t size);

#endif
