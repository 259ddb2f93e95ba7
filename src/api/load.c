/* The calls that give a handle its input, up to the seal. */
#include "api/handle.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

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

heapsql_status heapsql_begin_file(heapsql *h, const char *name, uint64_t size)
{
    if (h && !name)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "the name is a null pointer");
    heapsql_status status = begin_load_step(h, HS_LOADED, HS_EMPTY);
    return status == HEAPSQL_OK ? hs_handle_settle(h, hs_input_begin_file(&h->input, name, size)) : status;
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
    return status == HEAPSQL_OK ? hs_handle_settle(h, hs_input_read(&h->input, fd)) : status;
}

static hs_status read_path(heapsql *h, const char *path)
{
    int fd;
    do { /* Opening a named pipe waits for its writer. */
        HS_TRY(hs_check_cancelled(&h->env));
        fd = open(path, O_RDONLY | O_CLOEXEC);
    } while (fd < 0 && errno == EINTR);
    if (fd < 0)
        return hs_fail_io(&h->env, "cannot open", errno);
    hs_status status = hs_input_read(&h->input, fd);
    close(fd);
    return status;
}

heapsql_status heapsql_load_path(heapsql *h, const char *path)
{
    if (h && !path)
        return hs_handle_fail(h, HEAPSQL_MISUSE, "the path is a null pointer");
    heapsql_status status = begin_load_step(h, HS_EMPTY, HS_LOADED);
    return status == HEAPSQL_OK ? hs_handle_settle(h, read_path(h, path)) : status;
}

heapsql_packing heapsql_input_packing(const heapsql *h)
{
    return h ? (heapsql_packing)h->input.packing : HEAPSQL_PLAIN;
}

static hs_status seal(heapsql *h)
{
    HS_TRY(hs_check_cancelled(&h->env));
    HS_TRY(hs_input_finish(&h->input));
    hs_handle_end_load(h);
    HS_TRY(hs_seal(&h->store));
    return hs_handle_connect(h);
}

heapsql_status heapsql_finish(heapsql *h)
{
    heapsql_status status = begin_load_step(h, HS_LOADED, HS_SEALED);
    return status == HEAPSQL_OK ? hs_handle_settle(h, seal(h)) : status;
}
