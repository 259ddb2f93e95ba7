/* Unusual ways for a process to begin and end, and to load a library. */
#include "scene.h"

#include <dlfcn.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>

enum { NOBODY = 65534 };

static void leak_later(void)
{
    usleep(200000);
    hidden(malloc(5000));
}

static void become_daemon(void)
{
    CHECK(daemon(1, 0) == 0);
    leak_later();
}

static void overrun(void)
{
    hidden(malloc(10))[10] = 1;
}

static void overrun_then_daemon(void)
{
    overrun();
    CHECK(daemon(1, 0) == 0);
}

static void overrun_in_quick_exit(void)
{
    at_quick_exit(overrun);
    quick_exit(0);
}

static void overrun_then_exit_group(void)
{
    overrun();
    syscall(SYS_exit_group, 0);
}

static void spawn_in_folder(void)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, "inner");
    int pid;
    CHECK(posix_spawn(&pid, "./program", &actions, NULL, (char *[]){"program", "linger", NULL}, environ) ==
          0);
    await_success(pid);
}

static void fork_as_nobody(void)
{
    CHECK(setuid(NOBODY) == 0);
    int pid = fork();
    if (pid)
        await_success(pid);
}

static void deep_binding(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_LAZY | RTLD_DEEPBIND);
    CHECK(plugin);
    void *(*swap_block)(void *) = (void *(*)(void *))dlsym(plugin, "swap_block");
    free(swap_block(malloc(100)));
    hidden(swap_block(malloc(100)));
}

static void deep_binding_then_kill(void)
{
    deep_binding();
    for (int i = 0; i < 100; i++)
        free(hidden(malloc(100000)));
    raise(SIGKILL);
}

static void load_plugin(void)
{
    CHECK(dlopen("./plugin.so", RTLD_NOW));
}

static void load_plugin_apart(void)
{
    CHECK(dlmopen(LM_ID_NEWLM, "./plugin.so", RTLD_NOW));
}

/* clang-format off */
MAIN(SCENE(leak_later) SCENE(become_daemon) SCENE(overrun_then_daemon) SCENE(overrun_in_quick_exit)
     SCENE(fork_as_nobody) SCENE(deep_binding) SCENE(load_plugin) SCENE(load_plugin_apart)
     SCENE(overrun_then_exit_group) SCENE(spawn_in_folder) SCENE(deep_binding_then_kill))
