/* Tells the user, on standard error, what a finished recording found. */
#ifndef RECORD_DRIVER_FINDINGS_H
#define RECORD_DRIVER_FINDINGS_H

#include <heapsql.h>

/* `handle` is the trace, or NULL if it could not be read. `count` includes the errors that were not stored.
 */
void print_heap_errors(heapsql *handle, uint64_t count);

#endif
