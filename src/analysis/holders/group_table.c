/* heap_graph_group: what several objects hold together, and whether their shortest paths are the only ones.
 */
#include "analysis/analysis_tables.h"
#include "analysis/holders/groups.h"

struct row {
    struct hs_totals retained;
    int64_t count, other_path_count, soft_count, soft_size;
};

typedef HS_ARRAY(struct row) row_array;

static void count_members(const struct hs_group *group, struct row *row)
{
    const hs_u64_array members = group->members.words;
    const uint64_t *others = group->heap.sides->has_other_path.words.at;
    for (uint32_t word = 0; word < members.count; word++) {
        row->count += __builtin_popcountll(members.at[word]);
        row->other_path_count += __builtin_popcountll(members.at[word] & others[word]);
    }
}

static void add_soft_parts(const struct hs_group *group, const struct hs_bits *held, struct row *row)
{
    const struct hs_retained *retained = group->heap.retained;
    const struct hs_bits *soft = &retained->softness->objects;
    for (uint32_t object = 0; (object = hs_bits_next(soft, object, HS_NONE)) != HS_NONE; object++) {
        const uint32_t place = retained->places.at[object];
        row->soft_count += hs_bits_has(&group->members, place);
        if (hs_bits_has(held, place))
            hs_accumulate(&row->soft_size, hs_total_size(hs_self_totals(group->heap.graph, object)));
    }
}

static hs_status describe_group(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    struct hs_group group;
    struct hs_bits held = {0};
    HS_TRY(hs_read_group(call, hs_group_function.table.name, arguments, &group));
    HS_TRY(hs_find_held_together(call, &group, &held));
    struct row row = {hs_totals_of_places(group.heap.retained, &held)};
    count_members(&group, &row);
    add_soft_parts(&group, &held, &row);
    return HS_PUSH(call.kept, (row_array *)rows, row);
}

static const struct hs_column columns[] = {
    {"member_count", HS_INTEGER(struct row, count), .doc = "The reachable objects among them."},
    {"soft_count", HS_INTEGER(struct row, soft_count), .doc = "Those that only soft references keep alive."},
    {"other_path_count", HS_INTEGER(struct row, other_path_count),
     .doc = "Those whose shortest path is not the only one, counting from its last static field or thread."},
    {"retained_count", HS_INTEGER(struct row, retained.count),
     .doc = "The objects that would be freed, with the members."},
    {"retained_size", HS_INTEGER(struct row, retained.size), .doc = "Their own bytes."},
    {"retained_native_size", HS_INTEGER(struct row, retained.native_size), .doc = "Their native bytes."},
    {"retained_soft_size", HS_INTEGER(struct row, soft_size),
     .doc = "The part of both that only soft references keep alive."},
    HS_GROUP_ARGUMENTS,
};

const struct hs_table_function hs_group_function = {
    {"heap_graph_group",
     "One row: what would be freed if several objects were all gone. Unlike heap_graph_retained_set, it has "
     "what they share. Only strong paths count for a strongly held object.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(columns)},
    .argument_count = 2,
    .run = describe_group,
};
