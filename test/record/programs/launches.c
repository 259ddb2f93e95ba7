/* Starts the program of its second argument, with the argument of its third, by the call that its first
 * names. The environment is cleared. */
#include "scene.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/syscall.h>

static bool is(const char *call, const char *name)
{
    return strcmp(call, name) == 0;
}

static void replace_self(const char *call, char **words)
{
    char *replaced[] = {"LD_PRELOAD=libm.so.6", NULL};
    if (is(call, "execve"))
        execve(words[0], words, replaced);
    else if (is(call, "execv"))
        execv(words[0], words);
    else if (is(call, "execvp"))
        execvp(words[0], words);
    else if (is(call, "execvpe"))
        execvpe(words[0], words, replaced);
    else if (is(call, "execl"))
        execl(words[0], words[0], words[1], NULL);
    else if (is(call, "execlp"))
        execlp(words[0], words[0], words[1], NULL);
    else if (is(call, "execle"))
        execle(words[0], words[0], words[1], NULL, replaced);
    else if (is(call, "fexecve"))
        fexecve(open(words[0], O_RDONLY), words, replaced);
    else if (is(call, "execveat"))
        execveat(open("/", O_RDONLY), words[0] + 1, words, replaced, 0);
    else if (is(call, "syscall"))
        syscall(SYS_execve, words[0], words, replaced);
    else if (is(call, "unseen"))
        ((__typeof__(syscall) *)dlsym(dlopen(LIBC_SO, RTLD_NOW), "syscall"))(SYS_execve, words[0], words,
                                                                             replaced);
    abort();
}

int main(int argc, char **argv)
{
    CHECK(argc == 4 && clearenv() == 0);
    char command[4096];
    snprintf(command, sizeof command, "'%s' \"%s\"", argv[2], argv[3]);
    int pid;
    if (is(argv[1], "system"))
        return system(command) != 0; /* NOLINT(cert-env33-c) */
    if (is(argv[1], "popen"))
        return pclose(popen(command, "r")) != 0; /* NOLINT(cert-env33-c) */
    if (is(argv[1], "posix_spawn"))
        CHECK(posix_spawn(&pid, argv[2], NULL, NULL, argv + 2, NULL) == 0);
    else if (is(argv[1], "posix_spawnp"))
        CHECK(posix_spawnp(&pid, argv[2], NULL, NULL, argv + 2, NULL) == 0);
    else
        replace_self(argv[1], argv + 2);
    await_success(pid);
    return 0;
}
