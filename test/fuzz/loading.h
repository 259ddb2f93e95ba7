/* The body of the targets for input formats. */
#ifndef FUZZ_LOADING_H
#define FUZZ_LOADING_H

#include "harness.h"

/* Loads the input and runs some queries on it, if it is told to be one of `trace_types`, which ends with
 * NULL. "" stands for input that is compressed or is refused. */
void load_and_query(struct hs_bytes input, const char *const *trace_types);

#endif
