/* Stands in for every call that starts a program, to take the recording along or to note why it cannot.
 *
 * The program's file is judged beforehand. To wait for its ledger instead would take a child that is killed
 * at once, or lacks a library, for one that went unrecorded. This runs in the child of a vfork, so what it
 * needs is on the stack. */
#include "record/executable.h"
#include "record/preload/environment.h"
#include "record/preload/gaps.h"
#include "record/preload/ledger.h"
#include "record/preload/modules.h"
#include "record/preload/next.h"
#include "record/preload/recorder.h"
#include "record/preload/table.h"

#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdarg.h>
#include <sys/syscall.h>

enum launcher { BY_EXECVE, BY_EXECVPE, BY_FEXECVE, BY_EXECVEAT, BY_SPAWN, BY_SPAWNP };

struct launch {
    enum launcher by;
    const char *file;
    char *const *arguments;
    char *const *environment;
    int fd, flags;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int call_next(const struct launch *call, char *const *environment)
{
    switch (call->by) {
    case BY_EXECVE:
        return next.execve(call->file, call->arguments, environment);
    case BY_EXECVPE:
        return next.execvpe(call->file, call->arguments, environment);
    case BY_FEXECVE:
        return next.fexecve(call->fd, call->arguments, environment);
    case BY_EXECVEAT: /* Not every glibc has the function. */
        return (int)next.syscall(SYS_execveat, call->fd, call->file, call->arguments, environment,
                                 call->flags);
    default:
        return (call->by == BY_SPAWN ? next.posix_spawn : next.posix_spawnp)(
            call->pid, call->file, call->actions, call->attributes, call->arguments, environment);
    }
}

static bool is_recording(void)
{
    next_find();
    if (recorder_phase == PHASE_UNSTARTED && recorder_enter())
        recorder_leave();
    return recorder_phase == PHASE_ON;
}

static enum gap_cause obstacle_to(const char *path, char *const *environment)
{
    if (environment_has_other_recording(environment))
        return GAP_OTHER_RECORDING;
    if (getuid() != geteuid() || getgid() != getegid() || access(ledger_folder(), W_OK | X_OK) != 0 ||
        access(modules_recorder_path(), R_OK) != 0)
        return GAP_OUT_OF_REACH;
    return executable_obstacle(path);
}

/* Returns the gap that it has noted, or 0. */
static uint32_t judge_file(const char *path, char *const *environment)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    int error = errno;
    enum gap_cause cause = obstacle_to(path, environment);
    errno = error;
    pthread_setcancelstate(cancel_state, NULL);
    return cause ? gap_note(cause, path) : 0;
}

static OUT_OF_LINE uint32_t judge(const struct launch *call)
{
    char path[PATH_MAX];
    bool is_found = false;
    if (call->by == BY_EXECVPE || call->by == BY_SPAWNP)
        is_found = executable_find(call->file, path) == 0;
    else if (call->by == BY_FEXECVE ||
             (call->by == BY_EXECVEAT && call->fd != AT_FDCWD && *call->file != '/'))
        is_found = snprintf(path, sizeof path, "/proc/self/fd/%d%s%s", call->fd, *call->file ? "/" : "",
                            call->file) > 0;
    return judge_file(is_found ? path : call->file, call->environment);
}

/* The actions of a spawn may change the folder in which a relative path starts. */
static void judge_running(int pid)
{
    char path[sizeof "/proc/-2147483648/exe"];
    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    judge_file(path, NULL);
}

static int launch(struct launch call)
{
    if (!is_recording() || !call.file)
        return call_next(&call, call.environment);
    uint32_t gap = judge(&call);
    size_t room = gap ? 0 : environment_room(call.environment);
    int result = call_next(&call, room ? environment_mend(call.environment, alloca(room)) : call.environment);
    if (result != 0)
        gap_withdraw(gap);
    else if (!gap && call.actions && call.pid && *call.file != '/' && strchr(call.file, '/'))
        judge_running(*call.pid);
    return result;
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[])
{
    return launch((struct launch){BY_EXECVE, path, argv, envp});
}

EXPORTED int execv(const char *path, char *const argv[])
{
    return launch((struct launch){BY_EXECVE, path, argv, environ});
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const envp[])
{
    return launch((struct launch){BY_EXECVPE, file, argv, envp});
}

EXPORTED int execvp(const char *file, char *const argv[])
{
    return launch((struct launch){BY_EXECVPE, file, argv, environ});
}

EXPORTED int fexecve(int fd, char *const argv[], char *const envp[])
{
    return launch((struct launch){BY_FEXECVE, "", argv, envp, fd});
}

EXPORTED int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
    return launch((struct launch){BY_EXECVEAT, path, argv, envp, fd, flags});
}

/* The arguments are `first` and `rest`, up to a NULL. If `lists_environment`, that follows. */
static int launch_listed(enum launcher by, const char *file, const char *first, va_list rest,
                         bool lists_environment)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char **arguments = alloca((count + 1) * sizeof *arguments);
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return launch((struct launch){by, file, arguments, lists_environment ? va_arg(rest, char **) : environ});
}

#define LISTED_EXEC(name, file, by, lists_environment)                                                       \
    EXPORTED int name(const char *(file), const char *arg, ...)                                              \
    {                                                                                                        \
        va_list rest;                                                                                        \
        va_start(rest, arg);                                                                                 \
        int result = launch_listed(by, file, arg, rest, lists_environment);                                  \
        va_end(rest);                                                                                        \
        return result;                                                                                       \
    }

LISTED_EXEC(execl, path, BY_EXECVE, false)
LISTED_EXEC(execle, path, BY_EXECVE, true)
LISTED_EXEC(execlp, file, BY_EXECVPE, false)

/* NOLINTBEGIN(readability-non-const-parameter) */
EXPORTED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
                         const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    return launch((struct launch){BY_SPAWN, path, argv, envp, .pid = pid, file_actions, attrp});
}

EXPORTED int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *file_actions,
                          const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    return launch((struct launch){BY_SPAWNP, file, argv, envp, .pid = pid, file_actions, attrp});
}
/* NOLINTEND(readability-non-const-parameter) */

/* Some programs go through this to exec, or to exit. Like libc's, it takes six arguments whatever was passed.
 */
EXPORTED long syscall(long sysno, ...)
{
    void *given[6];
    va_list rest;
    va_start(rest, sysno);
    for (size_t i = 0; i < HS_COUNT(given); i++)
        given[i] = va_arg(rest, void *);
    va_end(rest);
    if (sysno == SYS_execve)
        return execve(given[0], given[1], given[2]);
    if (sysno == SYS_execveat)
        return execveat((int)(intptr_t)given[0], given[1], given[2], given[3], (int)(intptr_t)given[4]);
    if (sysno == SYS_exit_group)
        _exit((int)(intptr_t)given[0]);
    if (!next.syscall)
        next_find();
    return next.syscall(sysno, given[0], given[1], given[2], given[3], given[4], given[5]);
}

/* system and popen pass `environ` on, and other threads may be reading that. So the command is changed. */
struct shell_command {
    const char *text;
    char *room;
    size_t room_size;
};

static struct shell_command follow_command(const char *text)
{
    if (!is_recording() || !text || judge_file(_PATH_BSHELL, environ))
        return (struct shell_command){text};
    size_t size = environment_command_room(text);
    char *room = size ? map_zeros(size) : NULL;
    if (size && !room)
        gap_note(GAP_NO_LEDGER, _PATH_BSHELL);
    return (struct shell_command){room ? environment_mend_command(text, room) : text, room, size};
}

static void release_command(struct shell_command command)
{
    if (command.room)
        next.munmap(command.room, command.room_size);
}

EXPORTED int system(const char *command)
{
    struct shell_command followed = follow_command(command);
    int status = next.system(followed.text);
    release_command(followed);
    return status;
}

EXPORTED FILE *popen(const char *command, const char *modes)
{
    struct shell_command followed = follow_command(command);
    FILE *stream = next.popen(followed.text, modes);
    release_command(followed);
    return stream;
}
