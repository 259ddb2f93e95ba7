/* The progress bar that a long load or analysis draws on standard error. */
#ifndef HOST_PROGRESS_H
#define HOST_PROGRESS_H

#include <heapsql.h>

/* Has the handle that is opened with `options` draw the bar, if standard error is a terminal. Any output
 * through console.h erases it. */
void progress_start(struct heapsql_options *options);

#endif
