/* An allocator that is built into a program under names of its own leaves malloc alone, so the running
 * process looks like any other. Only its symbols show it. */
#ifndef RECORD_DRIVER_BUILT_IN_ALLOCATOR_H
#define RECORD_DRIVER_BUILT_IN_ALLOCATOR_H

#include <stdbool.h>

/* False too if the file is stripped or cannot be read. */
bool has_built_in_allocator(const char *program);

#endif
