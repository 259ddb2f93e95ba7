/* Reads the totals of an account (record/protocol.h) that its process may be changing. */
#ifndef RECORD_DRIVER_TOTALS_H
#define RECORD_DRIVER_TOTALS_H

#include "record/protocol.h"

struct totals {
    uint64_t allocated_bytes, allocated_count, freed_bytes, freed_count;
};

struct reading {
    struct totals at_peak, now;
};

/* `peak` is that of the account's heap, read before. No total is below `earlier`, nor higher at the peak than
 * now. */
struct reading totals_read(const struct account_record *account, uint64_t peak, struct totals earlier);

/* By how much the live bytes are lower now than at the peak. */
int64_t totals_fall(struct reading reading);

struct totals totals_all_freed(struct totals totals);
void totals_add_rise(struct totals *sum, struct totals from, struct totals to);

#endif
