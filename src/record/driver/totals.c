#include "record/driver/totals.h"

/* Frees are read first, so that a running process never shows more freed than allocated. */
static struct totals read_no_less(const struct running_totals *running, struct totals least)
{
    struct totals read;
    read.freed_bytes = running->freed_bytes;
    read.freed_count = running->freed_count;
    read.allocated_bytes = running->allocated_bytes;
    read.allocated_count = running->allocated_count;
    return (struct totals){HS_MAX(read.allocated_bytes, least.allocated_bytes),
                           HS_MAX(read.allocated_count, least.allocated_count),
                           HS_MAX(read.freed_bytes, least.freed_bytes),
                           HS_MAX(read.freed_count, least.freed_count)};
}

struct reading totals_read(const struct account_record *account, uint64_t peak, struct totals earlier)
{
    struct totals now = read_no_less(&account->now, earlier);
    if (account->saved_peak < peak)
        return (struct reading){now, now};
    struct totals at_peak = read_no_less(&account->saved, earlier);
    return (struct reading){at_peak, read_no_less(&account->now, at_peak)};
}

int64_t totals_fall(struct reading reading)
{
    return (int64_t)((reading.now.freed_bytes - reading.at_peak.freed_bytes) -
                     (reading.now.allocated_bytes - reading.at_peak.allocated_bytes));
}

struct totals totals_all_freed(struct totals totals)
{
    totals.freed_bytes = totals.allocated_bytes;
    totals.freed_count = totals.allocated_count;
    return totals;
}

void totals_add_rise(struct totals *sum, struct totals from, struct totals to)
{
    sum->allocated_bytes += to.allocated_bytes - from.allocated_bytes;
    sum->allocated_count += to.allocated_count - from.allocated_count;
    sum->freed_bytes += to.freed_bytes - from.freed_bytes;
    sum->freed_count += to.freed_count - from.freed_count;
}
