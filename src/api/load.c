/* The calls that give a handle its input, up to the seal. */
#include "api/handle.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "api/paths.h"
#include "importers/blame.h"

/* Moves on to `state`, unless the handle is already past `latest`. */
static heapsql_status begin_load_step(heapsql *h, unsigned latest, unsigned state)
{
    if (!h)
        return HEAPSQL_MISUSE;
    if (h->state == HS_FAILED)
        return hs_handle_check_sealed(h);
    if (h->state > latest)
        return hs_handle_fail(h, HEAPSQL_MISUSE,
                              h->state == HS_SEALED ? "the handle is sealed"
                                                    : "call heapsql_begin_file before another file");
    h->state = state;
    return HEAPSQL_OK;
}

/* An index stands for its file alone. */
static hs_status begin_file(heapsql *h, const char *name, uint64_t size)
{
    int unread;
    hs_give_up_index(&h->store, &unread);
    if (unread >= 0) {
        hs_status status = hs_input_read(&h->input, unread);
        close(unread);
        HS_TRY(status);
    }
    return hs_input_begin_file(&h->input, name, size);
}

static hs_status read_file(heapsql *h, int fd)
{
    if (!h->input.are_members_fed)
        HS_TRY(hs_look_up_index(&h->store, &h->cache, fd));
    if (!hs_has_found_index(&h->store))
        return hs_input_read(&h->input, fd);
    lseek(fd, 0, SEEK_END);
    return HS_OK;
}

heapsql_status heapsql_begin_file(heapsql *h, const char *name, uint64_t size)
{
    if (h && !name)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "the name is a null pointer");
    heapsql_status status = begin_load_step(h, HS_LOADED, HS_EMPTY);
    return status == HEAPSQL_OK ? hs_handle_settle(h, begin_file(h, name, size)) : status;
}

heapsql_status heapsql_feed(heapsql *h, const void *data, size_t size)
{
    if (h && !data && size)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "the data is a null pointer");
    heapsql_status status = begin_load_step(h, HS_FED, HS_FED);
    return status == HEAPSQL_OK ? hs_handle_settle(h, hs_input_feed(&h->input, hs_bytes_at(data, size)))
                                : status;
}

heapsql_status heapsql_load_fd(heapsql *h, int fd)
{
    heapsql_status status = begin_load_step(h, HS_EMPTY, HS_LOADED);
    return status == HEAPSQL_OK ? hs_handle_settle(h, read_file(h, fd)) : status;
}

static hs_status open_path(heapsql *h, const char *path, int *fd)
{
    do { /* Opening a named pipe waits for its writer. */
        HS_TRY(hs_check_cancelled(&h->env));
        *fd = open(path, O_RDONLY | O_CLOEXEC);
    } while (*fd < 0 && errno == EINTR);
    return *fd < 0 ? hs_fail_io(&h->env, "cannot open", errno) : HS_OK;
}

static hs_status read_path(heapsql *h, const char *path)
{
    int fd = -1;
    HS_TRY(open_path(h, path, &fd));
    hs_status status = read_file(h, fd);
    close(fd);
    return status;
}

static hs_status read_one_of_several(heapsql *h, struct hs_listed_path file)
{
    int fd = -1;
    HS_TRY(begin_file(h, file.name, 0));
    HS_TRY(hs_blame(&h->store, h->input.member.name, h->store.stats.warnings.count,
                    open_path(h, file.path, &fd)));
    hs_status status = hs_input_read(&h->input, fd);
    close(fd);
    return status;
}

static hs_status read_paths(heapsql *h, const char *const *paths, size_t count)
{
    if (count == 1 && !hs_is_folder(*paths))
        return read_path(h, *paths);
    struct hs_pool pool = hs_pool_new(&h->env);
    hs_listed_paths files = {0};
    hs_status status = hs_list_paths(&pool, paths, count, &files);
    for (uint32_t i = 0; status == HS_OK && i < files.count; i++)
        status = read_one_of_several(h, files.at[i]);
    hs_pool_clear(&pool);
    return status;
}

heapsql_status heapsql_load_paths(heapsql *h, const char *const *paths, size_t count)
{
    if (h && (!paths || !count))
        return hs_handle_fail(h, HEAPSQL_MISUSE, "there are no paths");
    for (size_t i = 0; h && i < count; i++)
        if (!paths[i])
            return hs_handle_fail(h, HEAPSQL_MISUSE, "the path is a null pointer");
    heapsql_status status = begin_load_step(h, HS_EMPTY, HS_LOADED);
    return status == HEAPSQL_OK ? hs_handle_settle(h, read_paths(h, paths, count)) : status;
}

heapsql_status heapsql_load_path(heapsql *h, const char *path)
{
    return heapsql_load_paths(h, &path, 1);
}

heapsql_packing heapsql_input_packing(const heapsql *h)
{
    return h ? (heapsql_packing)h->input.packing : HEAPSQL_PLAIN;
}

static hs_status build_store(heapsql *h)
{
    HS_TRY(hs_input_finish(&h->input));
    hs_handle_end_load(h);
    HS_TRY(hs_seal(&h->store));
    hs_save_store(&h->store, h->input.packing);
    return HS_OK;
}

static hs_status restore_store(heapsql *h)
{
    uint32_t packing;
    HS_TRY(hs_restore_store(&h->store, &packing));
    h->input.packing = packing;
    return HS_OK;
}

static hs_status seal(heapsql *h)
{
    HS_TRY(hs_check_cancelled(&h->env));
    HS_TRY(hs_has_found_index(&h->store) ? restore_store(h) : build_store(h));
    return hs_handle_connect(h);
}

heapsql_status heapsql_finish(heapsql *h)
{
    heapsql_status status = begin_load_step(h, HS_LOADED, HS_SEALED);
    return status == HEAPSQL_OK ? hs_handle_settle(h, seal(h)) : status;
}
