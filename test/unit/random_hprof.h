/* Random HPROF dumps, with every oddity that makes a record depend on those before it. */
#ifndef TEST_RANDOM_HPROF_H
#define TEST_RANDOM_HPROF_H

#include "base/bytes.h"

/* Its size of ids, runtime, order of addresses and lengths of segments are random too. Unless it is `odd`,
 * all its records are sound, and each has its own id. */
struct hs_bytes random_hprof(uint32_t objects, bool odd);

#endif
