/* An allocator in malloc's place, to be built into a program or a library. It maps memory under its lock. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static void *map_block(size_t size)
{
    static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    if (pthread_mutex_lock(&lock) != 0)
        abort();
    size_t *header =
        mmap(NULL, size + 2 * sizeof size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_mutex_unlock(&lock);
    header[1] = size;
    return header + 2;
}

void *malloc(size_t size)
{
    return map_block(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return map_block(nmemb * size);
}

void *realloc(void *ptr, size_t size)
{
    size_t old_size = ptr ? ((size_t *)ptr)[-1] : 0;
    return memcpy(map_block(size), ptr ? ptr : "", old_size < size ? old_size : size);
}

void free(void *ptr)
{
    (void)ptr;
}

void *operator_new(size_t size) __asm__("_Znwm");

void *operator_new(size_t size)
{
    return map_block(size);
}
