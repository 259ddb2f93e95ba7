/* C23's sized frees. Built with ALLOCATOR, this is a library that has them, since few C libraries do yet. */
#include <stdlib.h>

void free_sized(void *block, size_t size);
void free_aligned_sized(void *block, size_t alignment, size_t size);

#ifdef ALLOCATOR

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names, which pass by a preloaded malloc. */
void *__libc_malloc(size_t size);
void __libc_free(void *block);
/* NOLINTEND(bugprone-reserved-identifier) */

void *malloc(size_t size)
{
    return __libc_malloc(size);
}

#ifdef WITH_NEW
/* With operator new, the recorder takes it for an allocator and not for a wrapper of one. */
void *operator_new(size_t size) __asm__("_Znwm");

void *operator_new(size_t size)
{
    return __libc_malloc(size);
}
#endif

void free(void *block)
{
    __libc_free(block);
}

void free_sized(void *block, size_t size)
{
    (void)size;
    __libc_free(block);
}

void free_aligned_sized(void *block, size_t alignment, size_t size)
{
    (void)alignment;
    (void)size;
    __libc_free(block);
}

#else

/* Without that library, the program runs only where something else has them. */
#pragma weak free_sized
#pragma weak free_aligned_sized

int main(void)
{
    static void *kept;
    free_sized(reallocarray(malloc(90), 9, 100), 900);
    free_aligned_sized(malloc(128), 16, 128);
    kept = malloc(7);
    return !kept;
}

#endif
