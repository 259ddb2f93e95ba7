/* Call stacks, from libunwind. The caller is inside the recorder and holds no lock. */
#ifndef RECORD_PRELOAD_UNWINDER_H
#define RECORD_PRELOAD_UNWINDER_H

#include "base/common.h"

void unwinder_load(void);

/* A thread's first unwinding calls malloc. This does it early, for a program whose own malloc could otherwise
 * be called from under its lock. */
void unwinder_prepare_thread(void);

/* The ledger's record of the current stack, from `caller` outwards; 0 if there is no room. Where unwinding is
 * not safe, the stack is `caller` alone. */
uint32_t unwinder_record_stack(uintptr_t caller);

#endif
