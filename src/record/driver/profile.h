/* Writes a ledger's totals and errors to the trace, as a series of dumps. */
#ifndef RECORD_DRIVER_PROFILE_H
#define RECORD_DRIVER_PROFILE_H

#include "record/driver/ledger_view.h"
#include "record/driver/trace_file.h"

struct profile;

struct profile *profile_new(struct trace_file *file, int pid);
void profile_free(struct profile *profile);

/* If `is_replaced`, the process has gone on to another program, and so all that it held is freed. Returns
 * false if the ledger is damaged; what could be read is still written. */
bool profile_dump(struct profile *profile, const struct ledger_view *ledger, uint64_t time, bool is_replaced);

#endif
