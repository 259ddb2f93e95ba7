/* A library to preload that passes malloc and free on, as tracers do. */
#include <dlfcn.h>
#include <stdlib.h>

void *malloc(size_t size)
{
    return ((void *(*)(size_t))dlsym(RTLD_NEXT, "malloc"))(size);
}

void free(void *ptr)
{
    ((void (*)(void *))dlsym(RTLD_NEXT, "free"))(ptr);
}
