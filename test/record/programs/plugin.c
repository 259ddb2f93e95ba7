/* Built twice, with different names and sizes, to be loaded and unloaded in turns. */
#include "scene.h"

#ifndef NAME
#define NAME first
#define SIZE 1000
#endif

void NAME(void);

void NAME(void)
{
    hidden(malloc(SIZE));
}
