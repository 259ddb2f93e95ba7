/* Keys that lie close together, as ids do, are sorted by counting and looked up directly. Others are
 * sorted by radix and looked up by bisection. */
#include "tables/index.h"

#include <stdlib.h>

#include "base/sort.h"

static struct hs_cell key_of(const struct hs_index *index, uint32_t row)
{
    struct hs_cell cell = hs_read(&index->column, row);
    if (index->text_ranks)
        cell.value = index->text_ranks[cell.value];
    return cell;
}

static int compare_texts(const void *left, const void *right, void *context)
{
    const struct hs_bytes *texts = context;
    return hs_compare(texts[*(const uint32_t *)left], texts[*(const uint32_t *)right]);
}

/* Gives each of the `used` strings its rank. */
static hs_status sort_strings(struct hs_pool *pool, const struct hs_store *store, hs_u32_array used,
                              uint32_t *ranks)
{
    struct hs_bytes *texts = hs_alloc(pool, used.count, sizeof *texts);
    uint32_t *order = hs_alloc(pool, used.count, sizeof *order);
    if (!texts || !order)
        return HS_NOMEM;
    for (uint32_t i = 0; i < used.count; i++) {
        texts[i] = hs_string_bytes(store, used.at[i]);
        order[i] = i;
    }
    qsort_r(order, used.count, sizeof *order, compare_texts, texts);
    for (uint32_t i = 0; i < used.count; i++)
        ranks[used.at[order[i]]] = i + 1;
    hs_free(pool, texts);
    hs_free(pool, order);
    return HS_OK;
}

static hs_status rank_strings(struct hs_pool *pool, struct hs_index *index, const struct hs_store *texts)
{
    hs_u32_array ranks = {0};
    hs_u32_array used = {0};
    HS_TRY(HS_EXTEND(pool, &ranks, 1));
    for (uint32_t row = 0; row < index->row_count; row++) {
        HS_TRY(hs_check_cancelled_at(pool->env, row));
        hs_string string = (hs_string)hs_read(&index->column, row).value;
        if (string >= ranks.count)
            HS_TRY(HS_EXTEND(pool, &ranks, (uint64_t)string + 1));
        if (string && !ranks.at[string]) {
            ranks.at[string] = 1;
            HS_TRY(HS_PUSH(pool, &used, string));
        }
    }
    HS_TRY(sort_strings(pool, texts, used, ranks.at));
    hs_free(pool, used.at);
    index->text_ranks = ranks.at;
    index->text_rank_count = ranks.count;
    return HS_OK;
}

static hs_status measure(struct hs_env *env, struct hs_index *index)
{
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;
    uint32_t present = 0;
    for (uint32_t row = 0; row < index->row_count; row++) {
        HS_TRY(hs_check_cancelled_at(env, row));
        struct hs_cell key = key_of(index, row);
        present += key.present;
        lowest = key.present && key.value < lowest ? key.value : lowest;
        highest = key.present && key.value > highest ? key.value : highest;
    }
    index->null_count = index->row_count - present;
    index->lowest = present ? lowest : 0;
    index->highest = present ? highest : 0;
    return HS_OK;
}

static size_t bucket_of(const struct hs_index *index, uint32_t row)
{
    struct hs_cell key = key_of(index, row);
    return key.present ? (size_t)(key.value - index->lowest) + 1 : 0;
}

static hs_status sort_by_counting(struct hs_pool *pool, struct hs_index *index)
{
    size_t buckets = (size_t)(index->highest - index->lowest) + 2;
    uint32_t *next = hs_alloc(pool, buckets, sizeof *next);
    if (!next)
        return HS_NOMEM;
    for (uint32_t row = 0; row < index->row_count; row++) {
        HS_TRY(hs_check_cancelled_at(pool->env, row));
        next[bucket_of(index, row)]++;
    }
    uint32_t total = 0;
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        total += next[bucket];
        next[bucket] = total - next[bucket];
    }
    for (uint32_t row = 0; row < index->row_count; row++) {
        HS_TRY(hs_check_cancelled_at(pool->env, row));
        index->rows[next[bucket_of(index, row)]++] = row;
    }
    index->starts = next; /* Each now marks the end of its bucket, and the first bucket is the NULLs. */
    return HS_OK;
}

static hs_status sort_by_radix(struct hs_pool *pool, struct hs_index *index)
{
    uint64_t *keys = hs_alloc(pool, index->row_count - index->null_count, sizeof *keys);
    if (!keys)
        return HS_NOMEM;
    uint32_t *keyed_rows = index->rows + index->null_count;
    uint32_t keyed = 0;
    for (uint32_t row = 0; row < index->row_count; row++) {
        HS_TRY(hs_check_cancelled_at(pool->env, row));
        struct hs_cell key = key_of(index, row);
        if (key.present) {
            keys[keyed] = (uint64_t)key.value - (uint64_t)index->lowest;
            keyed_rows[keyed++] = row;
        } else {
            index->rows[row - keyed] = row;
        }
    }
    HS_TRY(hs_sort_by_key(pool->env, keys, keyed_rows, keyed));
    hs_free(pool, keys);
    return HS_OK;
}

static hs_status build(struct hs_pool *pool, struct hs_index *index, const struct hs_store *texts)
{
    if (texts)
        HS_TRY(rank_strings(pool, index, texts));
    HS_TRY(measure(pool->env, index));
    index->rows = hs_alloc(pool, index->row_count, sizeof *index->rows);
    if (!index->rows)
        return HS_NOMEM;
    bool dense = (uint64_t)index->highest - (uint64_t)index->lowest <= 4 * (uint64_t)index->row_count;
    return dense ? sort_by_counting(pool, index) : sort_by_radix(pool, index);
}

hs_status hs_index_build(struct hs_pool *pool, struct hs_reader column, uint32_t row_count,
                         const struct hs_store *texts, struct hs_index *out)
{
    struct hs_pool scratch = hs_pool_new(pool->env);
    struct hs_index index = {.column = column, .row_count = row_count};
    hs_status status = build(&scratch, &index, texts);
    if (status == HS_OK) {
        hs_pool_adopt(pool, &scratch);
        *out = index;
    }
    hs_pool_clear(&scratch);
    return status;
}

void hs_image_index(struct hs_image *image, void *index)
{
    struct hs_index *listed = index;
    HS_IMAGE_ITEMS(image, listed->rows, listed->row_count);
    HS_IMAGE_ITEMS(image, listed->text_ranks, listed->text_rank_count);
    HS_IMAGE_ITEMS(image, listed->starts, (uint64_t)listed->highest - (uint64_t)listed->lowest + 2);
}

/* The first place from `low` on, and below `high`, whose key is at least `key`. */
static uint32_t bisect(const struct hs_index *index, uint32_t low, uint32_t high, int64_t key)
{
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (key_of(index, hs_index_row(index, middle)).value < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t first_at_least(const struct hs_index *index, int64_t key)
{
    if (!index->starts)
        return bisect(index, index->null_count, index->row_count, key);
    return key > index->highest ? index->row_count
                                : index->starts[HS_MAX(key, index->lowest) - index->lowest];
}

struct hs_range hs_index_between(const struct hs_index *index, int64_t low, int64_t high)
{
    if (low > high)
        return (struct hs_range){0, 0};
    if (index->text_ranks)
        low = high = low < index->text_rank_count ? index->text_ranks[low] : 0;
    uint32_t end = high == INT64_MAX ? index->row_count : first_at_least(index, high + 1);
    return (struct hs_range){first_at_least(index, low), end};
}

uint32_t hs_index_group_start(const struct hs_index *index, uint32_t place)
{
    if (place < index->null_count)
        return 0;
    int64_t key = key_of(index, hs_index_row(index, place)).value;
    if (index->starts)
        return first_at_least(index, key);
    /* Most groups are short, so look back in doubling steps before bisecting. */
    uint32_t low = place;
    for (uint64_t step = 1; low > index->null_count; step *= 2) {
        low -= (uint32_t)HS_MIN(step, low - index->null_count);
        if (key_of(index, hs_index_row(index, low)).value < key)
            break;
    }
    return bisect(index, low, place, key);
}
