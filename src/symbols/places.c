#include "symbols/places.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

/* A folder changes when a file is added to it, and a file when it is overwritten. All zero if it is missing.
 */
struct version {
    int64_t inode, size, changed_seconds, changed_nanoseconds;
};

struct hs_path_version {
    const char *path;
    struct version version;
};

bool hs_places_include(const struct hs_places *places, enum hs_place_kind kind)
{
    for (uint32_t i = 0; i < places->all.count; i++)
        if (places->all.at[i].kind == kind)
            return true;
    return false;
}

static struct version version_of(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return (struct version){0};
    return (struct version){(int64_t)file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
}

static hs_status note_version(struct hs_places *places, const char *path)
{
    struct hs_path_version seen = {hs_arena_copy(&places->index_pool, &places->paths, hs_text(path)),
                                   version_of(path)};
    return seen.path ? HS_PUSH(&places->index_pool, &places->versions, seen) : HS_NOMEM;
}

static bool is_index_current(const struct hs_places *places)
{
    for (uint32_t i = 0; i < places->versions.count; i++) {
        struct version current = version_of(places->versions.at[i].path);
        if (memcmp(&current, &places->versions.at[i].version, sizeof current) != 0)
            return false;
    }
    return places->indexed_count == places->all.count;
}

/* A link to a file is followed. A link to a folder is not, since it may lead anywhere. */
static hs_status take_entry(struct hs_places *places, struct hs_resolver *resolver, const FTSENT *entry)
{
    HS_TRY(hs_check_cancelled(resolver->caller));
    if (entry->fts_info == FTS_D)
        return note_version(places, entry->fts_path);
    if (entry->fts_info != FTS_F && entry->fts_info != FTS_SL)
        return HS_OK;
    uint32_t known = places->index.files.count;
    HS_TRY(hs_file_index_add(&places->index_pool, &places->index, resolver, entry->fts_path));
    return places->index.files.count > known ? note_version(places, entry->fts_path) : HS_OK;
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static hs_status walk_tree(struct hs_places *places, struct hs_resolver *resolver, const char *path)
{
    HS_TRY(note_version(places, path));
    char *roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_entries);
    if (!walk)
        return errno == ENOMEM ? HS_NOMEM : HS_OK;
    hs_status status = HS_OK;
    for (const FTSENT *entry; status == HS_OK && (entry = fts_read(walk));)
        status = take_entry(places, resolver, entry);
    if (status == HS_OK && errno == ENOMEM) /* At the end of the tree, fts_read sets errno to 0. */
        status = HS_NOMEM;
    fts_close(walk);
    return status;
}

hs_status hs_places_update_index(struct hs_places *places, struct hs_resolver *resolver)
{
    if (is_index_current(places))
        return HS_OK;
    hs_pool_clear(&places->index_pool);
    *places = (struct hs_places){.all = places->all,
                                 .only_mapped_binaries = places->only_mapped_binaries,
                                 .index_pool = places->index_pool};
    for (uint32_t i = 0; i < places->all.count; i++) {
        const struct hs_place *place = &places->all.at[i];
        if (place->kind == HS_PLACE_TREE || place->kind == HS_PLACE_OPTIONAL_TREE)
            HS_TRY(walk_tree(places, resolver, place->path));
    }
    places->indexed_count = places->all.count;
    return HS_OK;
}
