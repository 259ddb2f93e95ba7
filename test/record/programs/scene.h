/* What the recorded test programs share. Each runs the scene that its first argument names. */
#ifndef TEST_RECORD_SCENE_H
#define TEST_RECORD_SCENE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), abort()))

struct scene {
    const char *name;
    void (*run)(void);
};

#define SCENE(function) {#function, function},

#define MAIN(scenes)                                                                                         \
    int main(int argc, char **argv)                                                                          \
    {                                                                                                        \
        static const struct scene all[] = {scenes{NULL, NULL}};                                              \
        const struct scene *scene = all;                                                                     \
        while (argc > 1 && scene->name && strcmp(scene->name, argv[1]) != 0)                                 \
            scene++;                                                                                         \
        CHECK(scene->run);                                                                                   \
        scene->run();                                                                                        \
        return 0;                                                                                            \
    }

/* Neither the compiler nor a linter can see through this, so each allocation and each mistake stays. */
static inline __attribute__((always_inline)) char *hidden(void *block)
{
    __asm__ volatile("" : "+r"(block) : : "memory");
    return block;
}

static inline void await_success(int pid)
{
    int status;
    CHECK(waitpid(pid, &status, 0) == pid && status == 0);
}

#endif
