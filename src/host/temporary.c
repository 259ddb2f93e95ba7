#include "host/temporary.h"

#include "host/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct temporary *_Atomic pending;

static void remove_pending(void)
{
    for (const struct temporary *file = pending; file; file = file->next) {
        if (file->owner == getpid())
            (void)unlink(file->path);
    }
}

static void end_program(int signal_number)
{
    remove_pending();
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

/* Unlike SIG_IGN, a handler does not pass to the programs that we run. */
static void let_write_fail(int signal_number)
{
    (void)signal_number;
}

/* A signal that is ignored or has a handler does not end the program. */
static void replace_default(int signal_number, void (*handler)(int))
{
    struct sigaction action;
    if (sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        (void)sigaction(signal_number, &(struct sigaction){.sa_handler = handler}, NULL);
}

static void watch_for_the_end(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    static bool watches_exit;
    if (!watches_exit)
        watches_exit = atexit(remove_pending) == 0;
    for (size_t i = 0; i < HS_COUNT(signals); i++)
        replace_default(signals[i], end_program);
    replace_default(SIGXFSZ, let_write_fail);
}

struct temporary *temporary_create(const char *folder, mode_t mode, int *fd)
{
    static unsigned count;
    watch_for_the_end();
    size_t room = strlen(folder) + sizeof "/.heapsql-4294967295-4294967295";
    struct temporary *file = allocated(malloc(sizeof *file + room));
    *file = (struct temporary){.next = pending, .owner = getpid()};

    sigset_t all;
    sigset_t before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_BLOCK, &all, &before);
    do { /* mkstemp would ignore the umask and the folder's default permissions. */
        (void)snprintf(file->path, room, "%s/.heapsql-%u-%u", folder, (unsigned)file->owner, count++);
        *fd = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (*fd < 0 && errno == EEXIST);
    if (*fd >= 0)
        pending = file;
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (*fd >= 0)
        return file;
    free(file);
    return NULL;
}

bool temporary_finish(struct temporary *temporary, const char *path)
{
    bool is_renamed = path && rename(temporary->path, path) == 0;
    int error = errno;
    if (!is_renamed)
        (void)unlink(temporary->path);
    if (pending == temporary) {
        pending = temporary->next;
    } else {
        struct temporary *newer = pending;
        while (newer->next != temporary)
            newer = newer->next;
        newer->next = temporary->next;
    }
    free(temporary);
    errno = error;
    return is_renamed;
}

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}
