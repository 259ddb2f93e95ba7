#include "base/file.h"

#include <errno.h>
#include <unistd.h>

int hs_read_at(int fd, uint64_t offset, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, (char *)data + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return ENODATA;
        if (got < 0 && errno != EINTR)
            return errno;
        done += got < 0 ? 0 : (size_t)got;
    }
    return 0;
}

hs_status hs_read_status(struct hs_env *env, int error)
{
    if (error == ENOMEM)
        return HS_NOMEM;
    if (error == ENODATA)
        return hs_fail(env, HS_IO, "the file shrank while it was being read");
    return error ? hs_fail_io(env, "cannot read", error) : HS_OK;
}
