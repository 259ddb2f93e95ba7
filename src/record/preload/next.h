/* The functions that ours stand in front of: libc's, or those of another allocator that the program links. */
#ifndef RECORD_PRELOAD_NEXT_H
#define RECORD_PRELOAD_NEXT_H

#include <dlfcn.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* What pthread_atfork calls. NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *module);

/* clang-format off */
#define NEXT_FUNCTIONS(X) \
    X(syscall) X(malloc) X(calloc) X(realloc) X(free) X(memalign) X(aligned_alloc) X(posix_memalign) \
    X(malloc_usable_size) X(mmap) X(mremap) X(munmap) X(dlclose) X(dl_iterate_phdr) X(pipe2) X(_exit) \
    X(__register_atfork) X(pthread_create) X(daemon) X(execve) X(execvpe) X(fexecve) X(posix_spawn) \
    X(posix_spawnp) X(system) X(popen)
/* clang-format on */

struct next_functions {
#define DECLARE(name) __typeof__(name) *(name);
    NEXT_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* Only `free` may be called before next_find. */
extern struct next_functions next;

/* False while they are being looked up: dlsym may allocate, and copes with a refusal. */
bool next_find(void);

#endif
