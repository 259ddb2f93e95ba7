/* Calls into a shared library that is loaded on first use, because linking a large one adds milliseconds to
 * every start.
 *
 *     #define LIBFOO_FUNCTIONS(X) X(foo_open) X(foo_close)
 *     HS_SHARED_LIBRARY(libfoo, "libfoo.so.1", LIBFOO_FUNCTIONS)
 *
 * declares `struct libfoo`, with a pointer for each function, and `const char *libfoo_load(struct libfoo *)`,
 * which returns NULL, or the loader's message. The library stays loaded. */
#ifndef HS_BASE_SHARED_LIBRARY_H
#define HS_BASE_SHARED_LIBRARY_H

#include <dlfcn.h>
#include <stddef.h>

/* It is loaded both to read archives and to write them. */
#define HS_LIBARCHIVE_FILE "libarchive.so.13"

#define HS_DECLARE_SHARED(function) __typeof__(function) *(function);
#define HS_FIND_SHARED(function)                                                                             \
    library = library && (call->function = dlsym(library, #function)) ? library : NULL;

#define HS_SHARED_LIBRARY(name, file, FUNCTIONS)                                                             \
    struct name {                                                                                            \
        FUNCTIONS(HS_DECLARE_SHARED)                                                                         \
    };                                                                                                       \
    static inline const char *name##_load(struct name *call)                                                 \
    {                                                                                                        \
        void *library = dlopen(file, RTLD_LAZY);                                                             \
        FUNCTIONS(HS_FIND_SHARED)                                                                            \
        const char *cause = library ? NULL : dlerror();                                                      \
        return library || cause ? cause : "a function has the address 0";                                    \
    }

#endif
