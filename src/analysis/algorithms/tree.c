#include "analysis/algorithms/tree.h"

hs_status hs_tree_spans(struct hs_pool *pool, const uint32_t *parents, uint32_t count,
                        struct hs_range **spans)
{
    struct hs_range *span = *spans = hs_alloc(pool, count, sizeof *span);
    if (!span)
        return HS_NOMEM;
    /* At first `end` counts descendants. Then it is the next free position, which ends up as the end. */
    for (uint32_t node = count; node-- > 0;)
        if (parents[node] != HS_NONE)
            span[parents[node]].end += span[node].end + 1;
    HS_TRY(hs_check_cancelled(pool->env));
    uint32_t next_top = 0;
    for (uint32_t node = 0; node < count; node++) {
        uint32_t *next = parents[node] == HS_NONE ? &next_top : &span[parents[node]].end;
        uint32_t begin = *next;
        *next += span[node].end + 1;
        span[node] = (struct hs_range){begin, begin + 1};
    }
    return hs_check_cancelled(pool->env);
}

hs_status hs_tree_outermost(struct hs_pool *pool, const uint32_t *parents, const uint32_t *keys,
                            uint32_t count, uint32_t key_count, struct hs_bits *outermost)
{
    struct hs_range *spans;
    HS_TRY(hs_tree_spans(pool, parents, count, &spans));
    HS_TRY(hs_bits_cover(pool, outermost, count));
    uint32_t *preorder = hs_alloc(pool, count, sizeof *preorder);
    uint32_t *covered_until = hs_alloc(pool, key_count, sizeof *covered_until);
    if (!preorder || !covered_until)
        return HS_NOMEM;
    for (uint32_t node = 0; node < count; node++)
        preorder[spans[node].begin] = node;
    for (uint32_t position = 0; position < count; position++) {
        HS_TRY(hs_check_cancelled_at(pool->env, position));
        uint32_t node = preorder[position];
        if (keys[node] != HS_NONE && position >= covered_until[keys[node]]) {
            covered_until[keys[node]] = spans[node].end;
            hs_bits_set(outermost, node);
        }
    }
    hs_free(pool, spans);
    hs_free(pool, preorder);
    hs_free(pool, covered_until);
    return HS_OK;
}
