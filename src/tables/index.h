/* The rows of a table in the order of one integer or text column: NULLs first, equal values by row number.
 * A place is a position in that order. */
#ifndef HS_TABLES_INDEX_H
#define HS_TABLES_INDEX_H

#include "tables/image.h"
#include "tables/store.h"

struct hs_index {
    struct hs_reader column;
    uint32_t row_count, null_count;
    uint32_t *rows; /* By place. NULL for a sorted column, whose places are its rows. */

    /* For text: each string's rank among the column's strings, from 1, or 0 if the column lacks it. */
    uint32_t *text_ranks;
    uint32_t text_rank_count;

    /* If the keys are dense: starts[k] is the first place whose key is at least lowest + k. */
    uint32_t *starts;
    int64_t lowest, highest;
};

/* The index of a sorted column, which costs nothing. */
static inline struct hs_index hs_index_of_sorted(struct hs_reader column, uint32_t row_count)
{
    return (struct hs_index){.column = column, .row_count = row_count};
}

/* `texts` has the strings, and is NULL for an integer column. Takes linear time; on failure nothing stays in
 * `pool`. */
hs_status hs_index_build(struct hs_pool *pool, struct hs_reader column, uint32_t row_count,
                         const struct hs_store *texts, struct hs_index *out);

/* It leaves out the column's reader. */
void hs_image_index(struct hs_image *image, void *index);

static inline uint32_t hs_index_row(const struct hs_index *index, uint32_t place)
{
    return index->rows ? index->rows[place] : place;
}

/* The places of the values from `low` to `high`, both included. For text they must be equal. */
struct hs_range hs_index_between(const struct hs_index *index, int64_t low, int64_t high);

/* The first place with the same value as `place`. */
uint32_t hs_index_group_start(const struct hs_index *index, uint32_t place);

#endif
