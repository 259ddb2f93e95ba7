#include "record/preload/ranges.h"

#include "record/preload/table.h"

enum { LOWER, HIGHER };

/* Returns the tree's new root: the range that starts at `key`, or else one of its neighbours. */
static uint32_t splay(struct range *at, uint32_t node, uintptr_t key)
{
    if (!node)
        return 0;
    uint32_t passed[2] = {0, 0};
    uint32_t *hooks[2] = {&passed[LOWER], &passed[HIGHER]};
    while (key != at[node].start) {
        int side = key > at[node].start;
        uint32_t child = at[node].children[side];
        if (child && key != at[child].start && (key > at[child].start) == side) {
            at[node].children[side] = at[child].children[!side];
            at[child].children[!side] = node;
            node = child;
            child = at[node].children[side];
        }
        if (!child)
            break;
        *hooks[!side] = node;
        hooks[!side] = &at[node].children[side];
        node = child;
    }
    for (int side = LOWER; side <= HIGHER; side++) {
        *hooks[side] = at[node].children[side];
        at[node].children[side] = passed[side];
    }
    return node;
}

struct range *ranges_last_below(struct ranges *ranges, uintptr_t address)
{
    struct range *at = ranges->at;
    uint32_t node = ranges->root = splay(at, ranges->root, address);
    if (node && at[node].start >= address)
        node = at[ranges->root].children[LOWER] = splay(at, at[node].children[LOWER], address);
    return node ? &at[node] : NULL;
}

bool ranges_add(struct ranges *ranges, struct range range)
{
    uint32_t node = ranges->first_free;
    if (node)
        ranges->first_free = ranges->at[node].children[LOWER];
    else if (map_reserve(&ranges->at, &ranges->capacity, ranges->last_used + 1, sizeof range))
        node = ++ranges->last_used;
    else
        return false;
    struct range *at = ranges->at;
    uint32_t neighbour = splay(at, ranges->root, range.start);
    range.children[LOWER] = range.children[HIGHER] = 0;
    if (neighbour) {
        int side = at[neighbour].start > range.start;
        range.children[side] = neighbour;
        range.children[!side] = at[neighbour].children[!side];
        at[neighbour].children[!side] = 0;
    }
    at[node] = range;
    ranges->root = node;
    return true;
}

void ranges_remove(struct ranges *ranges, uintptr_t start)
{
    struct range *at = ranges->at;
    uint32_t node = splay(at, ranges->root, start);
    ranges->root = splay(at, at[node].children[LOWER], start);
    *(ranges->root ? &at[ranges->root].children[HIGHER] : &ranges->root) = at[node].children[HIGHER];
    at[node].children[LOWER] = ranges->first_free;
    ranges->first_free = node;
}

void ranges_clear(struct ranges *ranges)
{
    ranges->root = ranges->last_used = ranges->first_free = 0;
}
