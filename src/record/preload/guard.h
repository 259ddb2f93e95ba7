/* Guard mode: finds writes outside malloc's blocks and after their free, and frees that are wrong. */
#ifndef RECORD_PRELOAD_GUARD_H
#define RECORD_PRELOAD_GUARD_H

#include "base/common.h"

/* `alignment` is 0 for malloc's own. The thread must not hold the recorder's lock. */
void *guard_allocate(size_t alignment, size_t size, bool is_zeroed, uintptr_t caller);

/* A wrong free is recorded and then ignored, so that the program goes on. */
void guard_free(void *block, uintptr_t caller);

/* The size that was asked for; 0 if `block` is not a block. */
size_t guard_size_of(void *block);

/* Says that a block had to go without guards. From then on, an unknown pointer is not an error. */
void guard_note_stray(void);

/* The caller holds the recorder's lock. */
void guard_check_all(void);

#endif
