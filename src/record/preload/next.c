#include "record/preload/next.h"

static void free_nothing(void *block)
{
    (void)block;
}

struct next_functions next = {.free = free_nothing};

bool next_find(void)
{
    static volatile enum { UNKNOWN, LOOKING, FOUND } state;
    if (state == UNKNOWN) {
        state = LOOKING;
#define FIND(name) next.name = dlsym(RTLD_NEXT, #name);
        NEXT_FUNCTIONS(FIND)
#undef FIND
        state = FOUND;
    }
    return state == FOUND;
}
