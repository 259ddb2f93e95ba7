/* One walk around the forest, which knows the innermost open node of each group. */
#include "analysis/algorithms/partition.h"

struct links {
    uint32_t parent, first_child, next_sibling;
};

hs_status hs_partition_forest(struct hs_pool *pool, hs_u32_array *parents, const hs_u32_array *groups)
{
    uint32_t count = parents->count;
    struct links *links = hs_alloc(pool, (size_t)count + 1, sizeof *links); /* The last is above the roots. */
    uint32_t *innermost = hs_alloc(pool, count, sizeof *innermost);
    if (!links || !innermost)
        return HS_NOMEM;
    memset(links, 0xff, ((size_t)count + 1) * sizeof *links);
    memset(innermost, 0xff, count * sizeof *innermost);
    for (uint32_t node = 0; node < count; node++) {
        uint32_t parent = links[node].parent = HS_MIN(parents->at[node], count);
        links[node].next_sibling = links[parent].first_child;
        links[parent].first_child = node;
    }

    uint32_t entered = 0;
    for (uint32_t node = count; node != HS_NONE;) {
        uint32_t child = links[node].first_child;
        if (child != HS_NONE) {
            HS_TRY(hs_check_cancelled_at(pool->env, entered++));
            links[node].first_child = links[child].next_sibling;
            parents->at[child] = innermost[groups->at[child]];
            node = innermost[groups->at[child]] = child;
        } else {
            if (node < count)
                innermost[groups->at[node]] = parents->at[node];
            node = links[node].parent;
        }
    }
    return entered == count ? HS_OK : hs_fail(pool->env, HS_SQL, "the parents form a cycle");
}
