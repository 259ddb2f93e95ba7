/* Leads to the recorder the calls that preloading alone would let past it. */
#ifndef RECORD_PRELOAD_BINDINGS_H
#define RECORD_PRELOAD_BINDINGS_H

#include <link.h>
#include <stdbool.h>

/* Once, while there is only one thread. Returns false if a library can still reach libc's malloc or free
 * without the recorder. */
bool bindings_take_over(void);

/* Notes a gap if a library that was loaded after that is an allocator. */
void bindings_check_late_library(const struct dl_phdr_info *info);

/* Notes a gap if a library has been bound past the recorder, which a wrapper of malloc makes possible. For
 * when libraries are about to go, from inside the recorder. */
void bindings_check_deep_libraries(void);

/* The same for each sample, since the process may be killed. It checks ever more rarely after a load. */
void bindings_watch_deep_libraries(void);

#endif
