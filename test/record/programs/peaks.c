/* Heaps whose highest point is known. */
#include "scene.h"

#include <signal.h>
#include <sys/mman.h>

enum { BLOCK_SIZE = 100 };

static void *blocks[100000];

static void fill(int count)
{
    for (int i = 0; i < count; i++)
        blocks[i] = hidden(malloc(BLOCK_SIZE));
}

static void drain(int count)
{
    for (int i = 0; i < count; i++)
        free(blocks[i]);
}

static void hill(int count)
{
    fill(count);
    drain(count);
}

static void highest_hill(void)
{
    hill(3000);
}

static void hills(void)
{
    hidden(malloc(7));
    hill(1000);
    highest_hill();
    hill(2999);
    hidden(malloc(50));
}

static void hills_then_kill(void)
{
    hills();
    raise(SIGKILL);
}

static void hills_then_exec(void)
{
    hills();
    execlp("true", "true", NULL);
}

static void hills_in_child(void)
{
    hill(50000);
    int pid = fork();
    if (pid == 0)
        hills();
    else
        await_success(pid);
}

static void equal_hills(void)
{
    for (int i = 0; i < 1000; i++)
        hill(2000);
}

static void rising_hills(void)
{
    for (int count = 5000; count <= 100000; count += 5000)
        hill(count);
}

static void mapped_hill(void)
{
    munmap(mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1 << 20);
    hills();
}

static void only_growth(void)
{
    fill(1000);
}

static void linger(void)
{
    sleep(1);
}

static void nothing(void)
{
}

/* clang-format off */
MAIN(SCENE(hills) SCENE(hills_then_kill) SCENE(hills_then_exec) SCENE(hills_in_child) SCENE(equal_hills)
     SCENE(rising_hills) SCENE(mapped_hill) SCENE(only_growth) SCENE(linger) SCENE(nothing))
