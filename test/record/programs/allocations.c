/* Scenes that use malloc and mmap correctly, apart from leaks. */
#include "scene.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { THREADS = 4 };

static void keep_record(void)
{
    *hidden(malloc(120)) = 1;
}

static void churn(size_t size)
{
    free(hidden(malloc(size)));
}

static void leak_among_churn(void)
{
    for (size_t i = 0; i < 500000; i++) {
        keep_record();
        churn(16 + i % 1000);
        churn(300);
    }
}

static void check_aligned(void *block, uintptr_t alignment)
{
    CHECK(block && (uintptr_t)block % alignment == 0);
}

/* Each size is a bit of its own. */
static void every_function(void)
{
    void *block = NULL;
    hidden(malloc(1));
    CHECK(hidden(calloc(2, 1))[1] == 0);
    hidden(realloc(NULL, 4));
    CHECK(strcmp(hidden(realloc(memcpy(malloc(3), "ab", 3), 8)), "ab") == 0);
    hidden(reallocarray(malloc(100), 4, 4));
    check_aligned(memalign(256, 32), 256);
    check_aligned(aligned_alloc(64, 64), 64);
    CHECK(posix_memalign(&block, 1024, 128) == 0);
    check_aligned(block, 1024);
    check_aligned(valloc(256), 4096);
    CHECK(!realloc(malloc(7), 0));
    free(hidden(NULL));
    free(hidden(malloc(0)));

    size_t too_much = SIZE_MAX - (size_t)hidden(NULL) - 8;
    block = malloc(512);
    CHECK(!realloc(hidden(block), too_much) && errno == ENOMEM);
    CHECK(!hidden(malloc(too_much)) && !hidden(calloc(too_much, 4)));
    CHECK(posix_memalign(&block, 24, 8) == EINVAL);
    block = malloc(21);
    memset(hidden(block), 1, malloc_usable_size(block));
    errno = EDOM;
    free(block);
    churn(100000);
    CHECK(errno == EDOM);
}

static void *_Atomic handed_over;
static atomic_bool should_stop;

static void pass_block_on(void)
{
    free(atomic_exchange(&handed_over, malloc(200)));
}

static void *leak_in_thread(void *unused)
{
    for (int i = 0; i < 10000; i++) {
        keep_record();
        pass_block_on();
    }
    return unused;
}

static void beside_threads(void *(*work)(void *), void (*meanwhile)(void))
{
    pthread_t started[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&started[i], NULL, work, NULL) == 0);
    meanwhile();
    should_stop = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(started[i], NULL);
    free(handed_over);
}

static void threads(void)
{
    beside_threads(leak_in_thread, pass_block_on);
}

static void *leak_once(void *unused)
{
    keep_record();
    return unused;
}

static void leak_once_in_each_thread(void)
{
    beside_threads(leak_once, keep_record);
}

static void leak_in_child(void)
{
    hidden(malloc(5000));
}

static void fork_child(void)
{
    void *inherited = hidden(malloc(3000));
    int pid = fork();
    if (pid == 0) {
        free(inherited);
        leak_in_child();
        _exit(0);
    }
    await_success(pid);
}

/* No fork handler runs. */
static void fork_by_system_call(void)
{
    keep_record();
    int pid = (int)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (pid == 0) {
        leak_in_child();
        exit(0);
    }
    await_success(pid);
}

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_library(void)
{
    pthread_mutex_lock(&library_lock);
}

static void unlock_library(void)
{
    pthread_mutex_unlock(&library_lock);
}

/* As a library's constructor does, before the recorder's own has run. */
static void guard_lock_against_forks(void)
{
    pthread_atfork(lock_library, unlock_library, unlock_library);
}

__attribute__((used, section(".preinit_array"))) static void (*const early)(void) = guard_lock_against_forks;

static void *stay_busy(void *unused)
{
    while (!should_stop) {
        pass_block_on();
        lock_library();
        churn(10000);
        unlock_library();
        usleep(1);
    }
    return unused;
}

static void fork_often(void)
{
    for (int i = 0; i < 20; i++)
        fork_child();
}

static void fork_beside_threads(void)
{
    beside_threads(stay_busy, fork_often);
}

static void exec_again(void)
{
    keep_record();
    execl("/proc/self/exe", "again", "leak_in_child", NULL);
    abort();
}

static void call_plugin(const char *path, const char *function)
{
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin);
    ((void (*)(void))dlsym(plugin, function))();
    dlclose(plugin);
}

static void plugins(void)
{
    for (int i = 0; i < 10; i++) {
        call_plugin("./first.so", "first");
        call_plugin("./second.so", "second");
    }
}

static void plugins_beside_threads(void)
{
    beside_threads(stay_busy, plugins);
}

static void close_descriptors(void)
{
    closefrom(3);
    CHECK(open("/dev/null", O_RDONLY) == 3);
    keep_record();
    CHECK(open("/dev/null", O_RDONLY) == 4);
}

/* Leaks a megabyte for each byte that it reads, and answers with it. At the end of the input, it crashes. */
static void serve(void)
{
    for (char byte; read(STDIN_FILENO, &byte, 1) == 1;) {
        memset(hidden(malloc(1000000)), 1, 1000000);
        CHECK(write(STDOUT_FILENO, &byte, 1) == 1);
    }
    raise(SIGKILL);
}

static void descend(unsigned path, int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth == 0)
        keep_record();
    else if (path & 1)
        descend(path >> 1, depth - 1);
    else
        descend(path / 2, depth - 1);
    hidden(NULL);
}

static void many_stacks(void)
{
    for (unsigned path = 0; path < 1 << 15; path++)
        descend(path, 15);
    descend(0, 1000);
}

static char *map_pages(void *place, size_t count, int flags)
{
    char *pages = mmap(place, count * getpagesize(), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    CHECK(pages != MAP_FAILED);
    return pages;
}

static void grow_arena(char *arena, size_t page)
{
    CHECK(mremap(arena, 10 * page, 50 * page, MREMAP_MAYMOVE) != MAP_FAILED);
}

static void arenas(void)
{
    size_t page = (size_t)getpagesize();
    char *arena = map_pages(NULL, 100, 0);
    munmap(arena, 10 * page);
    munmap(arena + 90 * page, 10 * page);
    munmap(arena + 40 * page, 5 * page - 1);
    CHECK(munmap(arena + 20 * page + 1, page) == -1 && errno == EINVAL);
    CHECK(mmap(arena + 50 * page, page, PROT_READ, MAP_PRIVATE | MAP_FIXED, open("/proc/self/exe", O_RDONLY),
               0) != MAP_FAILED);
    grow_arena(map_pages(NULL, 10, 0), page);
}

/* Prints how many bytes are mapped in the end. Unmapped pages stay reserved, behind the recorder's back. */
static void random_mappings(void)
{
    enum { PAGES = 2000, LONGEST = 12 };
    static bool is_mapped[PAGES + LONGEST];
    size_t page = (size_t)getpagesize();
    char *region =
        mmap(NULL, sizeof is_mapped * page, PROT_NONE, MAP_PRIVATE, open("/dev/zero", O_RDONLY), 0);
    unsigned seed = 7;
    for (int i = 0; i < 5000; i++) {
        size_t first = rand_r(&seed) % PAGES;
        size_t count = 1 + rand_r(&seed) % LONGEST;
        bool maps = rand_r(&seed) % 3;
        memset(is_mapped + first, maps, count);
        if (maps) {
            map_pages(region + first * page, count, MAP_FIXED);
        } else {
            munmap(region + first * page, count * page);
            syscall(SYS_mmap, region + first * page, count * page, PROT_NONE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1L, 0L);
        }
    }
    size_t total = 0;
    for (size_t i = 0; i < sizeof is_mapped; i++)
        total += is_mapped[i] * page;
    printf("%zu\n", total);
}

static void free_each_at_once(void)
{
    for (int i = 0; i < 1000; i++)
        free(hidden(memset(malloc(40000), 1, 40000)));
}

static void keep_tiny_blocks(void)
{
    for (int i = 0; i < 700000; i++)
        hidden(malloc(1));
}

static void fill_own_pool(void)
{
    size_t count = (32 << 20) / (size_t)getpagesize();
    memset(map_pages(NULL, count, 0), 1, count * (size_t)getpagesize());
    hidden(malloc(100000));
}

/* clang-format off */
MAIN(SCENE(leak_among_churn) SCENE(every_function) SCENE(threads) SCENE(leak_in_child) SCENE(fork_child)
     SCENE(fork_by_system_call) SCENE(fork_beside_threads) SCENE(exec_again) SCENE(plugins)
     SCENE(plugins_beside_threads) SCENE(close_descriptors) SCENE(serve) SCENE(many_stacks) SCENE(arenas)
     SCENE(random_mappings) SCENE(leak_once_in_each_thread) SCENE(free_each_at_once)
     SCENE(keep_tiny_blocks) SCENE(fill_own_pool))
