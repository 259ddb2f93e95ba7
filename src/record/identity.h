/* Tells processes apart where a pid does not: in other PID namespaces. heapsql links this too. `process` is a
 * folder such as "/proc/self". Nothing here allocates, and each result is 0 if it cannot be read. */
#ifndef RECORD_IDENTITY_H
#define RECORD_IDENTITY_H

#include "base/common.h"

/* The kernel uses a namespace's number again once it is empty. */
uint64_t process_namespace(const char *process);

/* In clock ticks since boot. An exec does not change it. */
uint64_t process_birth(const char *process);

int process_parent(const char *process);

/* Its pid in its own namespace. */
int process_inner_pid(const char *process);

/* Reads the start of one of its files, and returns the number of bytes. */
uint32_t process_read(const char *process, const char *file, char *text, size_t size);

#endif
