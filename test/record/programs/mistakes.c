/* Scenes for guard mode. */
#include "scene.h"

static char *make_block(void)
{
    return hidden(malloc(10));
}

static void drop_block(char *block)
{
    free(hidden(block));
}

static void overrun(void)
{
    char *block = make_block();
    block[12] = 0;
    drop_block(block);
}

static void underrun(void)
{
    char *block = make_block();
    block[-1] = 0;
    drop_block(block);
}

static void overrun_never_freed(void)
{
    make_block()[10] = 0;
}

static void overrun_then_failure(void)
{
    overrun();
    exit(7);
}

static void overrun_then_crash(void)
{
    overrun();
    abort();
}

static void write_after_free(void)
{
    char *block = make_block();
    drop_block(block);
    block[4] = 0;
}

static void write_after_realloc(void)
{
    char *block = make_block();
    hidden(realloc(hidden(block), 11));
    block[0] = 0;
}

static void push_through_quarantine(void)
{
    write_after_free();
    for (int i = 0; i < 5000; i++)
        free(hidden(malloc(1000 - i / 5)));
}

static void double_free(void)
{
    char *block = make_block();
    drop_block(block);
    free(block);
}

static void free_inside_block(void)
{
    free(hidden(make_block() + 2));
}

static void free_no_block(void)
{
    char local;
    free(hidden(&local));
}

static void many_overruns(void)
{
    for (int i = 0; i < 1500; i++)
        overrun();
}

static void overrun_in_child(void)
{
    int pid = fork();
    if (pid == 0)
        overrun_never_freed();
    else
        await_success(pid);
}

/* clang-format off */
MAIN(SCENE(overrun) SCENE(underrun) SCENE(overrun_never_freed) SCENE(overrun_then_failure)
     SCENE(overrun_then_crash) SCENE(write_after_free) SCENE(write_after_realloc) SCENE(push_through_quarantine)
     SCENE(double_free) SCENE(free_inside_block) SCENE(free_no_block) SCENE(many_overruns) SCENE(overrun_in_child))
