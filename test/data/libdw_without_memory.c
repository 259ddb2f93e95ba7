/* A library to preload. It refuses libdw its blocks, which are just short of a page. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *malloc(size_t size)
{
    static void *(*next)(size_t);
    if (!next)
        next = (void *(*)(size_t))dlsym(RTLD_NEXT, "malloc");
    Dl_info caller;
    if (size == (size_t)getpagesize() - 4 * sizeof(void *) && dladdr(__builtin_return_address(0), &caller) &&
        strstr(caller.dli_fname, "libdw"))
        return NULL;
    return next(size);
}
