/* Ctrl-C. While a handle is watched it cancels that handle's query; at other times it ends the program. */
#ifndef HOST_INTERRUPT_H
#define HOST_INTERRUPT_H

#include <heapsql.h>

#include <stdbool.h>

/* NULL stops watching, which must happen before the handle is closed. */
void interrupt_watch(heapsql *handle);

/* Whether Ctrl-C was pressed since the last interrupt_clear. */
bool interrupt_is_pending(void);
void interrupt_clear(void);

#endif
