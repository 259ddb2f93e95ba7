/* The SQL of the metrics. A column is named after its field in protos/metrics.proto. */
#ifndef HS_EXPORT_METRICS_QUERIES_H
#define HS_EXPORT_METRICS_QUERIES_H

#include <stdbool.h>

enum { HS_METRIC_COUNT = 4 };

struct hs_metric {
    const char *name;
    const char *sql; /* Its last statement gives the rows. */
    /* Whether the rows start with upid and ts, are sorted by them, and nest in a message for each. */
    bool is_by_dump;
    const char *row_field; /* The repeated field that has an element for each row; NULL if the dump is it. */
};

extern const struct hs_metric hs_metrics[HS_METRIC_COUNT];

/* Each gives at most one row, about the process whose upid is ?1. */
extern const char hs_metric_process_sql[], hs_metric_package_sql[];

#endif
