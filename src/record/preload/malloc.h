/* What malloc.c shares with the stand-ins for other ways to allocate. */
#ifndef RECORD_PRELOAD_MALLOC_H
#define RECORD_PRELOAD_MALLOC_H

#include "base/common.h"

/* Counts a new block, unless it is NULL, in malloc's heap. Returns it. */
void *malloc_count(void *block, size_t size, uintptr_t caller);

/* libc's free_sized and reallocarray call the program's own free and realloc, if it has them. After this, so
 * do the recorder's. */
void malloc_find_replacements(void);

#endif
