/* The totals of each stack, and the peak of each heap, as the ledger keeps them (protocol.h). The caller
 * holds the recorder's lock. */
#ifndef RECORD_PRELOAD_ACCOUNT_H
#define RECORD_PRELOAD_ACCOUNT_H

#include "base/common.h"

/* The account of the thread's tag, or 0 if there is no room. */
uint32_t account_of(uint32_t heap_record, uint32_t stack);
void account_allocated(uint32_t account, uint64_t bytes, uint32_t count);
void account_freed(uint32_t account, uint64_t bytes, uint32_t count);

/* Call it after account_allocated, so that a peak includes the block that made it. */
void gauge_raise(uint32_t heap_record, uint64_t bytes);
void gauge_lower(uint32_t heap_record, uint64_t bytes);

#endif
