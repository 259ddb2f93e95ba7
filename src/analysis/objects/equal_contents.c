/* Jumping about in a dump's file is slow. So the objects are read in file order, and each is compared with
 * the first of its group, whose start is kept in memory. Only a group that fails this is sorted. */
#include "analysis/objects/equal_contents.h"

#include <stdlib.h>

#include "base/sort.h"

enum { HEAD_BYTES = 1024, MOST_KEPT_BYTES = 64 << 20, PIECE_BYTES = 8192 };

struct group {
    struct hs_range places;
    struct hs_java_text first;
    uint32_t head, head_size; /* In the bytes that are kept. */
    bool is_mixed;
};

struct comparison {
    const struct hs_graph *graph;
    hs_contents_reader *read_contents;
};

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static uint64_t form_of(struct hs_java_text contents)
{
    return hs_pair(contents.elements.count, contents.elements.type * HS_CHARSET_COUNT + contents.charset);
}

/* Both have one form. */
static int compare_from(const struct hs_values *values, struct hs_elements a, struct hs_elements b,
                        uint64_t start)
{
    int order = 0;
    for (; !order && start < hs_elements_size(a) && values->files->failure == HS_OK; start += PIECE_BYTES) {
        uint8_t pieces[2][PIECE_BYTES];
        size_t size = (size_t)HS_MIN(hs_elements_size(a) - start, PIECE_BYTES);
        hs_read_elements(values, a, start, pieces[0], size);
        hs_read_elements(values, b, start, pieces[1], size);
        order = memcmp(pieces[0], pieces[1], size);
    }
    return order;
}

static int compare_dumps(const struct hs_graph *graph, uint32_t a, uint32_t b)
{
    return compare_numbers(HS_RUN_OF(&graph->runs, a)->first_object,
                           HS_RUN_OF(&graph->runs, b)->first_object);
}

static int compare_contents(const struct comparison *comparison, uint32_t a, uint32_t b)
{
    const struct hs_graph *graph = comparison->graph;
    struct hs_java_text left = comparison->read_contents(graph, a);
    struct hs_java_text right = comparison->read_contents(graph, b);
    int order = compare_dumps(graph, a, b);
    order = order ? order : compare_numbers(form_of(left), form_of(right));
    return order ? order : compare_from(&graph->values, left.elements, right.elements, 0);
}

static int by_contents_then_id(const void *left, const void *right, void *comparison)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int order = compare_contents(comparison, a, b);
    return order ? order : compare_numbers(a, b);
}

typedef HS_ARRAY(uint8_t) byte_array;

static hs_status check_member(struct hs_pool *scratch, const struct comparison *comparison, uint32_t first,
                              uint32_t object, struct group *group, byte_array *heads)
{
    const struct hs_values *values = &comparison->graph->values;
    struct hs_java_text contents = comparison->read_contents(comparison->graph, object);
    uint8_t head[HEAD_BYTES];
    size_t size = (size_t)HS_MIN(hs_elements_size(contents.elements), HEAD_BYTES);
    hs_read_elements(values, contents.elements, 0, head, size);
    if (object == first) {
        group->first = contents;
        group->head = heads->count;
        group->head_size = heads->count < MOST_KEPT_BYTES ? (uint32_t)size : 0;
        return HS_APPEND(scratch, heads, head, group->head_size);
    }
    size = group->head_size;
    struct hs_bytes kept = hs_head(hs_skip(hs_bytes_at(heads->at, heads->count), group->head), size);
    group->is_mixed |= compare_dumps(comparison->graph, first, object) ||
                       form_of(contents) != form_of(group->first) ||
                       !hs_equal(hs_bytes_at(head, size), kept) ||
                       compare_from(values, contents.elements, group->first.elements, size);
    return HS_OK;
}

static hs_status divide(struct hs_pool *scratch, struct comparison *comparison, uint32_t *objects,
                        struct hs_range places, struct hs_bits *starts)
{
    qsort_r(objects + places.begin, places.end - places.begin, sizeof *objects, by_contents_then_id,
            comparison);
    for (uint32_t place = places.begin + 1; place < places.end; place++)
        if (compare_contents(comparison, objects[place - 1], objects[place]))
            HS_TRY(hs_bits_add(scratch, starts, place));
    return hs_check_cancelled(scratch->env);
}

hs_status hs_divide_by_contents(struct hs_pool *scratch, const struct hs_graph *graph,
                                hs_contents_reader *read_contents, hs_u32_array *objects,
                                struct hs_bits *starts)
{
    HS_ARRAY(struct group) groups = {0};
    hs_u64_array members = {0};
    hs_u32_array member_groups = {0};
    for (struct hs_range places = {0, 0}; places.begin < objects->count; places.begin = places.end) {
        places.end = hs_bits_next(starts, places.begin + 1, objects->count);
        if (places.end - places.begin == 1)
            continue;
        for (uint32_t place = places.begin; place < places.end; place++) {
            HS_TRY(HS_PUSH(scratch, &members, objects->at[place]));
            HS_TRY(HS_PUSH(scratch, &member_groups, groups.count));
        }
        HS_TRY(HS_PUSH(scratch, &groups, (struct group){places}));
    }
    HS_TRY(hs_sort_by_key(scratch->env, members.at, member_groups.at, members.count));

    struct comparison comparison = {graph, read_contents};
    byte_array heads = {0};
    for (uint32_t i = 0; i < members.count; i++) {
        HS_TRY(hs_check_cancelled_at(scratch->env, i));
        struct group *group = &groups.at[member_groups.at[i]];
        HS_TRY(check_member(scratch, &comparison, objects->at[group->places.begin], (uint32_t)members.at[i],
                            group, &heads));
    }
    for (uint32_t i = 0; i < groups.count; i++)
        if (groups.at[i].is_mixed)
            HS_TRY(divide(scratch, &comparison, objects->at, groups.at[i].places, starts));
    hs_free(scratch, members.at);
    hs_free(scratch, member_groups.at);
    hs_free(scratch, groups.at);
    hs_free(scratch, heads.at);
    return HS_OK;
}
