/* Perfetto's memory metrics, as one TraceMetrics message. */
#ifndef SHELL_METRICS_METRICS_H
#define SHELL_METRICS_METRICS_H

#include "shell/metrics/message.h"
#include "shell/metrics/queries.h"

/* All zeros is no metrics, in binary. */
struct metric_choice {
    enum encoding encoding;
    const struct metric *chosen[METRIC_COUNT];
    size_t count;
};

/* Adds a metric, unless it is already chosen. Returns false after appending why it cannot to `error`. */
bool metrics_choose(struct metric_choice *choice, const char *name, struct buffer *error);

/* Fills the empty `out` with the message or, if it returns false, with why it failed. */
bool metrics_compute(heapsql *handle, const struct metric_choice *choice, struct buffer *out);

#endif
