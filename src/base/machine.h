/* What this process may use of the machine, by its affinity, resource limits and control groups. */
#ifndef HS_BASE_MACHINE_H
#define HS_BASE_MACHINE_H

#include "base/common.h"

/* At least 1. */
unsigned hs_usable_cores(void);

/* How many more bytes of anonymous memory it can have now, without a refusal or swapping. */
uint64_t hs_usable_memory(void);

#endif
