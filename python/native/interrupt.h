/* Python's handler of SIGINT only sets a flag, which nothing reads while C code runs. So during a call on the
 * main thread another handler stands before it, and cancels the call. */
#ifndef NATIVE_INTERRUPT_H
#define NATIVE_INTERRUPT_H

#include <heapsql.h>

/* Does nothing on other threads, or if SIGINT has no handler. */
void interrupt_watch(heapsql *trace);

/* Puts the earlier handler back, if `trace` is being watched. */
void interrupt_unwatch(const heapsql *trace);

#endif
