/* Stand-ins for what an allocator offers besides malloc's family: its own new and delete, jemalloc's mallocx
 * family, and tcmalloc's tc_ functions. They are not exported, because programs test for these
 * names to learn which allocator they have. bindings.c puts them in place where the originals exist. */
#ifndef RECORD_PRELOAD_EXTENSIONS_H
#define RECORD_PRELOAD_EXTENSIONS_H

#include "base/common.h"

struct extension {
    const char *name;
    void (*stand_in)(void);
    void *original; /* NULL, or where the stand-in expects a pointer to the function that it replaces. */
};

/* The last has no name. */
extern const struct extension extensions[];

#endif
