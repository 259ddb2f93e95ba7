/* Address ranges that do not overlap, in a splay tree. It never calls malloc. A zeroed set is empty. */
#ifndef RECORD_PRELOAD_RANGES_H
#define RECORD_PRELOAD_RANGES_H

#include "base/common.h"

struct range {
    uintptr_t start, end;
    uint32_t account;
    uint32_t children[2]; /* Lower, then higher. 0 is none. */
};

struct ranges {
    struct range *at;
    size_t capacity;
    uint32_t root, last_used, first_free;
};

/* The highest range that starts below `address`, or NULL. It may be shrunk in place, and moves at the next
 * add. */
struct range *ranges_last_below(struct ranges *ranges, uintptr_t address);

/* False without memory. */
bool ranges_add(struct ranges *ranges, struct range range);

/* A range must start at `start`. */
void ranges_remove(struct ranges *ranges, uintptr_t start);
void ranges_clear(struct ranges *ranges);

#endif
