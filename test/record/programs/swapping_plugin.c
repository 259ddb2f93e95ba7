/* A library that frees the program's blocks, and hands it blocks to free. */
#include "scene.h"

void *swap_block(void *given);

__attribute__((constructor)) static void set_up(void)
{
    hidden(malloc(11));
}

void *swap_block(void *given)
{
    free(given);
    return hidden(realloc(calloc(1, 20), 3000));
}
