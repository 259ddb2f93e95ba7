/* Searches of the processes that /proc lists. */
#ifndef RECORD_DRIVER_PROCESS_TABLE_H
#define RECORD_DRIVER_PROCESS_TABLE_H

#include "base/array.h"
#include "record/protocol.h"

/* The pid, in heapsql's namespace, of a process in another. 0 if it is not found. */
int find_outer_pid(struct process_name name, uint64_t birth);

/* Adds the pids of heapsql's children. */
void list_children(struct hs_pool *pool, hs_u32_array *children);

#endif
