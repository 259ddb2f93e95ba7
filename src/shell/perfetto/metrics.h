/* Metrics as the command line asks for them and prints them. Whatever returns false has reported why. */
#ifndef SHELL_PERFETTO_METRICS_H
#define SHELL_PERFETTO_METRICS_H

#include "host/rows.h"

#include <heapsql.h>

struct metric_choice {
    const char *names;
    heapsql_metrics_encoding encoding;
};

/* `names` is comma-separated, and borrowed. `encoding` is NULL for text. */
bool metrics_read_choice(struct metric_choice *choice, const char *names, const char *encoding);

/* Runs a script that must give no rows, because they would mix with the metrics. */
bool metrics_prepare(heapsql *handle, struct script *script);

bool metrics_print(heapsql *handle, const struct metric_choice *choice);

#endif
