/* An HPROF dump with values to read. A root array holds lambdas of the hidden class `App$$Lambda$7+0x0800`,
 * each of which holds a string in its field `arg$1`. String number n is "text " and n % SMALL_HPROF_TEXTS. */
#ifndef TEST_SMALL_HPROF_H
#define TEST_SMALL_HPROF_H

#include "base/bytes.h"

enum { SMALL_HPROF_TEXTS = 50 };

struct hs_bytes small_hprof(uint32_t strings);

#endif
