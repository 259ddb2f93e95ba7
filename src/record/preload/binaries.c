/* A process may be over before heapsql hears of it, so it does this itself. A copy survives anything. A hard
 * link costs nothing, but does not cross file systems or survive a write in place. */
#include "record/preload/binaries.h"

#include "base/bytes.h"
#include "record/preload/gaps.h"
#include "record/preload/ledger.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { SMALL_FILE = 8 << 20, LARGEST_COPY = 128 << 20, MOST_COPIED = 512 << 20 };

/* These change only in an upgrade. heapsql holds them open for a process that lasts. */
static bool is_of_system(struct hs_bytes path)
{
    return (hs_starts_with(path, "/usr/") && !hs_starts_with(path, "/usr/src/") &&
            !hs_starts_with(path, "/usr/local/")) ||
           hs_starts_with(path, "/lib/") || hs_starts_with(path, "/lib64/");
}

static bool may_copy(uint64_t size)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_FSIZE, &limit); /* To pass it raises a signal. */
    return size <= limit.rlim_cur && size <= LARGEST_COPY && board->copied_bytes + size <= MOST_COPIED;
}

static bool copy(const char *path, const char *kept, off_t size)
{
    int out = may_copy((uint64_t)size) ? open(kept, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (out < 0)
        return false;
    board->copied_bytes += (uint64_t)size;
    int in = open(path, O_RDONLY | O_CLOEXEC);
    off_t done = 0;
    while (in >= 0 && done < size && sendfile(out, in, &done, (size_t)(size - done)) > 0)
        continue;
    bool is_copied = done == size && fchmod(out, 0600) == 0;
    if (in >= 0)
        close(in);
    close(out);
    if (!is_copied)
        unlink(kept);
    return is_copied;
}

uint64_t binary_keep(const char *path)
{
    static char kept[PATH_MAX];
    struct stat status;
    if (*path != '/' || stat(path, &status) != 0)
        return 0;
    uint64_t identity = file_identity(&status);
    if (is_of_system(hs_text(path)) ||
        snprintf(kept, sizeof kept, "%s/" KEPT_BINARY_NAME, ledger_folder(), identity) >= PATH_MAX ||
        access(kept, F_OK) == 0)
        return identity;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool is_small = status.st_size <= SMALL_FILE;
    bool is_kept = (is_small && copy(path, kept, status.st_size)) ||
                   linkat(AT_FDCWD, path, AT_FDCWD, kept, AT_SYMLINK_FOLLOW) == 0;
    if (!is_kept && !is_small)
        copy(path, kept, status.st_size);
    pthread_setcancelstate(cancel_state, NULL);
    return identity;
}
