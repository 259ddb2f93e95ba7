/* Writes what the trace says of a process besides its heaps. */
#ifndef RECORD_DRIVER_PROCESS_FACTS_H
#define RECORD_DRIVER_PROCESS_FACTS_H

#include "record/driver/trace_file.h"
#include "record/protocol.h"

void write_process(struct trace_file *file, const struct ledger_header *header, int pid, int parent_pid);

/* The memory counters as they are now; nothing if the process has gone. */
void write_memory_now(struct trace_file *file, int pid, uint64_t time);

/* The memory counters that the process noted as it exited. */
void write_memory_at_exit(struct trace_file *file, const struct ledger_header *header, int pid);

#endif
