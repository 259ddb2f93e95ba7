/* The functions to skip and the rules of a tree of stacks, read from the lists that SQL gives. */
#ifndef HS_ANALYSIS_STACKS_STACK_FILTERS_H
#define HS_ANALYSIS_STACKS_STACK_FILTERS_H

#include "analysis/derived.h"
#include "base/bits.h"
#include "base/map.h"

struct hs_stack_rules {
    struct hs_map by_function, by_hash; /* The first rule that names it. */
};

/* Each result lasts until the session's next call. One list serves many heaps, so the last is not read again.
 */

/* `list` has ids of functions, as in "3,17". */
hs_status hs_read_skipped_functions(struct hs_store *store, struct hs_bytes list, const struct hs_bits **out);

/* `list` is as in "0:17,1#9f0c": rule 0 covers all below function 17, and rule 1 the stack with that hash. */
hs_status hs_read_stack_rules(struct hs_store *store, struct hs_bytes list,
                              const struct hs_stack_rules **out);

#endif
