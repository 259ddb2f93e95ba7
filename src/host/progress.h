/* The progress bar that a long load draws on standard error. */
#ifndef HOST_PROGRESS_H
#define HOST_PROGRESS_H

#include <heapsql.h>

#include <stdbool.h>

struct progress {
    int64_t next_draw; /* A time of clock_now. */
    bool is_drawn;
};

/* Has the load that is opened with `options` draw the bar, if standard error is a terminal. */
void progress_start(struct progress *progress, struct heapsql_options *options);
void progress_erase(struct progress *progress);

#endif
